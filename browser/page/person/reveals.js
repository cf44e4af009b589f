// Pointing and scrolling. They are steps only if they brought out what was clicked next.

const MENU_ITEMS = `${CONTROLS},li,[onclick]`
/** How long a menu may take to open under the pointer. */
const HOVER_DELAY = 1000

/** @type {Set<Element>} */
let showingItems = new Set()
/** What the pointer was on when each came into view. @type {WeakMap<Element, Element>} */
let openers = new WeakMap()
/** @type {{el: Element, at: number} | undefined} */
let hovered
let lookedAt = 0
let looksSoon = false
/** How the regions under the pointer stood before the person scrolled them. @type {Map<Element, {top: number, left: number, height: number, text: string, scrolled?: boolean}>} */
const scrollStarts = new Map()

const menuChanges = new MutationObserver(() => {
  if (looksSoon) return
  looksSoon = true
  later(20, () => {
    looksSoon = false
    if (lastChange > lookedAt) lookForMenus(hoverInEffect())
  })
})

function watchMenus() {
  hovered = undefined
  lookForMenus(undefined)
  menuChanges.observe(document, { subtree: true, childList: true, attributes: true })
}

/** What the pointer has lately come to, unless a click or a key since then explains the page's changes better. */
function hoverInEffect() {
  return hovered && performance.now() - hovered.at < HOVER_DELAY && hovered.at > Math.max(pressed?.at ?? 0, keyed?.at ?? 0) ? hovered.el : undefined
}

/** @param {Element | undefined} opener */
function lookForMenus(opener) {
  const items = [...document.querySelectorAll(MENU_ITEMS)].filter(el => el.checkVisibility({ visibilityProperty: true, opacityProperty: true }))
  for (const item of items) {
    if (showingItems.has(item)) continue
    if (opener) openers.set(item, opener)
    else openers.delete(item)
  }
  showingItems = new Set(items)
  lookedAt = performance.now()
}

/** @param {PointerEvent} event */
function onPointerOver(event) {
  const hit = elementAt(event.clientX, event.clientY)
  if (!hit || event.buttons) return
  // The style for :hover applies by now, and the page's own handlers have yet to run.
  const isEarlier = lastChange > lookedAt || (hovered !== undefined && floatingAround(hit, hovered.el) !== undefined)
  lookForMenus(isEarlier ? hoverInEffect() : hit)
  const here = (hovered = { el: hit, at: performance.now() })
  later(150, () => hovered === here && lookForMenus(hoverInEffect())) // It may fade in.
  scrollStartOf(scrollerAround(hit))
}

/** Reports the hovers that opened the menus around an element, outermost first. @param {Element} el */
function reportHovers(el) {
  /** @type {Element[]} */
  const chain = []
  for (let item = el; chain.length < 5; item = chain[0]) {
    const hit = [...upFrom(item)].slice(0, 4).map(outer => openers.get(outer)).find(Boolean)
    const menu = hit?.isConnected && isVisible(hit) && !isWholePage(hit) && !fieldOf(hit) && floatingAround(item, hit)
    if (!hit || !menu || !adjoins(menu, hit) || menu.matches('dialog,[role$=dialog]') || fillsWindow(menu)) break
    chain.unshift(controlAt(hit))
  }
  for (const opener of chain) reportStep({ id: newStepId(), operation: 'browser_hover', element: located(opener), moves: true })
  openers = new WeakMap()
}

/** @param {Element} a @param {Element} b */
function adjoins(a, b) {
  const { left, top, width, height } = a.getBoundingClientRect()
  return overlaps(new DOMRect(left - 40, top - 40, width + 80, height + 80), b.getBoundingClientRect())
}

/** @param {Element} el */
const scrollerAround = el => [...upFrom(el)].find(outer => scrolls(outer, getComputedStyle(outer))) ?? document.scrollingElement ?? document.documentElement

/** @param {Element} region */
function scrollStartOf(region) {
  const start = scrollStarts.get(region) ?? { top: region.scrollTop, left: region.scrollLeft, height: region.scrollHeight, text: region.textContent }
  scrollStarts.set(region, start)
  return start
}

/** @param {Element} el */
function noteScrolling(el) {
  const region = scrollerAround(el)
  scrollStartOf(region).scrolled = true
  return region
}

/** @param {WheelEvent} event */
function onWheel(event) {
  const hit = elementAt(event.clientX, event.clientY) ?? document.documentElement
  noteScrolling(hit)
  if (!hit.closest('canvas,svg,img')) return
  later(0, () => {
    if (!event.defaultPrevented) return
    beginInput()
    reportStep({ id: newStepId(), obstacle: 'the person turned the wheel over a drawing, which a script has no way to do' })
  })
}

/** Reports the scrolling without which an element would not be on the page. @param {Element} el */
function reportScrolling(el) {
  const text = (el.closest(ROWS) ?? el).textContent
  for (const [region, start] of scrollStarts) {
    if (!start.scrolled || !region.isConnected || !encloses(region, el) || start.text.includes(text)) continue
    const down = Math.round(region.scrollTop - start.top), right = Math.round(region.scrollLeft - start.left)
    const grew = region.scrollHeight > start.height * 1.2 && down > start.height - start.top - region.clientHeight
    const moves = [
      grew ? { direction: 'bottom' } : down && { direction: down > 0 ? 'down' : 'up', pixels: Math.abs(down) },
      right && { direction: right > 0 ? 'right' : 'left', pixels: Math.abs(right) },
    ]
    for (const move of moves) {
      if (move) reportStep({ id: newStepId(), operation: 'browser_scroll', arguments: move, element: region === document.scrollingElement ? undefined : located(region), moves: true })
    }
  }
  scrollStarts.clear()
}
