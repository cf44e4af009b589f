/**
 * Gets the file that a document shows from the browser's cache. No request leaves the browser.
 * @param {number} most The most bytes to take.
 * @returns {Promise<{state: string, blocks?: string[]}>}
 */
async function cachedFile(most) {
  const file = await (await fetch(location.href, { cache: 'only-if-cached', mode: 'same-origin' })).blob()
  if (file.size > most) return { state: 'too_large' }
  const reader = new FileReader()
  await new Promise(resolve => {
    reader.onloadend = resolve
    reader.readAsDataURL(file.slice())
  })
  return { state: 'success', blocks: [String(reader.result).split(',')[1]] }
}
