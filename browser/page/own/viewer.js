/**
 * Runs in a frame of the browser's PDF viewer, and asks for the file as the viewer's Save button does.
 * @param {number} most The most bytes to take.
 * @returns {Promise<{state: string, blocks?: string[]}>}
 */
async function viewerFile(most) {
  const viewer = /** @type {any} */ (location.protocol === 'chrome-extension:' && document.querySelector('pdf-viewer'))
  if (!viewer?.shadowRoot) return { state: 'absent' }
  if (!viewer.loadState_ || !viewer.pluginController_?.getSaveDataBlock) return { state: 'unsupported' }
  if (viewer.showPasswordDialog_) return { state: 'failed' }
  if (viewer.loadState_ !== 'success') return { state: viewer.loadState_ }

  const LARGEST_BLOCK = 16_000_000
  const blocks = []
  // A block of size 0 asks for the first one, and for the size of the whole.
  for (let offset = 0, size = 0; offset === 0 || offset < size; ) {
    const { dataToSave, totalFileSize } = await viewer.pluginController_.getSaveDataBlock('ORIGINAL', offset, Math.min(size - offset, LARGEST_BLOCK))
    size ||= totalFileSize
    if (size > most) return { state: 'too_large' }
    if (!dataToSave.byteLength) return { state: 'unsupported' }
    blocks.push(/** @type {any} */ (new Uint8Array(dataToSave)).toBase64())
    offset += dataToSave.byteLength
  }
  return { state: 'success', blocks }
}
