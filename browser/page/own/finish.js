/**
 * Runs in the page's own world, on the value of a caller's expression.
 * @this {unknown} @param {Element} [element]
 */
async function finishValue(element) {
  'use strict'
  const value = await (typeof this === 'function' ? this(element) : this)
  /** @type {unknown[]} */
  const ancestors = []
  return JSON.stringify(value, function (_, item) {
    if (typeof item === 'bigint' || typeof item === 'function' || item instanceof Error || item instanceof RegExp) return String(item)
    if (typeof item !== 'object' || item === null) return item
    if (typeof item.cloneNode === 'function') return item.outerHTML?.slice(0, 500) ?? item.nodeName // Any frame's node.
    if (item === window) return 'Window'
    while (ancestors.length && ancestors.at(-1) !== this) ancestors.pop()
    if (ancestors.includes(item)) return '(circular)'
    const plain = item instanceof Map ? Object.fromEntries(item) : !Array.isArray(item) && Symbol.iterator in item ? [...item] : item
    ancestors.push(plain)
    return plain
  })
}
