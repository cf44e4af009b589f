// Finds elements by CSS, by text or by role, through shadow roots. The types are those of the selector package.

/**
 * @typedef {Part[]} Selector
 * @typedef {{kind: 'css' | 'text' | 'role' | 'nth', value?: string, paths?: Compound[][], name?: string, exact?: boolean, index?: number}} Part
 * @typedef {{combinator: string, css: string, filters?: Filter[]}} Compound
 * @typedef {{kind: string, text?: string, paths?: Compound[][]}} Filter
 * @typedef {{frame: number, from: number}} Handover A frame whose own document the selector goes on in, from one of its parts.
 */

/** @type {(grid: Element) => Map<string | null, Element[]>} */
const rowsByIndex = memoizeBriefly(grid => Map.groupBy(grid.querySelectorAll('[role=row][aria-rowindex]'), row => row.ariaRowIndex))

/** A grid that pins columns splits each row over several boxes. To a selector, as in a snapshot, they are one row. @param {Element} el */
function piecesOf(el) {
  const grid = el.hasAttribute('aria-rowindex') && el.closest('[role$=grid]')
  const pieces = grid ? rowsByIndex(grid).get(el.ariaRowIndex)?.filter(row => row.closest('[role$=grid]') === grid) : undefined
  return pieces?.includes(el) ? pieces : [el]
}

/** @type {(top: Element) => Element[]} */
const searchedIn = memoizeBriefly(top => (top === document.documentElement ? [top, ...descendantsOf(top)] : piecesOf(top).flatMap(descendantsOf)))
/** @type {(top: Element) => Map<string, Element[]>} */
const byRoleIn = memoizeBriefly(top => Map.groupBy(searchedIn(top), el => roleOf(el) || (shownAs.get(el)?.role ?? '')))
/** @type {(el: Element) => string} */
const searchedName = memoizeBriefly(el => nameOf(el, roleOf(el) || (shownAs.get(el)?.role ?? '')))

/** @param {Selector} selector @param {Element} top @param {Handover[]} [handovers] @returns {Element[]} */
function select(selector, top, handovers) {
  let found = [top]
  for (const [i, part] of selector.entries()) {
    if (part.kind === 'nth') {
      const one = found.at(part.index ?? 0)
      found = one ? [one] : []
      continue
    }
    for (const frame of i ? found.filter(el => el.matches('iframe,frame')) : []) {
      if (!handovers) throw new Fault('invalid_argument', 'This call reads every frame by itself. Leave the frame out of the selector.')
      handovers.push({ frame: idOf(frame), from: i })
    }
    // With nothing to search, a bad selector would go unnoticed.
    if (!found.length) selectPart(part, document.createElement('p'), false)
    found = [...new Set(outermost(found).flatMap(scope => selectPart(part, scope, i > 0)))]
  }
  return found
}

/** Searching a scope inside another would find nothing new. @param {Element[]} scopes */
function outermost(scopes) {
  const all = new Set(scopes)
  return scopes.length < 2 ? scopes : scopes.filter(el => ![...upFrom(parentOf(el))].some(outer => all.has(outer)))
}

/** @param {Part} part @param {Element} top @param {boolean} chained @returns {Element[]} */
function selectPart(part, top, chained) {
  const all = searchedIn(top), { value = '', name } = part
  if (part.kind === 'text') return byText(value, part.exact ?? false, chained ? [top, ...all] : all)
  if (part.kind === 'css') return part.paths ? byPaths(part.paths, all) : byCSSIn(top)(checkedCSS(value))
  const found = byRoleIn(top).get(value) ?? []
  const named = name === undefined ? found : bestNamed(found, searchedName, name, part.exact ?? false)
  return named.length || part.exact ? named : found.filter(el => el.getAttribute('name') === name)
}

/** @type {(css: string) => string} */
const checkedCSS = memoizeBriefly(css => {
  try {
    document.createDocumentFragment().querySelector(css)
    return blindToSecrets(css)
  } catch {
    throw new Fault('invalid_argument', `${JSON.stringify(css)} is not a valid selector. Use CSS, text=Sign in, or role=button[name="Sign in"].`)
  }
})

/** Looking for an element's locators tries the same few in many pairs. @type {(top: Element) => (css: string) => Element[]} */
const byCSSIn = memoizeBriefly(top => memoizeBriefly(css => searchedIn(top).filter(el => el.matches(css))))

/** @param {Element} el */
const heldText = el => squeeze(veiled(el instanceof HTMLInputElement ? (widgetRole(el) === 'button' ? el.value : '') : el.textContent))

/** @type {(wanted: string) => (el: Element) => boolean} */
const holdsText = memoizeBriefly(wanted => memoizeBriefly(el => heldText(el).toLowerCase().includes(wanted)))

/** The innermost elements that hold the text, or the controls around them. @param {string} value @param {boolean} exact @param {Element[]} all */
function byText(value, exact, all) {
  const holds = holdsText(value.toLowerCase())
  /** @type {Set<Element>} */
  const holders = new Set()
  for (const el of all) {
    // What a parent doesn't hold, its child can't: this keeps the search linear.
    const parent = el.parentElement
    const worthReading = !parent || el === all[0] || holders.has(parent) || parent === all[0].parentElement || el instanceof HTMLInputElement
    if (worthReading && holds(el)) holders.add(el)
  }
  const innermost = [...holders].filter(el => !el.closest('head,script,style,noscript') && !childElements(el).some(child => holders.has(child)))
  const best = bestNamed(innermost, heldText, value, exact)
  return [...new Set(best.map(el => el.closest('a[href],button,summary,[role=button],[role=link],[role=option],[role=tab],[role=menuitem]') ?? el))]
}

/** Exact matches win over those that only contain the name. @param {Element[]} found @param {(el: Element) => string} read @param {string} name @param {boolean} exact */
function bestNamed(found, read, name, exact) {
  const names = new Map(found.map(el => [el, veiled(read(el))]))
  const same = found.filter(el => names.get(el) === name)
  if (exact || same.some(faceOf)) return same
  return found.filter(el => names.get(el)?.toLowerCase().includes(name.toLowerCase()))
}

/** The visible frames in this document, whose own documents the server asks. */
function frameIds() {
  return descendantsOf(document.documentElement).filter(el => el.matches('iframe,frame') && isVisible(el) && hasArea(el)).map(idOf)
}

/** @param {Selector} selector @param {number} most */
function find(selector, most) {
  /** @type {Handover[]} */
  const handovers = []
  const found = select(selector, document.documentElement, handovers)
  const visible = found.filter(faceOf)
  return {
    handovers,
    total: found.length,
    visible: visible.length,
    matches: (visible.length ? visible : found).slice(0, most).map(describe),
  }
}
