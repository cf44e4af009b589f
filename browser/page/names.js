// Accessible names, with fallbacks for the controls that have none.

/**
 * The text inside an element. A name also takes what only a screen reader would get.
 * @param {Element} top @param {{asName?: boolean, without?: Element, evenHidden?: boolean}} [how]
 */
function textWithin(top, { asName = false, without, evenHidden = false } = {}) {
  let text = ''
  /** @param {Element} parent @param {CSSStyleDeclaration} parentStyle */
  const gather = (parent, parentStyle) => {
    for (const node of partsOf(parent)) {
      if (typeof node === 'string') {
        if (node && (evenHidden || (asName ? parentStyle.visibility === 'visible' : showsText(parentStyle)))) text += node
        continue
      }
      if (node === without || UNRENDERED.has(node.localName) || node.matches('select,textarea')) continue
      const style = getComputedStyle(node)
      const display = style.display
      if (!evenHidden && display === 'none') continue
      if (asName ? node.ariaHidden === 'true' : isConcealed(node, style, display)) continue
      const gap = (display === 'inline' || display === 'contents') && node.localName !== 'br' ? '' : ' '
      const own = asName && ownLabel(node)
      if (own) {
        text += ` ${own} `
      } else {
        text += gap
        gather(node, style)
        text += gap
      }
    }
  }
  gather(top, getComputedStyle(top))
  return squeeze(text)
}

/** @param {Element} el */
function ownLabel(el) {
  return el.getAttribute('aria-label') || el.getAttribute('alt') || (el.localName === 'svg' ? el.querySelector('title')?.textContent : '')
}

/** @param {Element} el @param {string} attribute */
function referencedBy(el, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode())
  return (el.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap(id => root.getElementById(id) ?? [])
}

/** Each root's labels by their control, kept only until the page may run again. @type {Map<Node, Map<Element | null, HTMLLabelElement[]>>} */
const labelIndex = new Map()

/** A field's own `labels` searches the whole document each time. @param {Element} el */
function labelsOf(el) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode())
  if (!labelIndex.has(root)) {
    if (!labelIndex.size) queueMicrotask(() => labelIndex.clear())
    labelIndex.set(root, Map.groupBy(root.querySelectorAll('label'), label => label.control))
  }
  return labelIndex.get(root)?.get(el) ?? []
}

/** The name that the author gave by ARIA. @param {Element} el */
function authoredName(el) {
  const labels = referencedBy(el, 'aria-labelledby')
  const text = labels.map(label => ownLabel(label) || textWithin(label, { asName: true, evenHidden: !label.checkVisibility() }))
  return squeeze(text.join(' ')) || squeeze(el.getAttribute('aria-label'))
}

/** @param {Element} el @param {string} role */
function nameOf(el, role) {
  const authored = authoredName(drawnEditors.get(el) ?? el)
  if (authored) return authored
  if (role === 'clickable' || role === 'draggable') {
    const cells = roleOf(el) === 'row' ? childElements(el) : [el]
    const seen = cells.map(cell => textWithin(cell)).find(Boolean)
    if (seen) return seen
  }
  if (el.localName !== 'button' && role !== 'link') {
    const labelled = squeeze(labelsOf(el).map(label => textWithin(label, { asName: true, without: el })).join(' '))
    if (labelled) return labelled
  }
  if (el instanceof HTMLInputElement && role === 'button') return squeeze(el.alt || el.value || el.title || el.type)
  const content = FIELDS.has(role) || role === 'scrollable' ? '' : squeeze(el.getAttribute('alt')) || textWithin(el, { asName: true })
  return content || fallbackName(el, role)
}

/** @param {Element} control @param {Element} label */
function isNamedBy(control, label) {
  const authored = authoredName(control)
  return !authored || authored === textWithin(label, { asName: true, without: control })
}

/** @param {Element} el @param {string} role */
function fallbackName(el, role) {
  for (const attribute of ['title', 'placeholder', 'aria-placeholder', 'data-placeholder']) {
    const value = squeeze(el.getAttribute(attribute))
    if (value) return value
  }
  if (role === 'scrollable') return ''
  if (FIELDS.has(role) || TOGGLES.has(role)) return el.getAttribute('name') ?? ''
  return textWithin(el) || squeeze(el.querySelector('[title]')?.getAttribute('title')) || iconName(el) || lastPathPart(el)
}

/** What an icon's class says it is, as in "fa-trash". @param {Element} el */
function iconName(el) {
  for (const part of [el, ...el.querySelectorAll('i,span,svg')].slice(0, 4)) {
    const classes = part.getAttribute('class') ?? ''
    const match = /\b(?:icon|fa|bi|mdi|glyphicon|lucide)-(?!solid|regular|fw|lg|sm)([a-z-]+)|\b(close|prev|next|menu|search|delete|remove|edit)\b/.exec(classes)
    if (match) return match[1] ?? match[2]
  }
  return ''
}

/** @param {Element} el */
function lastPathPart(el) {
  return el instanceof HTMLAnchorElement ? shorten(el.pathname.split('/').findLast(Boolean) ?? el.hostname, 40) : ''
}
