/**
 * Runs in the page's own world, on the value of a caller's expression. It gives false for one whose JSON is longer than the limit.
 * @this {unknown} @param {number} limit @param {Element} [element]
 */
async function finishValue(limit, element) {
  'use strict'
  const value = await (typeof this === 'function' ? this(element) : this)
  /** @type {unknown[]} */
  const ancestors = []
  let atLeast = 0
  const text = JSON.stringify(value, function (_, item) {
    // Stopping early spares the page a huge text.
    if (typeof item === 'string') atLeast += item.length
    else if (typeof item === 'number') atLeast++
    if (atLeast > limit) return undefined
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
  return atLeast <= limit && (text ?? '').length <= limit && text
}
