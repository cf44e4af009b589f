// Which button sends the fields that were filled. One form often holds several groups of fields, each with its own.
// Structure chooses. Words and looks only rule a button out, or confirm the one that Enter would press.

const COMMITS = /^add$|\b(save|submit|update|create|send|apply|ok|done|confirm|continue|next|search|go|(log|sign) ?(in|up)|register|publish|post|commit|order|pay|book|finish)\b(?! (with|using)\b)/i
const DECLINES = /^(cancel|discard|forgot|don.t)\b|^\W*(close|reset|clear|back|go back|prev|previous|preview|show|hide)( (all|form|password|changes))?\W*$(?<!reset password)/i
const LANDMARKS = 'header,nav,aside,main,section,article,search,[role=banner],[role=navigation],[role=search],[role=main],[role=region]'
/** Outside a form, a button with more text than this between it and the fields is something else's. */
const MAX_GAP = 200

/** @param {Element} el @returns {Element | undefined} */
const formOf = el => ('form' in el && el.form instanceof HTMLFormElement ? el.form : [...upFrom(el)].find(outer => roleOf(outer) === 'form'))

/** @param {Element} el */
const dialogOf = el => [...upFrom(el)].find(outer => /dialog$/.test(roleOf(outer)))

/** @param {Element} el */
const isSubmitButton = el => (el instanceof HTMLButtonElement || el instanceof HTMLInputElement) && /^(submit|image)$/.test(el.type) && el.form !== null

/** @param {Element} button */
const looksPrimary = button => /primary|(^|\s)default(\s|$)/i.test(`${button.getAttribute('class')} ${button.getAttribute('variant')}`)

/** @param {Element} button */
const soundsFinal = button => COMMITS.test(nameOf(button, 'button'))

/** Whether a field's text narrows a list, or looks something up. @param {Element} field */
const isSearchField = field => widgetRole(field) === 'searchbox' || field.closest('[role=search],search') !== null || /\b(search|filter)/i.test(nameOf(field, 'textbox'))

/** @param {Element} a @param {Element} b */
const comesBefore = (a, b) => a.getRootNode() === b.getRootNode() && (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0

/** A form's submit buttons. Enter presses the first. @param {Element | undefined} form */
function submitButtonsOf(form) {
  const root = /** @type {ParentNode | undefined} */ (form?.getRootNode())
  return [...(root?.querySelectorAll('button,input') ?? [])].filter(el => isSubmitButton(el) && formOf(el) === form)
}

/** Whether a button could be one that sends anything. @param {Element} button */
function maySend(button) {
  if (button.matches('[type=reset],[aria-pressed],[aria-haspopup=menu],[aria-haspopup=true],summary') || DECLINES.test(nameOf(button, 'button'))) return false
  if (isSubmitButton(button)) return true
  const isTool = button.closest('[role=toolbar]') ?? (button.getAttribute('tabindex') === '-1' && !textWithin(button))
  return !isTool && (looksPrimary(button) || soundsFinal(button))
}

/** The visible fields and buttons that go with a field, in order: its form's or its dialog's, or else those of its part of the page. @param {Element} field */
function controlsWith(field) {
  const form = formOf(field), dialog = dialogOf(field), around = [...upFrom(field)]
  /** @param {Element} el */
  const landmarkOf = el => [...upFrom(el)].find(outer => outer.matches(LANDMARKS))
  // A dialog often keeps its buttons outside its form.
  const scope = dialog && !submitButtonsOf(form).length ? dialog : (form ?? around.slice(0, 7).at(-1) ?? field), landmark = landmarkOf(field)
  return descendantsOf(document.documentElement).filter(el => {
    const role = drawnEditors.has(el) ? 'editable' : widgetRole(el)
    if (role !== 'button' && !FIELDS.has(role)) return false
    const own = formOf(el)
    return (own ? own === form : encloses(scope, el) && (form ?? dialog ?? landmarkOf(el) === landmark)) && faceOf(el) !== undefined
  })
}

/** How much text lies between two elements. @param {Element} first @param {Element} second */
function gapBetween(first, second) {
  if (!comesBefore(first, second)) return first.getRootNode() === second.getRootNode() ? Infinity : 0
  const range = new Range()
  range.setStartAfter(first)
  range.setEndBefore(second)
  return squeeze(String(range)).length
}

/** The buttons that may send some fields: one if that is clear, and none if only Enter can. @param {Element[]} filled */
function buttonsFor(filled) {
  const last = filled[filled.length - 1], isLoose = !formOf(last) && !dialogOf(last)
  if (isLoose && filled.every(isSearchField)) return []
  const ours = filled.filter(el => formOf(el) === formOf(last)), holders = new Set()
  /** Each button that may send, and the field that comes before it. @type {Map<Element, Element | undefined>} */
  const fieldBefore = new Map()
  let latest
  for (const el of controlsWith(last)) {
    if (widgetRole(el) !== 'button') for (const outer of upFrom((latest = el))) holders.add(outer)
    else if (maySend(el) && (!isLoose || (latest && gapBetween(latest, el) <= MAX_GAP))) fieldBefore.set(el, latest)
  }
  /** A button's group is the nearest box that holds a field. @param {Element} button */
  const groupOf = button => [...upFrom(button)].find(outer => holders.has(outer)) ?? button
  /** @param {Element} button */
  const follows = button => !ours.some(field => comesBefore(button, field))
  // A button above ours, after a field of its own, is that field's.
  const buttons = [...fieldBefore].filter(([el, before]) => follows(el) || !before || (isSubmitButton(el) && ours.includes(before))).map(([el]) => el)

  const covering = buttons.filter(button => ours.every(field => encloses(groupOf(button), field))), groups = new Set(covering.map(groupOf))
  const nearest = [...upFrom(last)].find(outer => groups.has(outer))
  let found = nearest ? covering.filter(button => groupOf(button) === nearest) : buttons.filter(isSubmitButton)
  // A helper beside a lone field, such as "Apply", is no rival of a submit button with no fields of its own.
  if (!found.some(isSubmitButton) && !found.some(looksPrimary) && ours.length > 1) found = [...found, ...covering.filter(button => isSubmitButton(button) && follows(button))]
  if (found.some(follows)) found = found.filter(follows)
  if (found.some(isSubmitButton)) found = found.filter(button => isSubmitButton(button) || looksPrimary(button))
  // The same button often stands at both ends of a form.
  found = [...Map.groupBy(found, button => nameOf(button, 'button')).values()].map(([button]) => button)
  return clearChoice(found, fieldBefore) ?? found
}

/** The one among rivals that the page itself singles out, if any. @param {Element[]} rivals @param {Map<Element, Element | undefined>} fieldBefore */
function clearChoice(rivals, fieldBefore) {
  const [first, ...others] = rivals, primary = rivals.filter(looksPrimary)
  if (!others.length) return undefined
  if (!isSubmitButton(first)) return primary.length === 1 && !others.some(isSubmitButton) ? primary : undefined
  const sideBySide = others.every(other => fieldBefore.get(other) === fieldBefore.get(first))
  const isMain = primary.length ? primary.length === 1 && primary[0] === first : soundsFinal(first) && !others.some(soundsFinal)
  return sideBySide && isMain ? [first] : undefined
}

/** @param {number[]} filled Ids of fields. */
function submitButtons(filled) {
  const present = filled.flatMap(id => elements.get(id)?.deref() ?? []).filter(el => el.isConnected)
  return present.length ? buttonsFor(present).slice(0, 10).map(describe) : []
}

/** Every button that goes with a field. @param {number} id */
const buttonsWith = id => controlsWith(element(id)).filter(el => widgetRole(el) === 'button').slice(0, 10).map(describe)

/** The button that the browser presses for Enter in a field, unless that is clearly the field's own. @param {Element} field */
function wrongDefaultButton(field) {
  const [first, ...others] = submitButtonsOf(field instanceof HTMLInputElement && widgetRole(field) !== 'button' ? (field.form ?? undefined) : undefined)
  // One that can't be seen was put there to say what Enter does.
  if (!first || !isVisible(first) || (!others.length && comesBefore(field, first))) return undefined
  const own = buttonsFor([field])
  return (own.length === 1 || isSearchField(field)) && own.some(button => nameOf(button, 'button') === nameOf(first, 'button')) ? undefined : first
}

/** Whether Enter, left to the browser, sends nothing from a field whose form or dialog has a button to do so. @param {number} id */
function needsButton(id) {
  const field = element(id), form = formOf(field)
  if (field instanceof HTMLTextAreaElement) return (form ?? dialogOf(field)) !== undefined && buttonsFor([field]).length > 0
  return form !== undefined && dialogOf(field) !== undefined && !submitButtonsOf(form).length && !isSearchField(field) && buttonsFor([field]).length > 0
}
