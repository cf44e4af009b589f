// What a person can see.

const UNRENDERED = new Set(['script', 'style', 'noscript', 'template', 'head', 'datalist', 'defs', 'title', 'desc'])

/**
 * Whether an element is laid out, yet it and all that it holds can't be seen.
 * @param {Element} el @param {CSSStyleDeclaration} style @param {string} display
 */
function isConcealed(el, style, display) {
  if (style.getPropertyValue('opacity') === '0') return !el.getAnimations().some(animation => animation.playState === 'running')
  if (display === 'inline' || display === 'contents') return false
  const position = style.getPropertyValue('position')
  const positioned = position === 'absolute' || position === 'fixed'
  const clips = style.getPropertyValue('overflow') !== 'visible'
  if (!positioned && !clips) return el.hasAttribute('hidden') && style.contentVisibility === 'hidden'
  if (isWholePage(el)) return false
  const box = el.getBoundingClientRect()
  if (clips && (box.width <= 1 || box.height <= 1)) return !holdsEscapee(el, positioned)
  if (!positioned) return false
  if (/^rect\((0|1)px,? (0|1)px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return true
  if (box.width === 0 || box.height === 0) return false
  if (position === 'fixed') return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight
  return (box.right + scrollX <= 0 || box.bottom + scrollY <= 0) && !isInScrolledRegion(el)
}

/** A popup is often a positioned child of an empty box, which doesn't clip it. @param {Element} el @param {boolean} positioned */
function holdsEscapee(el, positioned) {
  return childElements(el).some(child => {
    const { position } = getComputedStyle(child)
    return position === 'fixed' || (position === 'absolute' && !positioned && getComputedStyle(el).position === 'static')
  })
}

/** @param {Element} el */
function isInScrolledRegion(el) {
  for (const outer of upFrom(parentOf(el))) if (outer !== document.scrollingElement && (outer.scrollTop || outer.scrollLeft)) return true
  return false
}

/** @param {CSSStyleDeclaration} style */
function showsText(style) {
  if (style.getPropertyValue('visibility') !== 'visible' || style.getPropertyValue('font-size') === '0px') return false
  return style.getPropertyValue('color') !== 'rgba(0, 0, 0, 0)' || style.backgroundClip === 'text'
}

/** @param {Element} el @returns {boolean} */
function isVisible(el) {
  if (el instanceof HTMLAreaElement) return pictureOf(el) !== undefined
  const style = getComputedStyle(el)
  if (style.display === 'contents') return childrenOf(el).some(child => (child instanceof Element ? isVisible(child) : squeeze(child.nodeValue) !== ''))
  if (!el.checkVisibility({ visibilityProperty: true })) return false
  for (const outer of upFrom(el)) {
    const outerStyle = getComputedStyle(outer)
    if (isConcealed(outer, outerStyle, outerStyle.display)) return false
  }
  return true
}

/** @param {Element} el */
function hasArea(el) {
  const box = el.getBoundingClientRect()
  // A straight line's box leaves its stroke out.
  return el instanceof SVGGraphicsElement && el.ownerSVGElement ? box.width > 1 || box.height > 1 : box.width > 1 && box.height > 1
}

/**
 * What a person sees in place of a styled control's invisible input: its label, or what is drawn around or under it.
 * @param {Element} el @returns {Element | undefined}
 */
function standIn(el) {
  if (!(el instanceof HTMLInputElement || el instanceof HTMLSelectElement)) return undefined
  const parent = parentOf(el)
  const style = getComputedStyle(el)
  const isToggle = /^(checkbox|radio|file)$/.test(el.type)
  if (style.opacity === '0' && style.visibility === 'visible' && hasArea(el) && parent && isVisible(parent)) {
    // An invisible text field is a trap for robots, unless it is a widget's real input.
    if (isToggle || el.type === 'range' || el instanceof HTMLSelectElement || el.role) return el
  }
  if (!isToggle) return undefined
  const label = labelsOf(el).find(isVisible)
  if (label || el.type === 'file') return label
  return el.checkVisibility() && parent && isVisible(parent) && hasArea(parent) ? parent : undefined
}

/** The element that takes the pointer for a control, if any can be seen. @param {Element} el */
const faceOf = el => (isVisible(el) && (hasArea(el) || !(el instanceof HTMLInputElement)) ? el : standIn(el))

/** @param {Element} el @param {CSSStyleDeclaration} style */
function scrolls(el, style) {
  if (!/auto|scroll/.test(style.getPropertyValue('overflow')) || el === document.documentElement) return false
  if (el === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false
  return el.scrollHeight > el.clientHeight + 8 || el.scrollWidth > el.clientWidth + 8
}

/** @param {Element} el */
function isOutOfWindow(el) {
  const box = el.getBoundingClientRect()
  return box.height > 0 && (box.top >= innerHeight || box.bottom <= 0 || box.left >= innerWidth || box.right <= 0)
}

/** Whether a dialog keeps the page behind it from being used: by its own word, or by a backdrop over the whole window. @param {Element} dialog */
function isModal(dialog) {
  if (dialog.ariaModal === 'true' || dialog.matches(':modal')) return true
  return [...upFrom(elementAt(2, innerHeight / 2))].some(el => fillsWindow(el) && (encloses(dialog, el) || el.textContent.trim().length <= dialog.textContent.length))
}

/** @param {Element} el */
function fillsWindow(el) {
  const { width, height } = el.getBoundingClientRect()
  return width >= innerWidth - 20 && height >= innerHeight - 20 && getComputedStyle(el).position === 'fixed'
}

/** A modal that has only its class to say so. @param {Element} el */
function isBareModal(el) {
  return /(^|[\s_-])(modal|dialog)($|\s)/i.test(el.getAttribute('class') ?? '') && !el.querySelector('dialog,[role$=dialog]') && el.textContent.trim() !== '' && isModal(el)
}
