// Which button sends the fields that were filled. One form often holds several groups of fields, each with its own.

const COMMITS = /\b(save|submit|update|create|send|apply|ok|done|confirm|continue|next|add|search|go|(log|sign) ?(in|up)|register|publish|post|commit|order|pay|book|finish)\b/i
const DECLINES = /^(cancel|close|reset|clear|discard|back|go back|previous|preview|delete|remove|show|hide|forgot|don.t)\b/i

/** @param {Element} el @returns {Element | undefined} */
const formOf = el => ('form' in el && el.form instanceof HTMLFormElement ? el.form : [...upFrom(el)].find(outer => roleOf(outer) === 'form'))

/** @param {Element} el */
const isSubmitButton = el => (el instanceof HTMLButtonElement || el instanceof HTMLInputElement) && /^(submit|image)$/.test(el.type) && el.form !== null

/** @param {Element} button */
const looksPrimary = button => /primary|(^|\s)default(\s|$)/i.test(`${button.getAttribute('class')} ${button.getAttribute('variant')}`)

/** @param {Element} button */
const soundsFinal = button => COMMITS.test(nameOf(button, 'button'))

/** Whether a button could be one that sends anything. @param {Element} button */
function maySend(button) {
  const isTool = button.closest('[role=toolbar]') ?? (button.getAttribute('tabindex') === '-1' && !textWithin(button))
  if ((isTool && !isSubmitButton(button)) || button.matches('[type=reset],[aria-pressed],[aria-haspopup=menu],[aria-haspopup=true],summary') || DECLINES.test(nameOf(button, 'button'))) return false
  return isSubmitButton(button) || looksPrimary(button) || soundsFinal(button)
}

/** The visible fields and buttons that go with a field, in order: its form's, or those close around it. @param {Element} field */
function controlsWith(field) {
  const form = formOf(field), around = [...upFrom(field)]
  const dialog = around.find(outer => /dialog$/.test(roleOf(outer)))
  // A dialog often keeps its buttons outside its form.
  const scope = dialog && form && encloses(dialog, form) ? dialog : (form ?? dialog ?? around.slice(0, 7).at(-1) ?? field)
  return descendantsOf(document.documentElement).filter(el => {
    const role = drawnEditors.has(el) ? 'editable' : widgetRole(el)
    if (role !== 'button' && !FIELDS.has(role)) return false
    const own = formOf(el)
    return (own ? own === form : encloses(scope, el)) && faceOf(el) !== undefined
  })
}

/** The buttons that may send some fields: one if that is clear, and none if only Enter can. @param {Element[]} filled */
function buttonsFor(filled) {
  const last = filled[filled.length - 1], controls = controlsWith(last)
  const fields = controls.filter(el => widgetRole(el) !== 'button')
  const ours = filled.filter(el => formOf(el) === formOf(last))
  const holders = new Set(fields.flatMap(field => [...upFrom(field)]))
  /** A button's group is the nearest box that holds a field. @param {Element} button */
  const groupOf = button => [...upFrom(button)].find(outer => holders.has(outer)) ?? button
  /** @param {Element} button */
  const follows = button => ours.every(field => (field.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_PRECEDING) === 0 || field.getRootNode() !== button.getRootNode())
  /** The field that comes before a button. @param {Element} button */
  const fieldBefore = button => controls.slice(0, controls.indexOf(button)).findLast(el => fields.includes(el))
  // A button above ours, after a field of its own, is that field's.
  const buttons = controls.filter(el => !fields.includes(el) && maySend(el) && (follows(el) || !fieldBefore(el) || (isSubmitButton(el) && ours.some(field => field === fieldBefore(el)))))

  const covering = buttons.filter(button => ours.every(field => encloses(groupOf(button), field)))
  const nearest = covering.map(groupOf).find((group, _, groups) => groups.every(other => encloses(other, group)))
  let found = nearest ? covering.filter(button => groupOf(button) === nearest) : buttons.filter(isSubmitButton)
  // A helper beside a lone field, such as "Add" or "Apply", is no rival of a submit button with no fields of its own.
  if (!found.some(isSubmitButton) && !found.some(looksPrimary) && ours.length > 1) found = [...found, ...covering.filter(button => isSubmitButton(button) && follows(button))]
  /** @param {(button: Element) => boolean} test */
  const prefer = test => void (found = found.some(test) ? found.filter(test) : found)
  prefer(follows)
  if (found.filter(isSubmitButton).length > 1 || !found.some(isSubmitButton)) prefer(button => fieldBefore(button) === fieldBefore(found[0]))
  prefer(isSubmitButton)
  prefer(looksPrimary)
  // The same button often stands at both ends of a form.
  return found.filter((button, index) => found.findIndex(other => nameOf(other, 'button') === nameOf(button, 'button')) === index)
}

/** @param {number[]} filled Ids of fields. */
function submitButtons(filled) {
  const present = filled.flatMap(id => elements.get(id)?.deref() ?? []).filter(el => el.isConnected)
  return present.length ? buttonsFor(present).map(describe) : []
}

/** Every button that goes with a field. @param {number} id */
const buttonsWith = id => controlsWith(element(id)).filter(el => widgetRole(el) === 'button').slice(0, 10).map(describe)

/** The button that the browser presses for Enter in a field, if that is not the field's own. @param {Element} field */
function wrongDefaultButton(field) {
  const form = field instanceof HTMLInputElement && widgetRole(field) !== 'button' ? field.form : null
  const root = /** @type {ParentNode} */ (field.getRootNode())
  const submits = form ? [...root.querySelectorAll('button,input')].filter(el => isSubmitButton(el) && formOf(el) === form) : []
  // One that can't be seen was put there to say what Enter does.
  if (!submits.length || !isVisible(submits[0])) return undefined
  const own = buttonsFor([field])
  const isOwn = own.some(button => nameOf(button, 'button') === nameOf(submits[0], 'button'))
  return isOwn || (submits.length === 1 && field.compareDocumentPosition(submits[0]) & Node.DOCUMENT_POSITION_FOLLOWING) ? undefined : submits[0]
}

/** Whether the last key left a field, and the whole page, as they were. @param {number} id */
const keyWasIgnored = id => lastTyping !== undefined && lastStir < lastTyping.begunAt && encloses(element(id), focused()) && !journal?.events.has('submit') && !journal?.invalid.size
