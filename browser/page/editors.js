// Code editors and terminals draw their own text, and take keys through a text area that nobody sees.

/** Each such editor's box, and its text area. @type {WeakMap<Element, Element>} */
const drawnEditors = new WeakMap()

function findDrawnEditors() {
  for (const input of document.querySelectorAll('textarea')) {
    if (!input.checkVisibility() || (isVisible(input) && input.offsetWidth > 20)) continue
    const box = [...upFrom(parentOf(input))].slice(0, 3).find(outer => isVisible(outer) && outer.clientHeight > 15)
    if (!box || box.querySelector('input,select,button')) continue
    const showsCaret = [box, ...box.querySelectorAll('div')].slice(0, 40).some(part => getComputedStyle(part).cursor === 'text')
    if (showsCaret) drawnEditors.set(box, input)
  }
}

/** The lines that an editor shows, without their numbers. @param {Element} box */
function drawnText(box) {
  const gutters = [...box.querySelectorAll('[aria-hidden=true]')].map(gutter => squeeze(gutter.textContent))
  const numbers = new Set(gutters.filter(text => /^\d+$/.test(text)))
  const lines = /** @type {HTMLElement} */ (box).innerText.replace(/\u200b/g, '').replace(/\u00a0/g, ' ').split('\n')
  return lines.filter(line => line.trim() && !numbers.has(line.trim())).join('\n')
}
