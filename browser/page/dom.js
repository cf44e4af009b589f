// The page as it is rendered: one tree, through shadow roots and slots.
// The files in this folder share one scope, in a world that the page can't see.

/** A failure that the caller is told of, with one of the server's codes. */
class Fault extends Error {
  /** @param {string} code @param {string} detail */
  constructor(code, detail) {
    super(detail)
    this.code = code
  }
}

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap()
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map()
let lastId = 0

/** @param {Element} el */
function idOf(el) {
  let id = ids.get(el)
  if (id === undefined || !elements.has(id)) {
    ids.set(el, (id = ++lastId))
    elements.set(id, new WeakRef(el))
  }
  return id
}

/** @param {number} id @returns {HTMLElement} */
function element(id) {
  const el = elements.get(id)?.deref()
  if (!el?.isConnected) throw new Fault('stale_ref', 'The element is no longer on the page.')
  return /** @type {HTMLElement} */ (el)
}

/** Forgets the elements that have left the page, and returns their ids. */
function sweep() {
  const gone = []
  for (const [id, held] of elements) {
    if (held.deref()?.isConnected) continue
    elements.delete(id)
    gone.push(id)
  }
  return gone
}

/** Closed roots, which the server finds for us. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap()

/** @param {Element} el */
const shadowOf = el => el.shadowRoot ?? closedRoots.get(el)

/** Notes the roots that a node is in, or is. @param {Node} node */
function adoptRoots(node) {
  for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) closedRoots.set(root.host, root)
}

/** @param {Element} el @returns {Node[]} */
function childrenOf(el) {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes()
    if (assigned.length) return assigned
  }
  if (el instanceof HTMLDetailsElement && !el.open) return [...el.querySelectorAll(':scope > summary')]
  const shadow = shadowOf(el)
  if (shadow) observe(shadow)
  const children = []
  for (let child = (shadow ?? el).firstChild; child; child = child.nextSibling) children.push(child)
  return children
}

/** An element's children, with each text as a string. Most elements hold only text, whose nodes are then never touched. @param {Element} el @returns {(Element | string)[]} */
function partsOf(el) {
  if (!el.firstElementChild && !shadowOf(el) && !(el instanceof HTMLSlotElement || el instanceof HTMLDetailsElement)) return [el.textContent]
  return childrenOf(el).map(node => (node instanceof Element ? node : node instanceof Text ? node.data : ''))
}

/** A form's `children` may be a field of that name. @param {Element} el */
const childElements = el => [...el.querySelectorAll(':scope > *')]

/** @param {Element} el @returns {Element | null} */
function parentOf(el) {
  const parent = el.parentNode
  if (parent instanceof ShadowRoot) return parent.host
  if (!(parent instanceof Element)) return null
  // assignedSlot hides the slots of a closed root.
  return el.assignedSlot ?? [...(closedRoots.get(parent)?.querySelectorAll('slot') ?? [])].find(slot => slot.assignedElements().includes(el)) ?? parent
}

/** @param {Element} el */
const isWholePage = el => el === document.body || el === document.documentElement

/** An element and its ancestors, nearest first. @param {Element | null} el */
function* upFrom(el) {
  for (; el; el = parentOf(el)) yield el
}

/** @param {Element} outer @param {Element | null} inner */
function encloses(outer, inner) {
  for (const el of upFrom(inner)) if (el === outer) return true
  return false
}

/** An element's descendants, shadow roots included. @param {Element} top */
function descendantsOf(top) {
  /** @type {Element[]} */
  const found = []
  /** @param {Element} el */
  const enter = el => {
    const shadow = shadowOf(el)
    if (shadow) collect(shadow)
  }
  /** @param {ParentNode} root */
  const collect = root => {
    for (const el of root.querySelectorAll('*')) {
      found.push(el)
      enter(el)
    }
  }
  enter(top)
  collect(top)
  return found
}

function focused() {
  let el = document.activeElement
  for (let inner; el && (inner = shadowOf(el)?.activeElement); ) el = inner
  return el
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let el = document.elementFromPoint(x, y)
  for (let inner; el && (inner = shadowOf(el)?.elementFromPoint(x, y)) && inner !== el && inner.getRootNode() !== el.getRootNode(); ) el = inner
  return el
}

/** @param {string | null | undefined} text */
const squeeze = text => (text ?? '').replace(/[\u200b\ufeff\u00ad]/g, '').replace(/\s{2,}|[^\S ]/g, ' ').trim()

/** @param {string} text @param {number} length */
const shorten = (text, length) => (text.length > length ? text.slice(0, length).trimEnd() + '…' : text)
