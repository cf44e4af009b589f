// Taps. A phone shows only a part of a page that is wider than its screen, and input is placed within that part.

const phoneScreen = /** @type {VisualViewport} */ (visualViewport)

const isPanned = () => window === top && phoneScreen.width < innerWidth - 20

/** Puts the screen's corner at a point of the page. Only scrolling to an element moves the screen within the window. @param {number} x @param {number} y */
function panTo(x, y) {
  const { width, height } = phoneScreen, page = document.scrollingElement ?? document.documentElement
  const left = Math.max(0, Math.min(x, page.scrollWidth - width)), top = Math.max(0, Math.min(y, page.scrollHeight - height))
  const mark = document.documentElement.appendChild(document.createElement('div'))
  mark.style.cssText = `all: initial; position: absolute; left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`
  mark.scrollIntoView({ block: 'start', inline: 'start', behavior: 'instant' })
  mark.remove()
}

/** The screen as a region that scrolls. */
const pannedPage = {
  get scrollLeft() { return phoneScreen.pageLeft },
  get scrollTop() { return phoneScreen.pageTop },
  get clientWidth() { return phoneScreen.width },
  get clientHeight() { return phoneScreen.height },
  /** @param {{left: number, top: number, behavior: string}} by */
  scrollBy: ({ left, top }) => panTo(phoneScreen.pageLeft + left, phoneScreen.pageTop + top),
}

/** Pans to a point of the page's window, and returns it as a point of the screen. @param {Point} point @returns {Promise<Point>} */
async function readyForTap({ x, y }) {
  const onPage = { x: x + phoneScreen.pageLeft - phoneScreen.offsetLeft, y: y + phoneScreen.pageTop - phoneScreen.offsetTop }
  const onScreen = () => ({ x: onPage.x - phoneScreen.pageLeft, y: onPage.y - phoneScreen.pageTop })
  const now = onScreen(), { width, height } = phoneScreen
  // Within the window, so that what is fixed to it stays where it was aimed at.
  const within = (/** @type {number} */ at, /** @type {number} */ part, /** @type {number} */ whole) => Math.max(0, Math.min(at - part / 2, whole - part))
  if (now.x < 0 || now.y < 0 || now.x >= width || now.y >= height) panTo(onPage.x - x + within(x, width, innerWidth), onPage.y - y + within(y, height, innerHeight))
  // The browser finds what a finger is on by the frame that it last drew.
  await nextFrame()
  await nextFrame()
  return onScreen()
}

/** The click follows the touch by another way than our calls. */
async function tapEnded() {
  await nextFrame()
  await nextFrame()
}

/** What the screen shows, from the corner of the page's window. */
const screenArea = () =>
  isPanned() ? new DOMRect(phoneScreen.offsetLeft, phoneScreen.offsetTop, phoneScreen.width, phoneScreen.height) : new DOMRect(0, 0, innerWidth, innerHeight)
