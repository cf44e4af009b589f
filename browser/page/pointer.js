// Finds where the pointer must go to hit an element, and checks that it did.

/** @typedef {{point?: Point, problem?: string, cover?: Control, controls?: Control[], row?: Control}} Aim */

/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start']

/** @param {Element} el */
const isControl = el => widgetRole(el) !== '' || shownAs.has(el)

/** Whether the pointer on `hit` operates `el`, and not some control inside or around it. @param {Element} el @param {Element} face @param {Element | null} hit */
function operates(el, face, hit) {
  for (const outer of upFrom(hit)) {
    if (outer === el || outer === face || (outer instanceof HTMLLabelElement && outer.control === el)) return true
    if (outer.matches(CONTROLS) && explicitRole(outer) !== 'presentation' && !encloses(outer, el) && (face !== el || isControl(el)) && !FIELDS.has(widgetRole(el))) return false
  }
  // Text that lets the pointer through is clicked by way of the control that it is part of.
  if (hit && !widgetRole(el) && getComputedStyle(el).pointerEvents === 'none' && encloses(hit, el)) return [...upFrom(hit)].some(isControl)
  // A widget draws its placeholder, or its chosen value, over its field.
  const role = widgetRole(el)
  const wrapper = [...upFrom(el)][3]
  if (!hit || !wrapper || !(FIELDS.has(role) || TOGGLES.has(role)) || hit.closest(CONTROLS)) return false
  return encloses(wrapper, hit) && wrapper.getBoundingClientRect().height < 120 && getComputedStyle(hit).position !== 'fixed'
}

/** @param {Element} el */
async function isStill(el) {
  const animated = transitions().some(({ effect }) => effect instanceof KeyframeEffect && effect.target && encloses(effect.target, el))
  if (!animated && (performance.now() - lastMutation > 20 || !keepsTime())) return true
  await nextFrame()
  const before = JSON.stringify(el.getBoundingClientRect())
  await nextFrame()
  return before === JSON.stringify(el.getBoundingClientRect())
}

/**
 * Scrolls an element into view and returns a point that hits it, or what is in the way.
 * @param {number} id @param {boolean} mustBeEnabled @param {boolean} mustBeStill @returns {Promise<Aim>}
 */
async function aim(id, mustBeEnabled, mustBeStill) {
  const el = element(id)
  const face = faceOf(el)
  if (!face) return { problem: 'is not visible', row: rowToHover(el) }
  if (mustBeEnabled && isDisabled(el)) return { problem: 'is disabled' }
  if (el.closest('[inert]') && !document.querySelector(':modal,[aria-modal=true]')) return { problem: 'is inert: the page has switched that part off' }
  if (mustBeStill && !(await isStill(face))) return { problem: 'keeps moving' }
  const hittingPoint = () => pointsOn(face).find(({ x, y }) => operates(el, face, elementAt(x, y)))

  const box = face.getBoundingClientRect()
  let point = box.top >= 0 && box.bottom <= innerHeight ? hittingPoint() : undefined
  for (const block of ALIGNMENTS) {
    if (point) break
    bringIntoView(face, block)
    point = hittingPoint()
  }
  // Bars at both the top and the bottom leave only a band between them.
  for (let step = 0; !point && step < 9; step++) {
    scrollBy({ top: -innerHeight / 10, behavior: 'instant' })
    point = hittingPoint()
  }
  if (point) return { point }
  bringIntoView(face, 'center')
  const [middle] = pointsOn(face)
  const hit = middle && elementAt(middle.x, middle.y)
  if (!hit) return { problem: 'is off screen, where scrolling does not reach', row: rowToHover(el) }
  if (!encloses(hit, el) || el.closest('[inert]') || document.querySelector(':modal')) return coverAt(hit)
  return { problem: 'does not take the pointer', row: rowToHover(el) }
}

/** The row, card or menu around a hidden control, which may show it under the pointer. @param {Element} el */
function rowToHover(el) {
  for (const outer of [...upFrom(parentOf(el))].slice(0, 8)) {
    const box = outer.getBoundingClientRect()
    if (isWholePage(outer) || box.height > innerHeight / 2) return undefined
    if (hasArea(outer) && box.right + scrollX > 0 && isVisible(outer) && getComputedStyle(outer).pointerEvents !== 'none') return describe(outer)
  }
}

/** A point of an element, scrolled into view. @param {number} id @param {Point} offset From its top left corner. @returns {Aim} */
function aimAtOffset(id, offset) {
  const el = faceOf(element(id))
  if (!el) return { problem: 'is not visible' }
  const { width, height } = el.getBoundingClientRect()
  if (offset.x < 0 || offset.y < 0 || offset.x > width || offset.y > height) {
    throw new Fault('invalid_argument', `Beside an element a point is an offset in it, and ${offset.x}, ${offset.y} is outside its ${Math.round(width)} by ${Math.round(height)} pixels. Leave the element out to give a point of the window.`)
  }
  const locate = () => {
    const { left, top } = el.getBoundingClientRect()
    return { x: left + offset.x, y: top + offset.y }
  }
  const hit = () => elementAt(locate().x, locate().y)
  if (!encloses(el, hit())) bringIntoView(el, 'nearest')
  if (!isInWindow(locate())) scrollBy({ left: locate().x - innerWidth / 2, top: locate().y - innerHeight / 2, behavior: 'instant' })
  const under = hit()
  if (!under) return { problem: 'is off screen, where scrolling does not reach' }
  // Drawing surfaces are often layers of one size, side by side in the markup.
  return encloses(parentOf(el) ?? el, under) && getComputedStyle(under).position !== 'fixed' ? { point: locate() } : coverAt(under)
}

/** Names what is in the way, with the controls that might dismiss it. @param {Element} hit @returns {Aim} */
function coverAt(hit) {
  const cover = [...upFrom(hit)].find(el => /fixed|sticky/.test(getComputedStyle(el).position)) ?? hit
  /** @param {Element} el */
  const controlsIn = el => descendantsOf(el).filter(inner => isControl(inner) && faceOf(inner))
  // A bare backdrop belongs to the dialog beside it.
  const dialog = descendantsOf(document.documentElement).findLast(el => /dialog$/.test(roleOf(el)) && isVisible(el))
  const shown = controlsIn(cover).length || !dialog ? cover : dialog
  return { cover: describe(shown), controls: controlsIn(shown).slice(0, 8).map(describe) }
}

/**
 * Turns a point in a frame into one in this document, scrolling until nothing covers it.
 * @param {number} id The frame's element. @param {Point} inner @returns {Aim}
 */
function aimThroughFrame(id, inner) {
  const frame = element(id)
  const locate = () => outOfFrame(id, [inner])[0]
  let point = locate()
  for (const height of [0.5, 0.75, 0.25]) {
    if (elementAt(point.x, point.y) === frame) break
    frame.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' })
    scrollBy({ top: locate().y - innerHeight * height, behavior: 'instant' })
    point = locate()
  }
  const hit = elementAt(point.x, point.y)
  if (hit === frame) return { point }
  return hit ? coverAt(hit) : { problem: 'is off screen, where scrolling does not reach' }
}

/** @type {{el: Element, face: Element, verdict: '' | 'hit' | 'missed'} | undefined} */
let guard

/** The page may shift between aiming and pressing. A press that lands elsewhere is swallowed, so that it can be tried again. @param {number} id */
function guardPress(id) {
  const el = element(id)
  const mine = (guard = { el, face: faceOf(el) ?? el, verdict: '' })
  // A press that never comes must not leave a person's later one to be swallowed.
  after(3000).then(() => guard === mine && guard.verdict === '' && pressVerdict())
}

function pressVerdict() {
  const verdict = guard?.verdict ?? ''
  guard = undefined
  return verdict
}

for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']) {
  addEventListener(type, event => {
    if (!guard || !event.isTrusted || !(event instanceof MouseEvent)) return
    guard.verdict ||= !guard.el.isConnected || !operates(guard.el, guard.face, elementAt(event.clientX, event.clientY)) ? 'missed' : 'hit'
    if (guard.verdict === 'hit') return
    event.preventDefault()
    event.stopImmediatePropagation()
  }, true)
}

/** @type {Point | undefined} */
let pointerSeenAt
addEventListener('pointermove', event => {
  if (event.isTrusted) pointerSeenAt = { x: event.clientX, y: event.clientY }
}, true)

/** The browser routes input to a frame by where it last drew it, which lags behind a scroll. @param {Point} point */
async function pointerReached(point) {
  if (pointerSeenAt && Math.hypot(pointerSeenAt.x - point.x, pointerSeenAt.y - point.y) < 3) return true
  await nextFrame()
  return false
}

/** @param {Point} point */
function describeAt({ x, y }) {
  const hit = elementAt(x, y)
  if (!hit) throw new Fault('invalid_argument', `${x}, ${y} is outside the window, which is ${innerWidth} by ${innerHeight}. Scroll first, or name an element.`)
  return describe([...upFrom(hit)].find(isControl) ?? hit)
}

/** Where the controls that are on screen and uncovered are. */
function controlsOnScreen() {
  return [...elements].flatMap(([id, held]) => {
    const el = held.deref()
    const face = el && pointsOn(el).length + labelsOf(el).length > 0 && faceOf(el)
    return face && pointsOn(face).some(({ x, y }) => operates(el, face, elementAt(x, y))) ? [{ id, ...boxOf(id, false) }] : []
  })
}
