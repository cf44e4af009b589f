// Local and session storage.

/** @param {string} area */
function storageFor(area) {
  try {
    return area === 'local' ? localStorage : sessionStorage
  } catch {
    throw new Fault('not_actionable', 'This page has no storage. Navigate to a site first.')
  }
}

/** @param {{name: string, value: string}[]} items @param {Storage} storage */
function storeItems(items, storage = storageFor('local')) {
  try {
    for (const { name, value } of items) storage.setItem(name, value)
  } catch {
    throw new Fault('too_large', `The storage of ${location.origin} is full. Store less.`)
  }
}

/** @param {number} _ @param {string} area @param {string} action @param {string | null} key @param {string | null} value */
function useStorage(_, area, action, key, value) {
  const storage = storageFor(area)
  if (action === 'set') storeItems([{ name: key ?? '', value: value ?? '' }], storage)
  const names = key === null || action === 'clear' ? Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '').sort() : [key]
  const items = names.map(name => ({ name, value: storage.getItem(name) })).filter(item => item.value !== null)
  if (action === 'remove' || action === 'clear') for (const { name } of items) storage.removeItem(name)
  return items
}
