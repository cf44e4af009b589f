// Keeps keys to the field that they are meant for, and follows a code from box to box.

/**
 * @typedef {object} Typing
 * @property {HTMLElement} field
 * @property {HTMLElement[]} inputs Those that have had keys, the present one last.
 * @property {DOMRect} place Where the field was.
 * @property {boolean} replacing The field's text is to stay selected until something is entered.
 * @property {'text' | 'probe' | 'key' | 'submit' | 'tag'} mode The server's keyMode.
 * @property {boolean} [released] The last key was one that is meant to move the focus.
 * @property {boolean} [missed] A key was kept from another element.
 * @property {boolean} [entered] The page left the last key to the browser.
 * @property {Element} [awaited] The full box whose successor was last waited for.
 * @property {Element} [wrongButton] The form's default button, if it belongs to other fields.
 * @property {boolean} [diverted] Enter was kept from that button.
 * @property {number} begunAt
 * @property {number} usedAt
 */

const ADVANCE_TIMEOUT = 400
/** A guard that is never released must not swallow a person's keys. */
const GUARD_LIFE = 3000

/** @type {Typing | undefined} */
let typing
/** The boxes over which a field's last text was spread. @type {WeakMap<Element, HTMLElement[]>} */
const spreads = new WeakMap()

/** Focuses a field, with all of it selected or the caret where it was, and says whether it has the focus. @param {HTMLElement} field @param {boolean} selectAll */
function focusOn(field, selectAll) {
  const el = inputOf(field)
  const had = encloses(el, focused())
  el.focus({ preventScroll: true })
  if (drawnEditors.has(field)) {
    if (selectAll) editContextOf(field)?.updateSelection(0, drawnText(field).length)
  } else if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    if (selectAll) el.select()
    else if (!had && el.selectionStart !== null) el.setSelectionRange(el.value.length, el.value.length)
  } else if (el.isContentEditable && (selectAll || !had)) {
    getSelection()?.selectAllChildren(el)
    if (!selectAll) getSelection()?.collapseToEnd()
  }
  return encloses(el, focused())
}

/** Lets an editor hear of the focus, which many do in a timer. @param {number} id */
async function wakeEditor(id) {
  const el = element(id)
  focusOn(el, false)
  await letEditorFollow()
  // It may have put the caret where it last was.
  getSelection()?.selectAllChildren(el)
  getSelection()?.collapseToEnd()
  await letEditorFollow()
}

async function letEditorFollow() {
  await nextFrame()
  await after(20)
  await tasksDone()
}

/** @param {number} id @param {boolean} replacing @param {Typing['mode']} mode */
function guardKeys(id, replacing, mode) {
  const field = element(id)
  // A page that takes the focus away does so once, as a rule.
  if (!focusOn(field, replacing) && !focusOn(field, replacing)) return false
  typing = { field, inputs: [inputOf(field)], place: field.getBoundingClientRect(), replacing, mode, begunAt: performance.now(), usedAt: performance.now() }
  if (mode === 'submit') typing.wrongButton = wrongDefaultButton(field)
  if (mode === 'text' || mode === 'probe') spreads.set(field, typing.inputs)
  return true
}

/** @type {Typing | undefined} */
let lastTyping

function releaseKeys() {
  lastTyping = typing
  typing = undefined
}

/** Whether anything on the page has changed since the last typing began. */
const reactedToKeys = () => lastMutation > (lastTyping?.begunAt ?? 0)

/** The field that has taken the place, and the focus, of the one last typed in. */
function typedHeir() {
  const heir = focused()
  return heir && lastTyping && admits({ ...lastTyping, released: false }, heir) ? describe(heir) : null
}

/** Whether keys may go to an element. One that rightly follows the field becomes the present input. @param {Typing} guard @param {Element | null} target */
function admits(guard, target) {
  const input = guard.inputs[guard.inputs.length - 1]
  if (!(target instanceof HTMLElement)) return false
  if (encloses(input, target) || (target.isContentEditable && encloses(target, input))) return true
  const box = target.getBoundingClientRect()
  const replaces = !input.checkVisibility() && !isWholePage(target) && overlaps(box, guard.place)
  const advances = !guard.replacing && target === nextBox(input)
  if (!replaces && !advances && !guard.released) return false
  if (replaces) guard.inputs.pop()
  guard.inputs.push(target)
  if (advances && target instanceof HTMLInputElement) target.select()
  return true
}

/** The box after one of those that share a code, a date or a card's number. @param {Element} input */
function nextBox(input) {
  /** @param {Element | undefined} el @returns {el is HTMLInputElement} */
  const isBox = el => el instanceof HTMLInputElement && (el.maxLength > 0 ? el.maxLength <= 6 : el.offsetWidth < 70)
  if (!isBox(input)) return undefined
  for (const group of [...upFrom(parentOf(input))].slice(0, 4)) {
    const fields = descendantsOf(group).filter(el => FIELDS.has(widgetRole(el)) && el.checkVisibility())
    const next = fields[fields.indexOf(input) + 1]
    if (!next) continue
    // A narrow neighbour may be a field of its own, such as a price or a month, whose value is not ours to replace.
    const isCode = fields.length >= 4 && fields.every(el => isBox(el) && el.value.length <= 1)
    const isFree = isBox(next) && (isCode || (input.maxLength > 0 && (!next.value || (spreads.get(typing?.field ?? input)?.includes(next) ?? false))))
    return isFree && Math.abs(next.getBoundingClientRect().top - input.getBoundingClientRect().top) < 10 ? next : undefined
  }
}

/** Gives a full box time to pass the focus on. Boxes of one character that don't are moved through by hand. @param {Typing} guard */
async function awaitAdvance(guard) {
  const input = guard.inputs[guard.inputs.length - 1], next = input !== guard.awaited && nextBox(input)
  if (!next || !(input instanceof HTMLInputElement) || input.value.length < (input.maxLength > 0 ? input.maxLength : 1)) return
  guard.awaited = input
  if (focused() === input) await Promise.race([new Promise(resolve => input.addEventListener('blur', resolve, { once: true })), after(ADVANCE_TIMEOUT)])
  await tasksDone()
  if (focused() === input && input.maxLength === 1 && next.maxLength === 1) next.focus()
}

/** Says what became of the last key, and readies the focus for the next. @param {boolean} more Whether another follows. */
async function afterKey(more) {
  const guard = typing
  if (!guard) return { lost: true }
  const { missed, entered, diverted } = guard
  guard.missed = guard.entered = false
  if (!missed && guard.mode !== 'probe') guard.replacing = false
  if (more && guard.released) await nextFrame()
  else if (more && !missed && guard.mode === 'text') await awaitAdvance(guard)
  guard.usedAt = performance.now()
  const strayed = (more || missed) && !(document.hasFocus() && admits(guard, focused()))
  const input = guard.inputs[guard.inputs.length - 1]
  return { missed, entered, diverted, lost: strayed && !focusOn(editorBoxes.get(input) ?? input, guard.replacing) }
}

/** Offers a text as a paste, from an object of ours, and says whether the page took it. @param {string} text */
function pasteText(text) {
  const clipboardData = new DataTransfer()
  clipboardData.setData('text/plain', text)
  const input = typing?.inputs[0]
  if (!input?.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }))) return input !== undefined
  // Some editors pass the focus to an unseen box, let the browser paste there, and read that.
  const bin = focused()
  return bin !== input && bin instanceof HTMLElement && bin.isContentEditable && (!isVisible(bin) || !hasArea(bin)) && document.execCommand('insertText', false, text)
}

for (const type of ['keydown', 'keypress', 'beforeinput', 'keyup', 'click', 'submit']) {
  addEventListener(type, event => {
    const guard = typing
    if (!guard || !event.isTrusted || performance.now() - guard.usedAt > GUARD_LIFE) return
    if (type === 'click' || type === 'submit') {
      if (guard.mode !== 'tag' && event.composedPath()[0] !== guard.wrongButton) return
      guard.diverted = true
    } else if (!admits(guard, focused())) {
      if (guard.released) return
      guard.missed ||= type !== 'keyup'
    } else {
      if (event instanceof KeyboardEvent && type === 'keydown' && !/^(Shift|Control|Alt|Meta)$/.test(event.key)) guard.released = guard.mode === 'key' || event.key === 'Enter'
      guard.entered ||= type === 'beforeinput'
      if (type !== 'beforeinput' || guard.mode !== 'probe') return
    }
    event.preventDefault()
    event.stopImmediatePropagation()
  }, true)
}
