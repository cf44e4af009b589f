// Matches CSS that has :has-text() or :text-is(), which a browser doesn't know.

/** @param {Compound[][]} paths @param {Element[]} all */
function byPaths(paths, all) {
  for (const compound of paths.flat()) checkedCSS(compound.css || '*')
  return all.filter(el => paths.some(path => endsAt(el, path, path.length - 1)))
}

/**
 * Whether a path, up to one of its compounds, leads to an element.
 * @param {Element} el @param {Compound[]} path @param {number} last @param {Element} [start] What it must start from, inside :has().
 * @returns {boolean}
 */
function endsAt(el, path, last, start) {
  const { combinator, css, filters = [] } = path[last]
  if ((css && !el.matches(checkedCSS(css))) || !filters.every(filter => passes(el, filter))) return false
  if (last === 0 && !start) return true
  const step = combinator === ' ' || combinator === '>' ? parentOf : (/** @type {Element} */ from) => from.previousElementSibling
  for (let other = step(el); other; other = combinator === '>' || combinator === '+' ? null : step(other)) {
    if (last === 0 ? start && piecesOf(start).includes(other) : remembered(path[last - 1], start)(other, () => endsAt(other, path, last - 1, start))) return true
  }
  return false
}

/** @type {(compound: Compound) => (start: Element | undefined) => Map<Element, boolean>} */
const verdicts = memoizeBriefly(() => memoizeBriefly(() => new Map()))

/** Each descendant asks about the same ancestors, which would take exponential time. @param {Compound} compound @param {Element} [start] */
const remembered = (compound, start) => (/** @type {Element} */ el, /** @type {() => boolean} */ judge) => {
  const known = verdicts(compound)(start)
  if (!known.has(el)) known.set(el, judge())
  return known.get(el)
}

/** @param {Element} el @param {Filter} filter @returns {boolean} */
function passes(el, { kind, text = '', paths = [] }) {
  switch (kind) {
    case 'has-text': return searchedText(el).toLowerCase().includes(text.toLowerCase())
    case 'text-is': return !UNRENDERED.has(el.localName) && textRuns(el).includes(text)
    case 'has': return paths.some(path => relatives(el, path).some(other => endsAt(other, path, path.length - 1, el)))
    default: return paths.some(path => endsAt(el, path, path.length - 1)) === (kind === 'is')
  }
}

/** Where a path that starts at an element may end. @param {Element} el @param {Compound[]} path */
function relatives(el, path) {
  if (/[+~]/.test(path[0].combinator)) return searchedIn(parentOf(el) ?? el)
  // Most rows lack the text, and aren't worth entering.
  const text = path.at(-1)?.filters?.find(filter => filter.kind === 'text-is')?.text
  return text && !searchedText(el).includes(text) ? [] : searchedIn(el)
}

/** @type {(root: Element) => boolean} */
const hasShadowRoots = memoizeBriefly(root => searchedIn(root).some(shadowOf))

/** An element's text, with that of its shadow roots and without its scripts. @type {(el: Element) => string} */
const searchedText = memoizeBriefly(el => {
  /** @param {Node} node @returns {string} */
  const read = node => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : ''
    if (UNRENDERED.has(node.localName)) return ''
    if (!hasShadowRoots(document.documentElement) && !node.querySelector('script,style')) return node.textContent
    return [...(shadowOf(node)?.childNodes ?? []), ...node.childNodes].map(read).join('')
  }
  return squeeze(veiled(piecesOf(el).map(read).join(' ')))
})

/** The stretches of an element's own text, between its child elements. @param {Element} el */
function textRuns(el) {
  const runs = ['']
  for (let node = el.firstChild; node; node = node.nextSibling) {
    if (node instanceof Text) runs[runs.length - 1] += node.data
    else if (node instanceof Element) runs.push('')
  }
  return runs.map(run => squeeze(veiled(run))).filter(Boolean)
}
