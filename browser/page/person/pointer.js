// A person's clicks and drags. A click is reported as the button goes down, before the page reacts, and amended if it turns out to be more.

/**
 * @typedef {object} Press
 * @property {PersonStep} step
 * @property {Element} el
 * @property {DOMRect} box
 * @property {Point[]} path From where it began, in the window.
 * @property {number} at
 * @property {HTMLElement} [field] The text field that it was in.
 * @property {boolean} [blank] It was on nothing in particular, and took the focus from nothing.
 * @property {boolean} [released]
 * @property {{item: Standing, peers: {el: Element, box: DOMRect}[]}} [sorting] The item that it holds, and those like it, before any moved.
 */

/** A hand that moves less than this, in pixels, meant a click. */
const DRAG_DISTANCE = 8
const LONG_PRESS = 1000
const MAX_PATH = 1000
const MAX_PEERS = 2000
const NATIVE_CONTROLS = 'a[href],button,summary,input'

/** @type {Press | undefined} */
let pressed
/** @type {Press | undefined} */
let pressedBefore

/** @param {Element} el */
function invitesPointer(el) {
  const outer = parentOf(el)
  return el.hasAttribute('onclick') || /cell$|^row$/.test(explicitRole(el)) || pointerRole(el, getComputedStyle(el).cursor, outer ? getComputedStyle(outer).cursor : '') !== ''
}

/** A slot shows words that aren't in it. @param {Element} el */
const hasWords = el => el.textContent.trim() !== '' || ((el.localName === 'slot' || el.querySelector('slot') !== null || shadowOf(el) !== undefined) && textWithin(el) !== '')

/** What a point is part of: a picture and not its strokes, a text's box and not its spans. @param {Element} hit */
function wholeOf(hit) {
  let el = hit instanceof SVGElement && !hit.textContent.trim() ? (hit.closest('svg') ?? hit) : hit
  for (let outer; (outer = parentOf(el)) && !isWholePage(outer) && !el.matches('canvas,img,td,th,li'); el = outer) {
    const isWrapped = squeeze(outer.textContent) === squeeze(el.textContent) && outer.childElementCount === 1
    if (!el.matches('b,i:not(:empty),em,strong,mark,u') && !(isWrapped && (el instanceof SVGElement || getComputedStyle(el).display === 'inline'))) break
  }
  return el
}

/** The control that a person means by what is under the pointer. @param {Element} hit @returns {Element} */
function controlAt(hit) {
  const around = [...upFrom(hit)].filter(el => !isWholePage(el))
  const native = around.find(el => (el.matches(NATIVE_CONTROLS) && widgetRole(el)) || (el instanceof HTMLLabelElement && el.control && faceOf(el.control)))
  if (native && !hit.matches('canvas')) return native instanceof HTMLLabelElement ? /** @type {Element} */ (native.control) : native
  const part = wholeOf(hit), widget = around.find(widgetRole)
  if (widget && /^(button|link|checkbox|radio|switch|slider)$/.test(widgetRole(widget))) return widget
  const outer = around.find(el => widgetRole(el) || invitesPointer(el))
  if (!outer || part.matches('canvas')) return part
  if (widget && /^(option|menuitem\w*|tab)$/.test(widgetRole(widget)) && hasWords(outer) && hasWords(part)) return widget
  if (encloses(part, outer)) return outer
  // An icon in a row or a card, such as a bin, may do something else than the rest.
  if (!hasWords(part) && hasWords(outer) && isDrawn(part, getComputedStyle(part)) && !/^(option|menuitem)/.test(widgetRole(outer))) return part
  const holdsMany = !widgetRole(outer) && (isListOfItems(outer) || outer.getBoundingClientRect().height > innerHeight / 3)
  return holdsMany ? part : outer
}

/** Whether it matters where in an element a click lands. @param {Element} el */
function needsOffset(el) {
  const box = el.getBoundingClientRect()
  if (widgetRole(el)) return false
  if (el.matches('canvas') || (!hasWords(el) && Math.max(box.width, box.height) > 100)) return true
  const middle = elementAt(box.left + box.width / 2, box.top + box.height / 2)
  return middle !== null && encloses(el, middle) && controlAt(middle) !== el && (middle.closest(CONTROLS) !== null || !invitesPointer(el))
}

/** @param {Point} point @param {DOMRect} box */
const offsetIn = ({ x, y }, box) => ({ x: Math.floor(Math.max(0, Math.min(x - box.left, box.width))), y: Math.floor(Math.max(0, Math.min(y - box.top, box.height))) })

/** @param {MouseEvent} event */
const pointOf = event => ({ x: event.clientX, y: event.clientY })

/** @param {Element} el @param {MouseEvent} event */
function isOnScrollbar(el, event) {
  if (el === document.documentElement) return event.clientX >= el.clientWidth || event.clientY >= el.clientHeight
  const { x, y } = offsetIn(pointOf(event), el.getBoundingClientRect())
  return scrolls(el, getComputedStyle(el)) && (x >= el.clientLeft + el.clientWidth || y >= el.clientTop + el.clientHeight)
}

/** @param {PointerEvent} event */
function onPointerDown(event) {
  beginInput()
  endEdit()
  pressedBefore = pressed
  pressed = keyed = strayKeys = undefined
  const hit = elementAt(event.clientX, event.clientY) ?? document.documentElement
  if (isOnScrollbar(hit, event)) return void noteScrolling(hit)
  const el = fieldOf(hit) ?? controlAt(hit), field = fieldOf(el)
  if (isDisabled(el) || event.button > 2) return
  reportScrolling(el)
  reportHovers(el)
  if (field && isPicker(field)) return
  const box = el.getBoundingClientRect(), point = pointOf(event), modifiers = modifiersOf(event), isPage = isWholePage(el) && !field && window === top
  const how = {
    ...(isPage ? offsetIn(point, new DOMRect(0, 0, innerWidth, innerHeight)) : !field && needsOffset(el) ? offsetIn(point, box) : {}),
    ...(event.button ? { button: event.button === 1 ? 'middle' : 'right' } : {}),
    ...(modifiers.length ? { modifiers } : {}),
  }
  const step = { id: newStepId(), operation: 'browser_click', arguments: how, element: isPage ? undefined : located(el) }
  pressed = { step, el, box, path: [point], at: performance.now(), sorting: sortingAround(el) }
  pressed.blank = (isWholePage(el) || ('x' in how && hasWords(el) && !invitesPointer(el))) && isWholePage(focused() ?? document.body) && !document.querySelector(':popover-open')
  if (field && takesTyping(field)) {
    pressed.field = field
    reportPreparation(codeBoxes(field)[0], step)
    if (field.matches('[type=number]')) touchField(field) // It has buttons of its own.
  } else if (TOGGLES.has(widgetRole(el)) && !event.button && !modifiers.length) {
    reportStep({ ...step, operation: 'browser_check', arguments: { checked: /radio/.test(widgetRole(el)) || isChecked(el) !== true } })
  } else {
    reportStep(step)
  }
}

/** @param {Element} el @returns {Press['sorting']} */
function sortingAround(el) {
  const item = [...upFrom(el)].slice(0, 5).find(outer => isRepeated(outer) || outer.matches('li,[draggable=true]')), home = item?.parentElement
  if (!item || !home) return undefined
  const all = /** @type {ParentNode} */ (item.getRootNode()).querySelectorAll(CSS.escape(item.localName))
  const peers = [...all].filter(other => other !== item && areAlike(other, item) && other.parentElement && areAlike(other.parentElement, home))
  return { item: standingOf(item), peers: peers.slice(0, MAX_PEERS).map(other => ({ el: other, box: other.getBoundingClientRect() })) }
}

/** @param {PointerEvent} event */
function onPointerMove(event) {
  if (pressed && !pressed.released && event.buttons) pressed.path[Math.min(pressed.path.length, MAX_PATH - 2)] = pointOf(event)
}

/** @param {DragEvent} event */
function onDrop(event) {
  if (pressed && !pressed.released) return onRelease(event)
  beginInput()
  reportStep({ id: newStepId(), obstacle: 'the person dropped something from outside the page. Attach a file with browser_upload' })
}

/** @param {MouseEvent} event */
function onRelease(event) {
  const press = pressed
  if (!press || press.released) return
  press.released = true
  const { step, el, field, path } = press, [start] = path, end = pointOf(event), isDrag = event instanceof DragEvent
  if (field) return judgeLater(() => (noteSelection(field), true))
  const moved = [...path, end].some(({ x, y }) => Math.hypot(x - start.x, y - start.y) > DRAG_DISTANCE)
  const slipped = !isDrag && el.matches(NATIVE_CONTROLS) && contains(press.box, end)
  const selected = !isDrag && moved && !el.matches('canvas') && !showsGrip(el) && getComputedStyle(el).cursor !== 'col-resize' ? String(getSelection() ?? '').trim() : ''
  if (selected && getSelection()?.containsNode(el, true) && !hasLeftItsPlace(press) && lastMutation < press.at) {
    reportStep({ id: newStepId(), operation: 'browser_select_text', arguments: { text: selected }, moves: true }, [step.id])
  } else if (moved && !slipped) {
    reportStep({ ...step, operation: 'browser_drag', ...dragCall(press, event) })
  } else if (TOGGLES.has(widgetRole(el))) {
    const before = isChecked(el)
    // A box that the page keeps as it was would fail a check.
    judgeLater(last => isChecked(el) !== before || (last && el.isConnected && !/radio/.test(widgetRole(el)) && (reportStep(step), true)))
  } else if (press.blank) {
    // On another day, something may be at that point.
    judgeLater(last => last && (lastMutation < press.at && tell({ drops: [step.id] }), true))
  } else if (performance.now() - press.at > LONG_PRESS) {
    reportStep({ ...step, arguments: { ...step.arguments, hold_ms: Math.min(30_000, Math.round(performance.now() - press.at)) } })
  }
}

/** @param {DOMRect} box @param {Point} point */
const contains = (box, { x, y }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom

/** @param {Press} press */
const hasLeftItsPlace = ({ sorting }) => sorting !== undefined && (sorting.item.el.parentElement !== sorting.item.parent || indexOf(sorting.item.el) !== sorting.item.index)

/** Onto an item or a zone where that is plain, and else by the way that the pointer went. @param {Press} press @param {MouseEvent} event @returns {Partial<PersonStep>} */
function dragCall(press, event) {
  const { el, box, path, sorting, step } = press, [start] = path, end = pointOf(event)
  if (step.arguments?.button || step.arguments?.modifiers) return { obstacle: 'the person dragged with another button, or with a key held' }
  const origin = step.element ? box : new DOMRect(0, 0, innerWidth, innerHeight)
  if (el.matches('canvas')) return { arguments: { path: [...path, end].map(({ x, y }) => ({ x: Math.floor(x - box.left), y: Math.floor(y - box.top) })) } }
  const sorts = event instanceof DragEvent || hasLeftItsPlace(press)
  const peer = sorts ? sorting?.peers.find(other => contains(other.box, end) && other.el.isConnected)?.el : undefined
  const under = event.type === 'drop' ? [...upFrom(elementAt(end.x, end.y))].filter(outer => !encloses(el, outer) && !isWholePage(outer)) : []
  const target = peer ?? under.find(takesDrops) ?? under[0]
  if (target && step.element && !encloses(target, el)) return { arguments: {}, to: located(target) }
  return { arguments: { ...offsetIn(start, origin), by_x: Math.round(end.x - start.x), by_y: Math.round(end.y - start.y) } }
}

/** The second click of two, or the one that the browser makes of a key. @param {MouseEvent} event */
function onClick(event) {
  const el = focused()
  if (keyed?.clicks && event.detail === 0 && el) {
    keyed = undecided = undefined
    const call = TOGGLES.has(widgetRole(el)) && el instanceof HTMLInputElement ? { operation: 'browser_check', arguments: { checked: el.checked } } : { operation: 'browser_click' }
    return reportStep({ id: newStepId(), element: located(el), ...call })
  }
  const first = pressedBefore, second = pressed
  if (event.detail < 2 || event.detail > 3 || !first || !second || second.field || TOGGLES.has(widgetRole(second.el))) return
  if (first.el !== second.el && (first.el.isConnected || first.el.textContent !== second.el.textContent)) return
  reportStep({ ...first.step, arguments: { ...first.step.arguments, count: event.detail } }, [second.step.id])
  pressed = first
  pressedBefore = undefined
}
