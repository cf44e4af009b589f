// The values that IndexedDB holds and JSON can't, in the encoding of Playwright's storage state.
// They are written in its first encoding, which all its versions read. Later versions write containers as tagged lists.

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView>} */
const TYPED_ARRAYS = {
  i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array, ui32: Uint32Array,
  f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
}
/** @type {Record<string, unknown>} */
const SPECIAL_VALUES = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 }

/** Thrown for a value that the encoding has no form for, such as a Blob or a CryptoKey. Its message is the type. */
class UnencodableValue extends Error {}

/** @param {ArrayBufferView} view */
function toBase64(view) {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength)
  let text = ''
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192))
  return btoa(text)
}

/** @param {string} text */
const fromBase64 = text => Uint8Array.from(atob(text), letter => letter.charCodeAt(0)).buffer

/** Encodes a value, unless JSON can hold it as it is. @param {unknown} whole */
function encodeStored(whole) {
  /** @type {Map<object, number>} */
  const seen = new Map()
  let isPlain = true
  /** @param {unknown} value @returns {unknown} */
  const encode = value => {
    if (value === null) return { v: 'null' }
    if (typeof value === 'string' || typeof value === 'boolean' || (Number.isFinite(value) && !Object.is(value, -0))) return value
    if (typeof value !== 'object') {
      isPlain = false
      return typeof value === 'bigint' ? { bi: String(value) } : { v: Object.is(value, -0) ? '-0' : String(value) }
    }
    const isContainer = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
    isPlain &&= isContainer && !seen.has(value)
    if (seen.has(value)) return { ref: seen.get(value) }
    if (!isContainer && !(value instanceof Map) && !(value instanceof Set)) return encodeLeaf(value)
    const id = seen.size + 1
    seen.set(value, id)
    if (Array.isArray(value)) return { a: Array.from(value, encode), id }
    if (value instanceof Set) return { s: Array.from(value, encode), id }
    if (value instanceof Map) return { m: Array.from(value, ([k, v]) => ({ k: encode(k), v: encode(v) })), id }
    return { o: Object.entries(value).map(([k, v]) => ({ k, v: encode(v) })), id }
  }
  const encoded = encode(whole)
  return isPlain ? undefined : encoded
}

/** @param {object} value */
function encodeLeaf(value) {
  if (value instanceof Date) return { d: value.toJSON() ?? 'Invalid Date' }
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } }
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack ?? '' } }
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } }
  const k = Object.keys(TYPED_ARRAYS).find(kind => value instanceof TYPED_ARRAYS[kind])
  if (k && ArrayBuffer.isView(value)) return { ta: { b: toBase64(value), k } }
  throw new UnencodableValue(value.constructor.name)
}

/** @param {any} encoded @param {Map<number, unknown>} containers Those met so far, by their ids. @returns {any} */
function decodeStored(encoded, containers = new Map()) {
  if (typeof encoded !== 'object' || encoded === null) return encoded
  const isList = Array.isArray(encoded), tag = isList ? encoded[0] : ['a', 'o', 'm', 's'].find(tag => tag in encoded)
  if (!tag) return 'ref' in encoded ? containers.get(encoded.ref) : decodeLeaf(encoded)

  /** @type {any} */
  const container = tag === 'a' ? [] : tag === 'o' ? {} : tag === 'm' ? new Map() : tag === 's' ? new Set() : decodeLeaf({})
  containers.set(isList ? containers.size + 1 : encoded.id, container)
  const isKeyed = tag === 'o' || tag === 'm'
  /** @type {unknown[]} */
  const parts = isList ? encoded.slice(1) : isKeyed ? encoded[tag].flatMap((/** @type {any} */ { k, v }) => [k, v]) : encoded[tag]
  const items = parts.map(part => decodeStored(part, containers))
  for (let at = 0; at < items.length; at += isKeyed ? 2 : 1) {
    if (tag === 'a') container.push(items[at])
    else if (tag === 's') container.add(items[at])
    else if (tag === 'm') container.set(items[at], items[at + 1])
    // An assignment to __proto__ would make no property.
    else Object.defineProperty(container, items[at], { value: items[at + 1], enumerable: true, writable: true, configurable: true })
  }
  return container
}

/** @param {any} encoded */
function decodeLeaf(encoded) {
  if (Object.hasOwn(SPECIAL_VALUES, encoded.v ?? '')) return SPECIAL_VALUES[encoded.v]
  if ('d' in encoded) return new Date(encoded.d ?? NaN)
  if ('bi' in encoded) return BigInt(encoded.bi)
  if ('r' in encoded) return new RegExp(encoded.r.p, encoded.r.f)
  if ('e' in encoded) return Object.assign(new Error(encoded.e.m), { name: encoded.e.n, stack: encoded.e.s })
  if ('ab' in encoded) return fromBase64(encoded.ab.b)
  if ('ta' in encoded) return new TYPED_ARRAYS[encoded.ta.k](fromBase64(encoded.ta.b))
  throw new TypeError('unknown encoding')
}
