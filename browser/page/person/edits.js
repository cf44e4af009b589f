// A person's typing and choosing in a field, as one step with the value that the field ends up with.

/**
 * @typedef {object} Edit
 * @property {string} id
 * @property {HTMLElement} field
 * @property {HTMLElement[]} boxes Those that share a code, or just the field.
 * @property {ReturnType<typeof inspectField>} about
 * @property {object} element
 * @property {number} at
 * @property {string} before
 * @property {string} value As it was last reported.
 * @property {boolean} secret
 * @property {boolean} replaces All of the text was selected when it began.
 * @property {boolean} [reported]
 * @property {boolean} [deleting] The last input may have emptied the field.
 * @property {boolean} [byKeys] The page answers with suggestions, for which it may need each key.
 */

const MAX_EDITED = 100_000

/** @type {Edit | undefined} */
let edit
/** The fields that can still be corrected, as nothing but typing has happened since. @type {Map<Element, Edit>} */
const edits = new Map()
/** The step that selected the text that is selected now. @type {string | undefined} */
let selectionStep

/** The field that an element is, or is a part of. @param {Element | null} el @returns {HTMLElement | undefined} */
function fieldOf(el) {
  if (!el) return undefined
  if (el instanceof HTMLInputElement) return el.matches('[type=checkbox],[type=radio]') || widgetRole(el) === 'button' ? undefined : el
  findEditors(/** @type {ParentNode} */ (el.getRootNode()))
  const isEditable = el instanceof HTMLElement && el.isContentEditable
  /** @param {Element} outer */
  const isField = outer => drawnEditors.has(outer) || outer.matches('textarea,select') || (isEditable && (outer.hasAttribute('contenteditable') || outer === document.body))
  return /** @type {HTMLElement | undefined} */ (editorBoxes.get(el) ?? [...upFrom(el)].find(isField))
}

/** Whether a field's value is chosen, in a way that is up to the browser. @param {Element} field */
const isPicker = field => field.matches('select,input:is([type=range],[type=color],[type=file],[type^=date],[type=time],[type=month],[type=week])')

/** @param {HTMLElement} field */
const takesTyping = field => !isPicker(field) && !inputOf(field).hasAttribute('readonly')

/** The boxes of one character that a field is among. @param {HTMLElement} field @returns {HTMLElement[]} */
function codeBoxes(field) {
  /** @param {Element} el */
  const isBox = el => el instanceof HTMLInputElement && (el.maxLength === 1 || (el.type !== 'number' && el.offsetWidth < 70 && el.value.length <= 1 && el.offsetWidth < 1.5 * el.offsetHeight))
  for (const group of isBox(field) ? [...upFrom(parentOf(field))].slice(0, 4) : []) {
    const boxes = descendantsOf(group).filter(el => isBox(el) && FIELDS.has(widgetRole(el)) && el.checkVisibility() && Math.abs(el.getBoundingClientRect().top - field.getBoundingClientRect().top) < 10)
    if (boxes.length >= 4) return /** @type {HTMLElement[]} */ (boxes)
  }
  return [field]
}

/** A card's number, by its check digit, in a field that doesn't say what it is for. @param {string} text */
function isCardNumber(text) {
  const digits = text.replace(/[ -]/g, '')
  return /^[2-6]\d{13,18}$/.test(digits) && [...digits].reverse().reduce((sum, digit, i) => sum + (i % 2 ? [0, 2, 4, 6, 8, 1, 3, 5, 7, 9][+digit] : +digit), 0) % 10 === 0
}

/** @param {HTMLElement[]} boxes */
const enteredIn = boxes => (boxes.length > 1 ? boxes.map(valueOf).join('') : fieldState(idOf(boxes[0]), false).value)

/** Begins or resumes the edit of a field, before the page changes it. @param {HTMLElement} touched @param {boolean} [deleting] */
function touchField(touched, deleting) {
  if (!edit?.boxes.includes(touched)) {
    endEdit()
    const boxes = codeBoxes(touched), [field] = boxes
    // Elsewhere, the first value may have brought up the field that came next.
    for (const other of edits.keys()) if (other !== field && !(field.closest('form') && other.closest('form') === field.closest('form'))) edits.delete(other)
    edit = edits.get(field) ?? newEdit(field, boxes)
  }
  edit.deleting = deleting
  for (const delay of [0, 100]) later(delay, readEdit)
  return edit
}

/** @param {HTMLElement} field @param {HTMLElement[]} boxes @returns {Edit} */
function newEdit(field, boxes) {
  const about = inspectField(idOf(field)), before = enteredIn(boxes)
  if (boxes.length > 1) for (const box of boxes) credentialFields.add(/** @type {HTMLInputElement} */ (box))
  const secret = boxes.length > 1 || about.credential || (about.editor === 'rich' && namesCredential(about.control.name ?? ''))
  const replaces = squeeze(String(getSelection())) === squeeze(before)
  return { id: newStepId(), field, boxes, about, element: located(field), at: performance.now(), before, value: before, secret, replaces }
}

/** Reports the field's value, if it has changed. @param {boolean} [entered] The person has just changed it, and the page has had no say yet. */
function readEdit(entered) {
  if (!edit?.field.isConnected) return
  const value = enteredIn(edit.boxes)
  if (value === edit.value) return
  if (value === '' && !entered && !edit.deleting) {
    // The page has taken the text, as a tag or a code.
    edits.delete(edit.field)
    edit = undefined
    return
  }
  edit.value = value
  reportEdit(edit)
}

/** @param {Edit} made */
function reportEdit(made) {
  made.secret ||= holdsCredential(made.field) || isCardNumber(made.value)
  made.reported = true
  const secret = made.secret ? (made.boxes.length > 1 ? 'code' : made.about.control.name || 'password') : undefined
  const drops = takePreparation(made.field)
  edits.set(made.field, made)
  selectionStep = undefined
  tell({ drops, step: { id: made.id, element: made.element, enters: true, secret, ...editCall(made) } })
}

/** @param {Edit} made @returns {Partial<PersonStep>} */
function editCall({ field, about, before, value, replaces, byKeys }) {
  if (field instanceof HTMLSelectElement) return { operation: 'browser_select_option', arguments: { values: [...field.selectedOptions].map(option => squeeze(option.label) || option.value) } }
  if (about.kind === 'file') return { obstacle: 'the person chose a file, whose path a page is not told. Attach it with browser_upload' }
  if (about.editor === 'terminal') return { obstacle: 'the person typed in a terminal, where a password looks like any other text' }
  if (value.length > MAX_EDITED) return { obstacle: 'the text is too large to keep' }
  if (about.editor && about.editor !== 'textarea' && isPartlyDrawn(field)) return { obstacle: 'the editor shows only a part of its text' }
  // A fill would take the formatting away.
  if (about.editor === 'rich' && !replaces && formatsIn(field).length) {
    return value.startsWith(before) ? { operation: 'browser_type', arguments: { text: value.slice(before.length) } } : { obstacle: 'the person edited the middle of a formatted text' }
  }
  return byKeys && value ? { operation: 'browser_type', arguments: { text: value } } : { operation: 'browser_fill', arguments: { value } }
}

/** Reads the field, and looks whether the page has answered with suggestions. */
function reviewEdit() {
  readEdit()
  if (!edit?.reported || edit.byKeys || edit.secret || edit.before || edit.about.kind !== 'text' || edit.about.editor || !edit.field.isConnected) return
  edit.byKeys = edit.about.suggests || edit.about.filters || (lastMutation > edit.at && shownOptions(edit.field, true).length > 0)
  if (edit.byKeys) reportEdit(edit)
}

function endEdit() {
  reviewEdit()
  edit = undefined
}

/** A text that comes without keys: pasted, composed or dictated. @param {InputEvent} event */
function onBeforeInput(event) {
  const field = fieldOf(focused())
  if (!keyed || performance.now() - keyed.at > 50) beginInput()
  else tell({ heard: true, goesOn: true })
  if (!field) reportStrayText()
  else if (!/^format/.test(event.inputType) && !(event.inputType === 'insertLineBreak' && field instanceof HTMLInputElement)) touchField(field, /^(delete|history)/.test(event.inputType))
}

/** @param {Event} event */
function onInput(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]), field = fieldOf(shadowOf(target) ? focused() : target)
  if (!field) return
  if (edit?.boxes.includes(field) && !isPicker(field)) return readEdit(true)
  // A page can cause a trusted InputEvent, by execCommand. A plain one comes from a picker, or from the browser's autofill.
  if (event instanceof InputEvent) return
  tell({ heard: true })
  reportPicked(field)
}

/** @param {HTMLElement} field */
function reportPicked(field) {
  const made = touchField(field)
  made.value = enteredIn(made.boxes)
  made.before ||= ' ' // What it held is past knowing, so the step replaces it.
  reportEdit(made)
}

/** A selection in a rich text, for a button or a shortcut to format. @param {HTMLElement} field */
function noteSelection(field) {
  if (editorKind(field) !== 'rich' || !field.isConnected) return
  const text = String(getSelection() ?? '').trim()
  if (selectionStep && preparation?.ids.at(-1) === selectionStep) tell({ drops: [preparation.ids.pop()] })
  if (!text) return
  endEdit()
  const call = squeeze(text) === squeeze(valueOf(field)) ? { operation: 'browser_press_key', arguments: { key: 'ControlOrMeta+a' } } : { operation: 'browser_select_text', arguments: { text }, moves: true }
  reportPreparation(field, { id: (selectionStep = newStepId()), element: located(field), ...call })
}
