// Accessible names as Chromium computes them, with fallbacks for the controls that have none.

/** What opens from an item is no part of the item's name. */
const SUBLISTS = new Set(['group', 'menu', 'menubar', 'tree', 'listbox'])
const RANGES = new Set(['slider', 'spinbutton', 'progressbar', 'meter', 'scrollbar'])
/** Roles that are better left without a name than given a guess. */
const UNGUESSED = new Set(['scrollable', 'cell', 'canvas', 'video', 'audio'])
/** @type {Record<string, string>} */
const DEFAULT_CAPTIONS = { submit: 'Submit', reset: 'Reset' }

/** The text that a person sees inside an element. @param {Element} top @param {{generated?: boolean, without?: Element}} [how] `generated` adds the words that CSS draws. */
function textWithin(top, { generated = false, without } = {}) {
  /** @param {Element} parent @param {CSSStyleDeclaration} parentStyle @returns {string} */
  const gather = (parent, parentStyle) => {
    let text = ''
    for (const node of partsOf(parent)) {
      if (typeof node === 'string') {
        if (node && showsText(parentStyle)) text += node
        continue
      }
      if (node === without || UNRENDERED.has(node.localName) || node.matches('select,textarea')) continue
      const style = getComputedStyle(node)
      const display = style.display
      if (display === 'none' || isConcealed(node, style, display)) continue
      const gap = (display === 'inline' || display === 'contents') && node.localName !== 'br' ? '' : ' '
      text += gap + gather(node, style) + gap
    }
    const drawn = generated && generatedText(parent, 'caption')
    return drawn ? drawn.before + text + drawn.after : text
  }
  return squeeze(gather(top, getComputedStyle(top)))
}

/** Gathers the text that a screen reader would get from one element, for the name of a control. */
class NameReader {
  /** The text so far. A label that stands for a picture is kept apart, since it often repeats the words beside it. @type {{text: string, isLabel?: boolean}[]} */
  pieces = []

  /**
   * @param {Element} control
   * @param {{referenced?: boolean, evenHidden?: boolean, sizedOnly?: boolean}} [how]
   * `referenced` once aria-labelledby was followed, which happens only once. `sizedOnly` leaves out text of no size.
   */
  constructor(control, how = {}) {
    this.control = control
    this.how = how
  }

  /** @param {Element} el */
  read(el) {
    this.contents(el, getComputedStyle(el))
    if (!this.pieces.some(piece => piece.isLabel)) return squeeze(withoutGlyphs(this.pieces.map(piece => piece.text).join('')))
    let said = wordsOf(this.pieces.map(piece => (piece.isLabel ? ' ' : piece.text)).join(''))
    const kept = this.pieces.map(({ text, isLabel }) => {
      if (!isLabel) return text
      if (said.includes(wordsOf(text))) return ' '
      said += wordsOf(text)
      return ` ${text} `
    })
    return squeeze(withoutGlyphs(kept.join('')))
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style */
  contents(el, style) {
    const drawn = generatedText(el, 'name')
    if (drawn) this.pieces.push({ text: drawn.before })
    for (const part of partsOf(el)) {
      if (typeof part !== 'string') this.child(part)
      else if (part && this.readsText(style)) this.pieces.push({ text: part })
    }
    if (drawn) this.pieces.push({ text: drawn.after })
    if (el === this.control && el.hasAttribute('aria-owns')) for (const owned of referencedBy(el, 'aria-owns')) if (!encloses(el, owned)) this.child(owned, ' ')
  }

  /** @param {CSSStyleDeclaration} style */
  readsText(style) {
    return this.how.evenHidden || (style.getPropertyValue('visibility') === 'visible' && !(this.how.sizedOnly && style.fontSize === '0px'))
  }

  /** @param {Element} el @param {string} [gap] */
  child(el, gap = '') {
    const tag = el.localName
    if (UNRENDERED.has(tag) || tag === 'rt') return
    const style = getComputedStyle(el)
    const display = style.getPropertyValue('display')
    if (display === 'none' && !this.how.evenHidden) return
    if ((display !== 'inline' && display !== 'contents') || tag === 'br' || (this.how.evenHidden && !el.checkVisibility())) gap = ' '
    if (gap) this.pieces.push({ text: gap })
    if (el === this.control || (!this.how.evenHidden && (el.ariaHidden === 'true' || el.hasAttribute('inert')))) return
    const role = roleOf(el)
    const value = embeddedValue(el, role)
    const label = value ? '' : this.labelOf(el, role)
    if (value || label) {
      if (this.how.evenHidden || style.visibility === 'visible') this.pieces.push(value ? { text: ` ${value} ` } : { text: label, isLabel: true })
    } else if (value === undefined && !(SUBLISTS.has(role) && holdsControl(el))) {
      this.contents(el, style)
      if (gap) this.pieces.push({ text: gap })
    }
  }

  /** What stands for an element in place of its contents. @param {Element} el @param {string} role */
  labelOf(el, role) {
    if (role === 'presentation' || role === 'none' || el.localName === 'slot') return ''
    const label = (this.how.referenced ? '' : referencedName(el)) || ownLabel(el)
    if (label) return label
    if (el instanceof HTMLInputElement) return role === 'button' ? captionOf(el) : squeeze(el.placeholder)
    if (role === 'img') return el.hasAttribute('alt') ? '' : squeeze(el.getAttribute('title'))
    return isLigature(el) ? squeeze(el.textContent) : ''
  }
}

/** A text's words in lower case, each between spaces, so that one text can be sought in another. @param {string} text */
const wordsOf = text => ` ${squeeze(text.toLowerCase().replace(/\p{P}/gu, ' ')) || text} `

/** What a control adds to a label that it stands in. Undefined for any other element. @param {Element} el @param {string} role */
function embeddedValue(el, role) {
  const isList = role === 'listbox' || (role === 'combobox' && el.querySelector('[role=listbox]'))
  const chosen = isList && [...el.querySelectorAll('[aria-selected=true]')].map(option => textWithin(option)).join(' ')
  if (chosen) return chosen
  if (!FIELDS.has(role) && !RANGES.has(role)) return undefined
  if (holdsCredential(el) || role === 'date' || role === 'color' || role === 'file') return ''
  return squeeze(/^(progress|meter)$/.test(el.localName) ? el.getAttribute('value') : valueOf(el))
}

/** @param {Element} el */
function ownLabel(el) {
  const label = el.getAttribute('aria-label')?.trim()
  if (label) return label
  if (el instanceof SVGElement) return squeeze(el.querySelector(el.localName === 'svg' ? 'title' : ':scope > title')?.textContent)
  return /^(img|area|input)$/.test(el.localName) ? squeeze(el.getAttribute('alt')) : ''
}

/** A picture's label, unless the words beside it say the same. @param {Element} el */
function pictureLabel(el) {
  const label = squeeze(ownLabel(el))
  const repeats = (/** @type {'previousSibling' | 'nextSibling'} */ side) => {
    const near = el[side] instanceof Text && !el[side].data.trim() ? el[side][side] : el[side]
    const text = near instanceof Text ? near.data : near instanceof Element && near.childElementCount < 3 && isVisible(near) ? textWithin(near) : ''
    return wordsOf(text) === wordsOf(label)
  }
  return label && !repeats('nextSibling') && !repeats('previousSibling') ? label : ''
}

/** The words on a button that is an input. @param {HTMLInputElement} el */
const captionOf = el => squeeze(el.alt || el.value) || (el.hasAttribute('value') ? '' : (DEFAULT_CAPTIONS[el.type] ?? ''))

/** @param {Element} el @param {string} attribute */
function referencedBy(el, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode())
  return (el.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap(id => root.getElementById(id) ?? [])
}

/** A field's own `labels` searches the whole document each time. @type {(root: Document | ShadowRoot) => Map<Element | null, HTMLLabelElement[]>} */
const labelsByControl = memoizeBriefly(root => Map.groupBy(root.querySelectorAll('label'), label => label.control))

/** @param {Element} el */
function labelsOf(el) {
  return labelsByControl(/** @type {Document | ShadowRoot} */ (el.getRootNode())).get(el) ?? []
}

/** @param {Element} label */
function isHiddenLabel(label) {
  const unseen = !label.checkVisibility({ visibilityProperty: true }) && getComputedStyle(label).display !== 'contents'
  return unseen || label.closest('[aria-hidden=true]') !== null
}

/** What one label says of a control. A hidden label is read whole. @param {Element} label @param {Element} control @returns {string} */
function labelText(label, control) {
  const evenHidden = isHiddenLabel(label)
  return ownLabel(label) || new NameReader(control, { referenced: true, evenHidden }).read(label) || squeeze(label.getAttribute('title'))
}

/** The name from <label> elements. A form that is on the page twice gives one field both copies of its label. @param {Element} el */
const nativeName = el => squeeze([...new Set(labelsOf(el).map(label => labelText(label, el)))].join(' '))

/** The name from aria-labelledby, which a script may also have set as a list of elements. @param {Element} el @returns {string} */
function referencedName(el) {
  if (!el.hasAttribute('aria-labelledby')) return ''
  const texts = (el.ariaLabelledByElements ?? referencedBy(el, 'aria-labelledby')).map(label => {
    const isInput = label.matches('input,textarea,select')
    // A field's own value stays out of its name, which typing would otherwise change.
    const value = isInput && label !== el ? embeddedValue(label, roleOf(label)) : ''
    return value || (isInput ? ownLabel(label) || nativeName(label) : labelText(label, el))
  })
  return squeeze(texts.join(' '))
}

/** The name that the author gave by ARIA. @param {Element} el */
function authoredName(el) {
  return referencedName(el) || squeeze(el.getAttribute('aria-label'))
}

/** @param {Element} el @param {string} role */
function nameOf(el, role) {
  const authored = authoredName(drawnEditors.get(el) ?? el)
  if (authored) return authored
  const isPlain = role === 'clickable' || role === 'draggable'
  if (isPlain) {
    const cells = roleOf(el) === 'row' ? childElements(el) : [el]
    const seen = cells.map(cell => squeeze(withoutGlyphs(textWithin(cell, { generated: true })))).find(Boolean)
    if (seen) return undoubled(seen, el)
  }
  // A hidden label names a field that would have no name, but gives way to a button's own words.
  const labelled = role === 'link' || (role === 'button' && labelsOf(el).every(isHiddenLabel)) ? '' : nativeName(el)
  if (labelled) return labelled
  if (el instanceof HTMLInputElement) return (role === 'button' && captionOf(el)) || fallbackName(el, role)
  const content = FIELDS.has(role) || role === 'scrollable' ? '' : (el.localName !== 'a' && ownLabel(el)) || new NameReader(el, { sizedOnly: isPlain }).read(el)
  return undoubled(content, el) || fallbackName(el, role)
}

/** Halves a name that is said twice: once for the eye, and once for a screen reader or as an icon. @param {string} name @param {Element} el */
function undoubled(name, el) {
  const half = name.slice(Math.ceil(name.length / 2))
  if (!half || name.slice(0, -half.length).trim().toLowerCase() !== half.toLowerCase()) return name
  return textWithin(el).length <= half.length || [...el.querySelectorAll('[class]')].some(isLigature) ? half : name
}

/** @param {Element} control @param {Element} label */
function isNamedBy(control, label) {
  if (label.hasAttribute('aria-label')) return false
  const authored = authoredName(control)
  return !authored || authored === labelText(label, control)
}

/** @param {Element} el @param {string} role */
function fallbackName(el, role) {
  for (const attribute of ['title', 'placeholder', 'aria-placeholder', 'data-placeholder']) {
    const value = squeeze(el.getAttribute(attribute))
    if (value) return value
  }
  if (role === 'scrollable') return ''
  if (FIELDS.has(role) || TOGGLES.has(role)) {
    const key = el.getAttribute(el.matches('[type=radio][value]') ? 'value' : 'name') ?? ''
    const given = tooltipOf(el) || headerName(el) || (/^[a-z]+$/i.test(key) && !/[a-z][A-Z]/.test(key) ? '' : captionAround(el)) || key
    return given || (FIELDS.has(role) || el instanceof HTMLInputElement ? '' : drawnIconName(el))
  }
  const words = nativeName(el) || tooltipOf(el) || squeeze(withoutGlyphs(textWithin(el)))
  return words || (UNGUESSED.has(role) ? '' : wordlessName(el))
}
