// Where an element is, and which points of the window lie on it.

/** @typedef {{x: number, y: number}} Point */

const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]

/** An element's boxes: a wrapped link has several, and one with `display: contents` has those of what it holds. @param {Element} el */
function boxesOf(el) {
  const boxes = [...el.getClientRects()].filter(box => box.width && box.height)
  if (boxes.length) return boxes
  const contents = document.createRange()
  contents.selectNodeContents(el)
  return [...contents.getClientRects()]
}

/** The points of an element that are on screen. @param {Element} el @returns {Point[]} */
function pointsOn(el) {
  if (el instanceof HTMLAreaElement) return pointsInArea(el).filter(isInWindow)
  const points = boxesOf(el).slice(0, 4).flatMap(box => {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth)
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight)
    return right > left && bottom > top ? SPOTS.map(([x, y]) => ({ x: left + (right - left) * x, y: top + (bottom - top) * y })) : []
  })
  return el instanceof SVGElement ? [...points, ...pointsOnStrokes(el).filter(isInWindow)] : points
}

/** @param {Point} point */
const isInWindow = ({ x, y }) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight

/** A line or an outline takes the pointer only along its stroke. @param {SVGElement} el @returns {Point[]} */
function pointsOnStrokes(el) {
  const shapes = [el, ...el.querySelectorAll('*')].filter(shape => shape instanceof SVGGeometryElement).slice(0, 4)
  return shapes.flatMap(shape => {
    const toWindow = shape.getScreenCTM()
    const length = toWindow && shape.checkVisibility() ? shape.getTotalLength() : 0
    if (!toWindow || !length) return []
    return [0.5, 0.3, 0.7, 0.15, 0.85].map(share => {
      const { x, y } = shape.getPointAtLength(length * share).matrixTransform(toWindow)
      return { x, y }
    })
  })
}

/** The picture that an image map's area lies on. @param {HTMLAreaElement} area */
function pictureOf(area) {
  const map = area.closest('map'), root = /** @type {ParentNode} */ (area.getRootNode())
  return [...root.querySelectorAll('img[usemap]')].find(picture => mapOf(picture) === map && isVisible(picture))
}

/** @param {Element} picture */
function mapOf(picture) {
  const name = picture.getAttribute('usemap')?.replace(/^.*#/, ''), root = /** @type {ParentNode} */ (picture.getRootNode())
  return name ? [...root.querySelectorAll('map')].find(map => map.name === name || map.id === name) : undefined
}

/** Points across an area's bounds, from the middle out. Which are inside its shape is for a hit test to say. @param {HTMLAreaElement} area @returns {Point[]} */
function pointsInArea(area) {
  const box = pictureOf(area)?.getBoundingClientRect()
  if (!box) return []
  const coords = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [0, 0, box.width, box.height]
  if (area.shape.startsWith('circ')) return [{ x: box.left + coords[0], y: box.top + coords[1] }]
  const [xs, ys] = [0, 1].map(axis => coords.filter((_, index) => index % 2 === axis))
  /** @param {number[]} values */
  const across = values => [0.5, 0.3, 0.7, 0.1, 0.9].map(share => Math.min(...values) + (Math.max(...values) - Math.min(...values)) * share)
  return across(xs).flatMap(x => across(ys).map(y => ({ x: box.left + x, y: box.top + y })))
}

/** Scrolls an element into view, even one with no box of its own. @param {Element} el @param {ScrollLogicalPosition} block */
function bringIntoView(el, block) {
  const boxed = el instanceof HTMLAreaElement ? pictureOf(el) : [el, ...descendantsOf(el).slice(0, 20), ...upFrom(el)].find(other => other.getClientRects().length)
  boxed?.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' })
  const [box] = el.getClientRects().length ? [] : boxesOf(el)
  if (box && (box.top < 0 || box.bottom > innerHeight)) scrollBy({ top: box.top - innerHeight / 2, behavior: 'instant' })
}

/** An element's box in this document's viewport. @param {number} id @param {boolean} reveal */
function boxOf(id, reveal) {
  const el = faceOf(element(id)) ?? element(id)
  if (reveal) el.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' })
  const { x, y, width, height } = el.getBoundingClientRect()
  return { x, y, width, height }
}

/** How an element and its ancestors turn, scale and skew it. @param {Element} el */
function distortionOf(el) {
  let matrix = new DOMMatrix().scale(el.currentCSSZoom)
  for (const outer of upFrom(el)) {
    const { transform, rotate, scale } = getComputedStyle(outer)
    const [scaleX, scaleY = scaleX] = scale === 'none' ? [1] : scale.split(' ').map(Number)
    const own = new DOMMatrix().rotate(parseFloat(rotate) || 0).scale(scaleX, scaleY).multiply(new DOMMatrix(transform))
    matrix = own.multiply(matrix)
  }
  return new DOMMatrix([matrix.a, matrix.b, matrix.c, matrix.d, 0, 0])
}

/** Turns points of a frame's own viewport into this document's. @param {number} id The frame's element. @param {Point[]} points @returns {Point[]} */
function outOfFrame(id, points) {
  const frame = element(id)
  const box = frame.getBoundingClientRect(), style = getComputedStyle(frame), distortion = distortionOf(frame)
  // However it is turned, the middle of the frame is the middle of its bounding box.
  const left = frame.clientLeft + parseFloat(style.paddingLeft) - frame.offsetWidth / 2
  const top = frame.clientTop + parseFloat(style.paddingTop) - frame.offsetHeight / 2
  return points.map(point => {
    const { x, y } = distortion.transformPoint({ x: left + point.x, y: top + point.y })
    return { x: box.left + box.width / 2 + x, y: box.top + box.height / 2 + y }
  })
}

/** @param {DOMRect} a @param {DOMRect} b */
const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom

/** @param {number} id @param {number} other */
const liesOver = (id, other) => overlaps(element(id).getBoundingClientRect(), element(other).getBoundingClientRect())
