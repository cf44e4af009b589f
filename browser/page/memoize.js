// Caches for answers that hold only while the page stands still.

/**
 * Remembers a function's results until the page may run again.
 * @template K, V @param {(key: K) => V} compute @returns {(key: K) => V}
 */
function memoizeBriefly(compute) {
  /** @type {Map<K, V>} */
  const results = new Map()
  return key => {
    let result = results.get(key)
    if (result === undefined) {
      if (!results.size) queueMicrotask(() => results.clear())
      results.set(key, (result = compute(key)))
    }
    return result
  }
}
