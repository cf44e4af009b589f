// Follows what a person does, and tells the server the steps that would do the same. It is loaded only once someone has taken over.
// A page can't make the trusted events that steps begin with, and none of this shows in its world.

/**
 * @typedef {object} PersonStep
 * @property {string} id A later report with the same id amends the step.
 * @property {string} [operation]
 * @property {Record<string, unknown>} [arguments]
 * @property {object} [element]
 * @property {object} [to]
 * @property {string} [secret] The name of the field, if the text is a credential.
 * @property {boolean} [moves] It only brings something into view.
 * @property {boolean} [enters] It gives a field its value.
 * @property {boolean} [passing] It matters only if nothing follows.
 * @property {string} [submits] The step that this Enter belongs to, if that is the latest.
 * @property {string} [obstacle] Why it can't be replayed.
 */

/** @type {{frame: string, visit: number} | undefined} */
let presence
let stepCount = 0
/** Judges the last input once the page has had it, and says whether it could. @type {((last: boolean) => boolean) | undefined} */
let undecided
/** The latest steps, if all they did is get ready to type in a field. @type {{field: Element, ids: string[]} | undefined} */
let preparation

/** Unlike a timer, this takes no number that the page could miss. @param {number} delay @param {() => void} run */
const later = (delay, run) => void scheduler.postTask(() => presence && guarded(run), { delay })

const newStepId = () => `${presence?.frame} ${performance.timeOrigin} ${++stepCount}`

/** The server puts this function in our world alone. @param {object} report */
const tell = report => Reflect.get(globalThis, 'personDid')(JSON.stringify({ frame: presence?.frame, ...report }))

const shownStatuses = () => (window === top ? statusTexts() : undefined)

/** @param {Element} el */
function located(el) {
  const { role, name } = describe(el)
  return { role, name, ...locatorsOf(idOf(el), false) }
}

/** Reports a step after which the page may be another. @param {PersonStep} step @param {string[]} [drops] Earlier steps that it makes needless. */
function reportStep(step, drops) {
  preparation = undefined
  edits.clear()
  tell({ step, drops })
  for (const delay of [300, 1200]) later(delay, () => tell({ statuses: shownStatuses() }))
}

/** Reports a step that typing in the field would make needless. @param {Element} field @param {PersonStep} step */
function reportPreparation(field, step) {
  preparation = { field, ids: [...(preparation?.field === field ? preparation.ids : []), step.id] }
  tell({ step })
}

/** @param {Element} field */
function takePreparation(field) {
  const ids = preparation?.field === field ? preparation.ids : []
  if (preparation && !ids.length) edits.clear() // They now stand between the fields.
  preparation = undefined
  return ids
}

/** @param {() => void} run */
function guarded(run) {
  try {
    run()
  } catch {
    reportStep({ id: newStepId(), obstacle: 'the page could not be read when the person acted' })
  }
}

/** @param {(last: boolean) => boolean} judge */
function judgeLater(judge) {
  undecided = judge
  later(0, () => undecided === judge && decide(false))
  later(300, () => undecided === judge && decide(true))
}

/** @param {boolean} last */
function decide(last) {
  const judge = undecided
  undecided = undefined
  if (judge && !judge(last) && !last) undecided = judge
}

/** Ends what came of the last input, before the page gets the next. */
function beginInput() {
  decide(true)
  readEdit()
  tell({ heard: true, statuses: shownStatuses() })
}

/** @type {Record<string, (event: any) => void>} */
const PERSON_EVENTS = {
  pointerdown: event => onPointerDown(event),
  pointermove: event => onPointerMove(event),
  pointerup: event => onRelease(event),
  pointerover: event => onPointerOver(event),
  click: event => onClick(event),
  drop: event => onDrop(event),
  dragend: event => onRelease(event),
  wheel: event => onWheel(event),
  keydown: event => onKeyDown(event),
  beforeinput: event => onBeforeInput(event),
  input: event => onInput(event),
  focusin: () => isPassword(focused() ?? document.documentElement),
}

/** @param {Event} event */
function hearPerson(event) {
  if (presence && event.isTrusted) guarded(() => PERSON_EVENTS[event.type](event))
}

/**
 * Starts to listen, or goes on: document.open() takes listeners away. It says whether there may be closed shadow roots to look into.
 * @param {string} frame @param {number} visit Another one forgets what the person was in the middle of.
 */
function listenToPerson(frame, visit) {
  if (presence?.visit !== visit) {
    stopListening()
    presence = { frame, visit }
    watchMenus()
    later(0, () => tell({ statuses: shownStatuses() }))
  }
  // A passive listener would hear of the wheel only after it had scrolled.
  for (const type in PERSON_EVENTS) addEventListener(type, hearPerson, { capture: true, passive: false })
  const probe = new Capture(undefined)
  for (const el of document.documentElement ? descendantsOf(document.documentElement) : []) {
    isPassword(el)
    if (el.localName.includes('-') || (!el.firstChild && /^(div|span|section|p)$/.test(el.localName))) probe.suspect(el)
  }
  return suspects.length > 0
}

function stopListening() {
  for (const type in PERSON_EVENTS) removeEventListener(type, hearPerson, true)
  presence = undecided = preparation = edit = pressed = pressedBefore = keyed = strayKeys = selectionStep = undefined
  edits.clear()
  scrollStarts.clear()
  menuChanges.disconnect()
}

/** Reports what is still open, since the steps are about to be used. @param {boolean} stop */
function catchUpWithPerson(stop) {
  if (!presence) return
  guarded(() => {
    decide(true)
    reviewEdit()
    tell({ statuses: shownStatuses() })
  })
  if (stop) stopListening()
}

/** Whether keys may go to a list or a calendar of the browser's own, and so never reach the page. */
const hasPickerFocus = () => focused()?.matches('select,input:is([type=color],[type^=date],[type=time],[type=month],[type=week],[list])') === true

/** @param {Element} frame */
const locateFrame = frame => locatorsOf(idOf(frame), false)
