// What changes a text's meaning by how it is drawn: formulas, raised and lowered text, and lines through it.

const MAX_FORMULA = 100_000

/** @param {CSSStyleDeclaration} style */
const isStruck = style => style.getPropertyValue('text-decoration-line').includes('line-through')

/** TeX's sign for an inline element that is raised or lowered, else ''. @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style */
function scriptSign(el, tag, style) {
  if (tag === 'sup') return '^'
  if (tag === 'sub') return '_'
  // A price's cents are often raised by a class.
  const text = el.firstChild?.nodeValue
  return text && text.length < 4 && /^\d+$/.test(text) && style.getPropertyValue('vertical-align') === 'super' ? '^' : ''
}

/** @param {Element | null} el */
function loneFormulaIn(el) {
  for (let inner = el; inner; inner = inner.childElementCount === 1 ? inner.firstElementChild : null) if (inner.localName === 'math') return inner
  return undefined
}

/**
 * The MathML that an element is, or is a picture of. Typesetters draw for the eye, and hide the formula beside that for screen readers.
 * @param {Element} el @param {string} tag
 */
function formulaOf(el, tag) {
  if (tag === 'math') return el
  if (el.ariaHidden !== 'true') return undefined
  const twin = loneFormulaIn(el.previousElementSibling) ?? loneFormulaIn(el.nextElementSibling)
  return twin && !isVisible(twin) ? twin : undefined
}

/** What a control's name leaves unsaid, such as which of two prices is the old one. @param {Element} top @param {string} name */
function notationIn(top, name) {
  // Styles are slow to read, so those inside are read only for a figure.
  const found = [], inside = top.firstElementChild ? top.querySelectorAll(/\d/.test(name) ? '*' : 's,del,strike') : []
  for (const el of [top, ...inside].slice(0, 50)) {
    const style = getComputedStyle(el), sign = el === top ? '' : scriptSign(el, el.localName, style)
    const kind = isStruck(style) ? 'struck' : sign === '^' ? 'raised' : sign ? 'lowered' : ''
    const text = kind && isVisible(el) ? textWithin(el) : ''
    if (text && (kind === 'struck' || /^[^[]*\d/.test(text))) found.push({ kind, text: shorten(text, 30) })
  }
  return found.slice(0, 4)
}
