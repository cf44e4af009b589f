// Taps. A phone shows only a part of a page that is wider than its screen, and input is placed within that part.

/** Pans to a point of the page's window, and returns it as a point of the screen. @param {Point} point @returns {Promise<Point>} */
async function readyForTap({ x, y }) {
  const screen = /** @type {VisualViewport} */ (visualViewport)
  const onPage = { x: x + screen.pageLeft - screen.offsetLeft, y: y + screen.pageTop - screen.offsetTop }
  const onScreen = () => ({ x: onPage.x - screen.pageLeft, y: onPage.y - screen.pageTop })
  const now = onScreen()
  if (now.x < 0 || now.y < 0 || now.x >= screen.width || now.y >= screen.height) elementAt(x, y)?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' })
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
function screenArea() {
  const { offsetLeft, offsetTop, width, height } = /** @type {VisualViewport} */ (visualViewport)
  return { x: offsetLeft, y: offsetTop, width, height }
}
