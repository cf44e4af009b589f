// Readies a page for a picture of all of it, and puts it back.

/** What a picture disturbs. `region` is the element that holds the page's main content, and scrolls. */
const pictured = {
  /** @type {Element | null} */ region: null,
  /** @type {[Element, number, number][]} */ positions: [],
  /** @type {Animation[]} */ stretches: [],
  windowHeight: 0,
}

const rootScroller = () => document.scrollingElement ?? document.documentElement

function saveScrollPositions() {
  const scrolled = descendantsOf(document.documentElement).filter(el => el.scrollTop || el.scrollLeft || el.scrollHeight > el.clientHeight)
  pictured.positions = [rootScroller(), ...scrolled].map(el => [el, el.scrollLeft, el.scrollTop])
  pictured.windowHeight = innerHeight
}

async function restoreScrollPositions() {
  const positions = pictured.positions.splice(0)
  // The old size may still be on its way, and until it is here there is nothing to scroll.
  for (let frames = 0; innerHeight !== pictured.windowHeight && frames < 60; frames++) await nextFrame()
  // The second time is for a list that lays itself out again once the window has its size back.
  for (let pass = 0; pass < 2; pass++) {
    for (const [el, left, top] of positions) if (el.scrollLeft !== left || el.scrollTop !== top) el.scrollTo({ left, top, behavior: 'instant' })
    await nextFrame()
  }
}

/** Picks the region: the page, unless that hardly scrolls and a large part of it does. A frame is left to the server, which gets its id. */
function pickMainRegion() {
  const root = rootScroller()
  /** @param {Element} el */
  const share = el => {
    const { left, right, top, bottom } = el.getBoundingClientRect()
    return (Math.max(0, Math.min(right, innerWidth) - Math.max(left, 0)) * Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0))) / (innerWidth * innerHeight)
  }
  /** @param {Element} el */
  const mayScroll = el => el.matches('iframe,frame') || (el.scrollHeight > el.clientHeight + 8 && scrolls(el, getComputedStyle(el)))
  const candidates = root.scrollHeight > innerHeight * 1.5 ? [] : descendantsOf(document.documentElement).filter(el => mayScroll(el) && share(el) > 0.25 && isVisible(el))
  // What is in front, such as a dialog, comes before what is larger.
  const front = elementAt(innerWidth / 2, innerHeight / 2)
  const region = candidates.sort((a, b) => +encloses(b, front) - +encloses(a, front) || share(b) - share(a))[0] ?? root
  pictured.region = region
  return { frame: region.matches('iframe,frame') ? idOf(region) : 0, isPage: region === root }
}

/** How much of the region's height is out of view. */
function hiddenHeight() {
  const region = pictured.region ?? rootScroller()
  return Math.max(0, region.scrollHeight - region.clientHeight)
}

/** Shows each screenful in turn, so that what loads on sight does, and returns how far it came. @param {number} from @param {number} limit */
async function scrollThrough(from, limit) {
  const region = pictured.region ?? rootScroller()
  const step = Math.max(region.clientHeight * 0.9, 200)
  // A region that starts at its end, as a chat does, counts upwards from there.
  const sign = getComputedStyle(region).flexDirection === 'column-reverse' && region !== rootScroller() ? -1 : 1
  for (let top = from; ; top += step) {
    region.scrollTo({ top: sign * top, behavior: 'instant' })
    await nextFrame()
    await nextFrame() // Observers hear of a frame once it is drawn.
    if (top >= Math.min(hiddenHeight(), limit)) return Math.min(top, hiddenHeight())
  }
}

async function scrollRegionToStart() {
  const region = pictured.region ?? rootScroller()
  for (const el of [region, rootScroller()]) el.scrollTo({ top: 0, behavior: 'instant' })
  await nextFrame()
}

/** Makes the region and all around it taller. Animations do that, since they leave the DOM as it is. @param {number} extra */
function stretchRegion(extra) {
  const boxes = [...upFrom(pictured.region)].map(el => ({ el, height: el.getBoundingClientRect().height, position: getComputedStyle(el).position }))
  pictured.stretches = boxes.map(({ el, height, position }) =>
    el.animate({ boxSizing: 'border-box', minHeight: `${height + extra}px`, position: position === 'fixed' ? 'absolute' : position }, { duration: 0, fill: 'forwards' }))
}

function unstretchRegion() {
  for (const stretch of pictured.stretches.splice(0)) stretch.cancel()
}
