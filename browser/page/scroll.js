// Scrolling, of the page or of a region in it.

/** The region that scrolls for an element or, without one, for the page. @param {number} id @returns {Element} */
function scrollerFor(id) {
  const page = document.scrollingElement ?? document.documentElement
  /** @param {Element} el */
  const canScroll = el => scrolls(el, getComputedStyle(el))
  if (id) return [...upFrom(element(id))].find(canScroll) ?? page
  // An app's page, or an open dialog, often stays put while its largest region scrolls.
  const middle = [...upFrom(elementAt(innerWidth / 2, innerHeight / 2))]
  const inDialog = middle.some(el => /dialog$/.test(roleOf(el)))
  if (!inDialog && (page.scrollHeight > page.clientHeight + 8 || page.scrollWidth > page.clientWidth + 8)) return page
  const regions = descendantsOf(document.documentElement).filter(el => el.scrollHeight > el.clientHeight + 8 && canScroll(el) && isVisible(el))
  return middle.find(canScroll) ?? regions.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page
}

/** What moves a region's contents sideways. A grid often has one box for each way, one inside the other. @param {Element} region */
function sidewaysScroller(region) {
  /** @param {Element} el */
  const isWide = el => el.scrollWidth > el.clientWidth + 8 && (el === document.scrollingElement || /auto|scroll/.test(getComputedStyle(el).overflowX))
  const grid = region.closest('[role$=grid]'), whole = grid ?? region
  if (!grid && isWide(region)) return region
  return [whole, ...descendantsOf(whole)].find(el => isWide(el) && el.clientHeight > whole.clientHeight / 3) ?? [...upFrom(region)].find(isWide) ?? region
}

/** @param {number} id @param {string} direction Empty brings the element into view. @param {number} pixels 0 is most of a screen. */
function scrollOn(id, direction, pixels) {
  const sideways = direction === 'left' || direction === 'right'
  const region = sideways ? sidewaysScroller(scrollerFor(id)) : scrollerFor(id)
  const view = region === document.scrollingElement && isPanned() ? pannedPage : region
  const before = [view.scrollLeft, view.scrollTop]
  const down = pixels || view.clientHeight * 0.9, right = pixels || view.clientWidth * 0.9
  /** @type {Record<string, [number, number]>} */
  const moves = { down: [0, down], up: [0, -down], right: [right, 0], left: [-right, 0], top: [0, -region.scrollHeight], bottom: [0, region.scrollHeight] }
  if (!direction && region !== element(id)) {
    element(id).scrollIntoView({ block: 'center', behavior: 'instant' })
  } else {
    const [left, top] = moves[direction || 'down']
    view.scrollBy({ left, top, behavior: 'instant' })
  }
  const [passed, size] = sideways ? [Math.abs(view.scrollLeft), region.scrollWidth - view.clientWidth] : [view.scrollTop, region.scrollHeight - view.clientHeight]
  // A grid's headers and pinned columns are outside the box that moves.
  const shown = (sideways && region.closest('[role$=grid]')) || region
  return {
    region: shown === document.scrollingElement ? 0 : idOf(shown),
    moved: before[0] !== view.scrollLeft || before[1] !== view.scrollTop,
    above: Math.round(passed),
    below: Math.max(0, Math.round(size - passed)),
  }
}

/** The window and the whole page, both from the window's corner. */
function pageSizes() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement
  return {
    window: { x: 0, y: 0, width: innerWidth, height: innerHeight },
    page: { x: -scrollX, y: -scrollY, width: scrollWidth, height: scrollHeight },
  }
}

const showsSection = () => (document.querySelector(':target')?.getBoundingClientRect().top ?? Infinity) < innerHeight && scrollY > 0
