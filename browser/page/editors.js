// Editors. Many draw their own text, only the lines in view, and take keys through an input that nobody sees.

/** Each such editor's box, and its input. @type {WeakMap<Element, HTMLElement>} */
const drawnEditors = new WeakMap()
/** The same, from the input to the box. @type {WeakMap<Element, HTMLElement>} */
const editorBoxes = new WeakMap()
/** The line numbers beside an editable element. @type {WeakSet<Element>} */
const gutters = new WeakSet()

/** The element that takes a field's keys. @param {HTMLElement} el */
const inputOf = el => drawnEditors.get(el) ?? el

/** @param {ParentNode} root */
function findEditors(root) {
  for (const input of root.querySelectorAll('textarea,[role=textbox],[contenteditable],div[tabindex],canvas')) {
    if (!(input instanceof HTMLElement) || editorBoxes.has(input)) continue
    const beside = input.previousElementSibling
    if (beside?.ariaHidden === 'true' && input.isContentEditable && /^\P{L}*\d\P{L}*$/u.test(beside.textContent)) gutters.add(beside)
    const box = (input instanceof HTMLTextAreaElement || editContextOf(input)) && editorBoxOf(input)
    if (!box) continue
    if (!drawnEditors.has(box) || !drawnEditors.get(box)?.isConnected) drawnEditors.set(box, input)
    editorBoxes.set(input, box)
  }
}

/** @param {Element} el @returns {{text: string, updateSelection(start: number, end: number): void} | null | undefined} */
const editContextOf = el => /** @type {any} */ (el).editContext

/** The box in which the text of an unseen input is drawn, if it is. @param {HTMLElement} input */
function editorBoxOf(input) {
  if (!input.checkVisibility()) return undefined
  const isSeen = isVisible(input) && input.offsetWidth > 20 && !(editContextOf(input) && getComputedStyle(input).zIndex.startsWith('-'))
  if (isSeen) return editContextOf(input) ? input : undefined
  const box = [...upFrom(parentOf(input))].slice(0, 3).find(outer => isVisible(outer) && outer.clientHeight > 15)
  if (!(box instanceof HTMLElement) || isWholePage(box) || box.querySelector('input,select,button,[contenteditable]')) return undefined
  return textAreaOf(box) && box
}

/** The part of an editor over which the pointer is a caret. @param {Element} box */
const textAreaOf = box => [box, ...box.querySelectorAll('div,pre')].find(part => getComputedStyle(part).cursor === 'text' && hasArea(part))

/** The elements that each draw one line, from the top down. @param {Element} box */
function drawnLines(box) {
  let lines = [textAreaOf(box) ?? box]
  for (let worded = lines; worded.length === 1; worded = lines.filter(line => /\S/.test(lineText(line)))) {
    const blocks = childElements(worded[0]).filter(child => child.localName !== 'textarea' && !isLineNumber(child) && child.checkVisibility({ visibilityProperty: true }))
    if (!blocks.length || blocks.some(child => child.localName === 'span') || [...worded[0].childNodes].some(node => node instanceof Text && node.data.trim())) break
    lines = blocks
  }
  return lines.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
}

/** @param {Element} el */
const isLineNumber = el => el.ariaHidden === 'true' && !el.previousElementSibling && /^\s*\d+\s*$/.test(el.textContent)

/** A line's text, without a number that stands in it. @param {Element} line */
function lineText(line) {
  const text = line instanceof HTMLElement ? line.innerText : '', first = line.firstElementChild
  const number = first instanceof HTMLElement && isLineNumber(first) ? first.innerText : ''
  return plainSpaces(text.replace(number, '')).replace(/^\n+|\n+$/g, '')
}

/** @param {string} text */
const plainSpaces = text => text.replace(/[\u200b\ufeff]/g, '').replace(/\u00a0/g, ' ')

/** The text that an editor shows. @param {Element} box */
function drawnText(box) {
  return editContextOf(box)?.text ?? drawnLines(box).map(lineText).join('\n').trimEnd()
}

/** An editable element's text: a line for each block, and a blank one for each empty block. @param {Element} top */
function editableText(top) {
  let text = ''
  const endLine = () => void (text += text && !text.endsWith('\n') ? '\n' : '')
  /** @param {Node} node @param {boolean} keepsSpaces */
  const gather = (node, keepsSpaces) => {
    if (node instanceof Text) text += keepsSpaces ? node.data : node.data.replace(/[ \t\n]+/g, ' ').replace(/^ /, /(^|\s)$/.test(text.slice(-1)) ? '' : ' ')
    if (!(node instanceof Element) || node.ariaHidden === 'true' || UNRENDERED.has(node.localName)) return
    if (node.localName === 'br') return void (text += '\n')
    const style = getComputedStyle(node), isBlock = !/^(inline|contents)/.test(style.display)
    if (style.display === 'none') return
    if (isBlock) endLine()
    for (const child of node.childNodes) gather(child, style.getPropertyValue('white-space-collapse') !== 'collapse')
    if (isBlock) endLine()
  }
  gather(top, false)
  return plainSpaces(text).trimEnd()
}

/** The first few stretches of a rich text that are formatted, which its value doesn't show. @param {Element} top */
function formatsIn(top) {
  /** @param {Element} el */
  const kindOf = el => {
    if (/^h[1-6]$/.test(el.localName)) return el.localName
    const kinds = { link: 'a[href]', list: 'ul,ol', quote: 'blockquote', code: 'code', bold: 'b,strong,[style*=bold]', italic: 'i,em,[style*=italic]', underlined: 'u,[style*=underline]', struck: 's,del,strike' }
    return Object.entries(kinds).find(([, selector]) => el.matches(selector))?.[0] ?? ''
  }
  const marked = [...top.querySelectorAll('h1,h2,h3,h4,h5,h6,a,ul,ol,blockquote,code,b,strong,i,em,u,s,del,strike,span[style]')].slice(0, 50)
  return marked.map(el => ({ kind: kindOf(el), text: shorten(squeeze(el.textContent), 30) })).filter(({ kind, text }) => kind && text).slice(0, 8)
}

/** Whether an editor has lines that it hasn't drawn. @param {Element} el */
function isPartlyDrawn(el) {
  if (!drawnEditors.has(el)) {
    // An empty block that can't be edited stands in for them.
    return [...el.querySelectorAll(':scope > [contenteditable=false]:empty,:scope > .cm-gap')].some(gap => gap.localName === 'div' && gap.clientHeight > 50)
  }
  if (editContextOf(el)) return false
  const lines = drawnLines(el), first = lines[0].getBoundingClientRect(), last = lines[lines.length - 1].getBoundingClientRect()
  const drawn = last.bottom - first.top, slack = 2 * Math.min(first.height, last.height, 30)
  const around = [...upFrom(lines[0])].filter(outer => encloses(el, outer))
  if (around.some(outer => outer.getBoundingClientRect().top < first.top - slack)) return true
  return drawn > el.clientHeight - slack && [...around, ...childElements(el)].some(part => part.scrollHeight > drawn + slack)
}

/** Whether spaces and line breaks in a field are part of its meaning. @param {HTMLElement} el */
function holdsCode(el) {
  if (drawnEditors.has(el) || el instanceof HTMLTextAreaElement) return true
  const style = getComputedStyle(el)
  return el.isContentEditable && style.getPropertyValue('white-space-collapse') !== 'collapse' && /mono|courier|consolas/i.test(style.fontFamily)
}

/**
 * All the text of a Monaco editor, which keeps its model out of reach. It is asked to copy that into an object of
 * ours, so no clipboard is touched, and then to put its caret back.
 * @param {number} id @returns {string | null}
 */
function copyMonacoText(id) {
  const input = inputOf(element(id)), before = focused(), clipboardData = new DataTransfer()
  if (!input.closest('.monaco-editor')) return null
  const held = navigator.platform.startsWith('Mac') ? { metaKey: true } : { ctrlKey: true }
  /** @param {string} key */
  const press = key => input.dispatchEvent(new KeyboardEvent('keydown', { ...held, key, keyCode: key.toUpperCase().charCodeAt(0), bubbles: true, cancelable: true }))
  input.focus({ preventScroll: true })
  const ignored = press('a')
  if (!ignored) {
    input.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true }))
    press('u')
  }
  if (before !== input) input.blur()
  if (before instanceof HTMLElement) before.focus({ preventScroll: true })
  return clipboardData.types.includes('text/plain') ? clipboardData.getData('text/plain') : null
}
