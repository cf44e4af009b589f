/**
 * Runs in the page's own world, and writes logged objects out. It calls no getter. One that has changed since it was logged gives ''.
 * @param {any[]} pairs Each object, and then what its members were.
 */
function loggedValues(...pairs) {
  const MAX_DEPTH = 5, MAX_MEMBERS = 50
  let room = 0
  /** @param {any} value @param {unknown[]} outer @returns {string} */
  const write = (value, outer) => {
    if (typeof value === 'function') return 'function'
    if (typeof value !== 'object' || value === null) {
      const text = typeof value === 'string' ? JSON.stringify(value.slice(0, 10000)) : String(value)
      room -= text.length
      return text
    }
    if (outer.includes(value)) return '(circular)'
    if (value instanceof Error || value instanceof RegExp) return String(value)
    if (value instanceof Date) return JSON.stringify(value)
    if (value === globalThis || (globalThis.Node && value instanceof Node)) return value.constructor.name
    const isList = Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value)
    if (outer.length >= MAX_DEPTH) return isList ? '[…]' : '{…}'
    const inner = [...outer, value], members = []
    for (const item of isList || value instanceof Map ? /** @type {Iterable<any>} */ (value) : Object.keys(value)) {
      if (members.length === MAX_MEMBERS || (room -= 4) < 0) {
        members.push('…')
        break
      }
      if (isList) members.push(write(item, inner))
      else if (value instanceof Map) members.push(`${write(item[0], inner)}: ${write(item[1], inner)}`)
      else members.push(`${write(item, inner)}: ${Object.getOwnPropertyDescriptor(value, item)?.get ? '(getter)' : write(value[item], inner)}`)
    }
    const kind = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object'
    return (kind === 'Object' || kind === 'Array' ? '' : kind + ' ') + (isList ? `[${members.join(', ')}]` : `{${members.join(', ')}}`)
  }
  /** @param {any} value */
  const previewed = value => (Array.isArray(value) ? `Array(${value.length})` : String(value))
  return pairs.flatMap((value, at) => {
    if (at % 2) return []
    room = 3000
    const changed = Object.entries(pairs[at + 1]).some(([name, was]) => previewed(name ? Object.getOwnPropertyDescriptor(value, name)?.value : value) !== was)
    const text = changed ? '' : write(value, [])
    // The browser's own objects keep everything behind getters, which its preview has read.
    return /^\w+ \{\}$/.test(text) ? '' : text
  })
}
