// Selects text, as dragging over it would.

/** Selects a phrase in a field or in the page's text. It returns how often the phrase is there. @param {number} id @param {string} phrase */
function selectText(id, phrase) {
  const el = elementOrPage(id)
  const pattern = new RegExp(phrase.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s*'), 'g')
  const field = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el : undefined
  /** @param {Node} node @returns {Text[]} */
  const textsIn = node => (node instanceof Text ? [node] : node instanceof Element && isVisible(node) ? childrenOf(node).flatMap(textsIn) : [])
  const texts = field ? [] : textsIn(el)
  const matches = holdsCredential(el) ? [] : [...veiled(field?.value ?? texts.map(node => node.data).join('')).matchAll(pattern)]
  if (!matches.length) return 0
  const start = matches[0].index, end = start + matches[0][0].length
  if (field) {
    field.focus()
    if (field.selectionStart === null) throw new Fault('not_actionable', `Part of a field of type ${field.type} can't be selected. Use browser_fill.`)
    field.setSelectionRange(start, end)
    return matches.length
  }
  /** @param {number} offset @param {number} slack 1 lets the place be a node's end. @returns {[Text, number]} */
  const positionAt = (offset, slack) => {
    let index = 0
    for (; offset >= texts[index].length + slack; index++) offset -= texts[index].length
    return [texts[index], offset]
  }
  const from = positionAt(start, 0), holder = from[0].parentElement ?? el
  const host = [...upFrom(holder)].find(outer => widgetRole(outer) && outer instanceof HTMLElement && outer.isContentEditable)
  if (host instanceof HTMLElement) host.focus({ preventScroll: true })
  else leaveField()
  bringIntoView(holder, 'nearest')
  getSelection()?.setBaseAndExtent(...from, ...positionAt(end, 1))
  // Toolbars for a selection come up when the button is let go.
  for (const event of [new PointerEvent('pointerup', { bubbles: true }), new MouseEvent('mouseup', { bubbles: true })]) holder.dispatchEvent(event)
  return matches.length
}
