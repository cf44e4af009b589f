// Words that CSS draws with `content`.
// Reading every element's ::before and ::after would double a capture's time, so the style sheets say which ones to read.

/**
 * @typedef {{before: string, after: string}} Generated
 * @typedef {{narrower: Map<unknown, Kind>, generates?: boolean}} Kind A tree of traits, since joining them into one key costs more.
 * @typedef {object} SheetSummary
 * @property {string[]} selectors The elements that its rules may draw words around.
 * @property {CSSImportRule[]} imports
 * @property {number} length
 * @property {CSSRule} [first] With `length`, tells whether the sheet was rewritten.
 */

const PSEUDO_ELEMENTS = ['::before', '::after']
const WORDS = /[\p{L}\p{N}\p{Sc}%]/u
/** A label's colon and its mark of a required field count too. Arrows and ticks don't, since they come and go with a state. */
const NAME_WORDS = /[\p{L}\p{N}\p{Sc}%*:]/u
const ICON_FONT = /icon|awesome|glyph|material symbols|icomoon|fontello/i
/** Under rules that can't be read, every element is read in a root of at most this many. It takes about 1 ms. */
const READ_WHOLE = 200
const CONTENT_PARTS = /[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)"])*\)|"(?:\\.|[^"\\])*"|\//g

/** @type {WeakMap<CSSStyleSheet, SheetSummary>} */
const sheetSummaries = new WeakMap()
/** Whether the first element met of each kind had generated words. @type {Kind} */
let sampledKinds = { narrower: new Map() }
let unreadableSheets = 0

/** The text in a value of `content`, or its alternative after a slash. @param {string} content */
function contentText(content) {
  if (content === 'none' || content === '""') return ''
  const all = [...(content.match(CONTENT_PARTS) ?? [])]
  const parts = all.slice(all.indexOf('/') + 1)
  // A counter's value can't be read, and the words around it mislead without it.
  if (parts.some(part => part.startsWith('counter'))) return ''
  const text = parts.filter(part => part[0] === '"').map(part => part.slice(1, -1)).join('')
  return withoutGlyphs(text.replace(/\\(?:[\da-f]{1,2} ?|(.))/g, (_, character) => character ?? ' '))
}

/** Drops the private-use characters of icon fonts. @param {string} text */
const withoutGlyphs = text => text.replace(/\p{Co}/gu, '')

/** @param {CSSRuleList} rules @param {string} outer What `&` stands for. @param {SheetSummary} summary */
function summarizeRules(rules, outer, summary) {
  for (const rule of rules) {
    if (rule instanceof CSSImportRule) summary.imports.push(rule)
    const { style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule)
    const content = style?.getPropertyValue('content')
    const hasWords = content && (/\b(attr|var)\(/.test(content) || NAME_WORDS.test(contentText(content)))
    if (!hasWords && !cssRules?.length) continue
    const selector = rule instanceof CSSStyleRule ? rule.selectorText.replace(/::(before|after)/g, ':is(*)').replace(/(?<!\\)(&|:scope)/g, () => `:is(${outer})`) : outer
    if (hasWords) summary.selectors.push(selector)
    if (cssRules) summarizeRules(cssRules, selector, summary)
  }
}

/** A sheet's selectors, with null for each sheet from another origin, whose rules can't be read. @param {CSSStyleSheet} sheet @returns {(string | null)[]} */
function generatingSelectors(sheet) {
  let rules
  try {
    rules = sheet.cssRules
  } catch {
    return [null]
  }
  let summary = sheetSummaries.get(sheet)
  if (summary?.length !== rules.length || summary.first !== rules[0]) {
    sheetSummaries.set(sheet, (summary = { selectors: [], imports: [], length: rules.length, first: rules[0] }))
    summarizeRules(rules, '*', summary)
  }
  return [...summary.selectors, ...summary.imports.flatMap(rule => (rule.styleSheet ? generatingSelectors(rule.styleSheet) : []))]
}

/** Which elements of a document or shadow root are worth reading. */
const generatorsIn = memoizeBriefly((/** @type {Document | ShadowRoot} */ root) => {
  const all = [...(root.styleSheets ?? []), ...(root.adoptedStyleSheets ?? [])].flatMap(generatingSelectors)
  const selectors = all.filter(selector => selector !== null)
  const unreadable = all.length - selectors.length
  if (root === document && unreadable !== unreadableSheets) {
    unreadableSheets = unreadable
    sampledKinds = { narrower: new Map() }
  }
  // :is() forgives a selector that is not valid here.
  const matched = new Set(selectors.length ? root.querySelectorAll(`:is(${selectors})`) : [])
  return { matched, host: selectors.some(selector => selector.includes(':host')), unreadable: unreadable > 0, isSmall: unreadable > 0 && root.querySelectorAll('*').length <= READ_WHOLE }
})

/** Reads both pseudo-elements, whatever the rules say. */
const hasGeneratedWords = memoizeBriefly((/** @type {Element} */ el) => PSEUDO_ELEMENTS.some(pseudo => NAME_WORDS.test(contentText(getComputedStyle(el, pseudo).getPropertyValue('content')))))

/** @param {Kind} kind @param {unknown} trait */
function narrowKind(kind, trait) {
  let narrower = kind.narrower.get(trait)
  if (!narrower) kind.narrower.set(trait, (narrower = { narrower: new Map() }))
  return narrower
}

/** In a large root whose rules can't be read, one element answers for all that look like it to a selector. @param {Element} el */
function kindGenerates(el) {
  let kind = narrowKind(narrowKind(sampledKinds, el.localName), el.parentElement?.getAttribute('class'))
  if (el.hasAttributes()) kind = el.getAttributeNames().reduce(narrowKind, narrowKind(kind, el.getAttribute('class')))
  return (kind.generates ??= hasGeneratedWords(el))
}

/** @param {Element} el */
function mayGenerate(el) {
  const { matched, unreadable, isSmall } = generatorsIn(/** @type {Document | ShadowRoot} */ (el.getRootNode()))
  if (matched.has(el) || isSmall || (unreadable && kindGenerates(el))) return hasGeneratedWords(el)
  const shadow = shadowOf(el)
  return shadow ? generatorsIn(shadow).host : false
}

/**
 * The words drawn before and after an element's contents, if it may have any.
 * @param {Element} el
 * @param {'prose' | 'name' | 'caption'} [use] A name takes unseen words too. A caption is the seen words that name a clickable.
 * @returns {Generated | undefined}
 */
function generatedText(el, use = 'prose') {
  if (!mayGenerate(el) || !(el instanceof HTMLElement)) return undefined
  const asName = use === 'name'
  const [before, after] = PSEUDO_ELEMENTS.map(pseudo => {
    const style = getComputedStyle(el, pseudo)
    const content = style.getPropertyValue('content')
    const text = contentText(content)
    if (!(asName ? NAME_WORDS : WORDS).test(text) || style.display === 'none' || style.visibility !== 'visible') return ''
    const isAlternative = content.includes(' / "')
    if (!isAlternative && ICON_FONT.test(style.fontFamily)) return ''
    if ((use !== 'prose' && isTooltip(el, text, style)) || (!asName && !isLegible(style))) return ''
    const spaced = !asName && /[1-9]/.test(style.marginLeft + style.marginRight + style.paddingLeft + style.paddingRight)
    return isAlternative || spaced || style.display !== 'inline' ? ` ${text} ` : text
  })
  return { before, after }
}

/** A tooltip drawn by CSS would change a name whenever the pointer arrives. @param {Element} el @param {string} text @param {CSSStyleDeclaration} style */
function isTooltip(el, text, style) {
  return /absolute|fixed/.test(style.position) && (style.pointerEvents === 'none' || [tooltipOf(el), el.ariaLabel].includes(squeeze(text)))
}

/** @param {CSSStyleDeclaration} style A pseudo-element's, which has no box to measure. */
function isLegible(style) {
  if (!showsText(style) || style.opacity === '0' || style.transform.startsWith('matrix(0, 0, 0, 0')) return false
  if (style.overflow !== 'visible' && (parseFloat(style.width) <= 1 || parseFloat(style.height) <= 1)) return false
  return style.position !== 'absolute' || !(parseFloat(style.left) < -999 || /^rect\([01]px,? [01]px/.test(style.clip))
}

/** A sign such as "×" that CSS draws, or the word that an icon font turns into a picture. @param {Element} el */
function generatedSign(el) {
  const signs = PSEUDO_ELEMENTS.map(pseudo => {
    const style = getComputedStyle(el, pseudo)
    const text = contentText(style.content)
    const isGlyph = /^\w$/.test(text) && ICON_FONT.test(style.fontFamily)
    return text && !isGlyph && style.display !== 'none' && isLegible(style) && !isTooltip(el, text, style) ? text : ''
  })
  return squeeze(signs.join(''))
}
