/**
 * Runs in the page's own world, where CodeMirror and Ace keep their models on their elements. It only reads.
 * @this {Element} @returns {string | null}
 */
function editorText() {
  /** @type {any} */
  const editor = this.closest('.CodeMirror,.cm-content,.ace_editor')
  const view = editor?.cmTile?.view ?? editor?.cmView?.view
  return view?.state.doc.toString() ?? (editor?.CodeMirror ?? editor?.env?.editor)?.getValue() ?? null
}
