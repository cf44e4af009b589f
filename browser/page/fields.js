// Prepares fields for real input, and sets the few that take none.

/** The field that an element stands for: itself, a label's control, or a wrapper's only one. @param {number} id */
function fieldFor(id) {
  const el = element(id)
  const label = el.closest('label')
  if (drawnEditors.has(el)) return el
  if (widgetRole(el) && !(widgetRole(el) === 'combobox' && !('value' in el) && el.querySelector('input'))) return el
  if (label?.control) return label.control
  const inner = descendantsOf(el).filter(field => FIELDS.has(widgetRole(field)) || TOGGLES.has(widgetRole(field)))
  const visible = inner.filter(faceOf)
  return /** @type {HTMLElement} */ (visible.length === 1 ? visible[0] : inner.length === 1 ? inner[0] : el)
}

/** What kind of input a field takes, and what it holds. @param {number} id */
function inspectField(id) {
  const el = fieldFor(id)
  const role = widgetRole(el)
  let kind = ''
  if (el instanceof HTMLSelectElement) kind = 'select'
  else if (TOGGLES.has(role) || el.ariaPressed !== null) kind = 'toggle'
  else if (el instanceof HTMLInputElement) kind = role === 'button' ? '' : /^(date|time|datetime-local|month|week|range|color|file|number)$/.test(el.type) ? el.type : 'text'
  else if (el instanceof HTMLTextAreaElement || el.isContentEditable) kind = 'text'
  else if (role === 'slider' || role === 'spinbutton') kind = 'stepper'
  else if (role === 'combobox' || el.ariaHasPopup === 'listbox' || explicitRole(el) === 'listbox') kind = 'popup'
  return {
    control: describe(el),
    kind,
    password: isPassword(el),
    readOnly: el.hasAttribute('readonly') || el.ariaReadOnly === 'true',
    multiple: el.hasAttribute('multiple'),
    checked: isChecked(el) === true,
    suggests: role === 'combobox' || role === 'searchbox' || el.ariaAutoComplete !== null,
    origin: self.origin,
  }
}

/** Focuses a field, with all of it selected or the caret where it was. @param {number} id @param {boolean} selectAll */
function focusField(id, selectAll) {
  const el = element(id)
  const had = encloses(el, focused())
  el.focus({ preventScroll: true })
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    if (selectAll) el.select()
    else if (!had && el.selectionStart !== null) el.setSelectionRange(el.value.length, el.value.length)
  } else if (el.isContentEditable && (selectAll || !had)) {
    getSelection()?.selectAllChildren(el)
    if (!selectAll) getSelection()?.collapseToEnd()
  }
  return encloses(el, focused())
}

function focusedControl() {
  const el = focused()
  return el && (el !== document.body || widgetRole(el)) ? { control: describe(el), isFrame: el.matches('iframe,frame') } : {}
}

/** Treats a field as a password from now on. @param {number} id */
function conceal(id) {
  const el = element(id)
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) passwordFields.add(el)
}

/** How a field's value compares with what was meant: 'same', 'formatted' or 'different'. @param {number} id @param {string} meant */
function compareValue(id, meant) {
  const el = element(id)
  const held = valueOf(el)
  /** @param {string} text */
  const bare = text => text.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase()
  const same = el.isContentEditable ? squeeze(held) === squeeze(meant) : held === meant.replace(/\r\n/g, '\n')
  const limit = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.maxLength : -1
  return {
    match: same ? 'same' : bare(held) === bare(meant) ? 'formatted' : 'different',
    held: isPassword(el) ? '' : shorten(held, 200),
    length: held.length,
    limit,
  }
}

/** @param {Element} el */
function announceChange(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }))
  el.dispatchEvent(new Event('change', { bubbles: true }))
}

/** Sets a date, a range or a colour, whose pickers are the browser's own and take no page input. @param {number} id @param {string} value */
function setValue(id, value) {
  const el = /** @type {HTMLInputElement} */ (element(id))
  el.focus({ preventScroll: true })
  el.value = value
  announceChange(el)
}

/** @param {number} id */
const stepperValue = id => Number(element(id).ariaValueNow)

/** @param {number} id @param {string[]} wanted Labels or values. */
function selectOptions(id, wanted) {
  const el = /** @type {HTMLSelectElement} */ (element(id))
  const options = [...el.options]
  if (wanted.length > 1 && !el.multiple) throw new Fault('invalid_argument', 'It takes one option. Give one value.')
  const chosen = wanted.map(value => {
    const option = options.find(o => squeeze(o.label) === squeeze(value)) ?? options.find(o => o.value === value)
      ?? options.find(o => squeeze(o.label).toLowerCase() === squeeze(value).toLowerCase())
    if (!option) throw missingOption(value, options.map(o => squeeze(o.label)))
    if (option.matches(':disabled')) throw new Fault('not_actionable', `The option ${JSON.stringify(value)} is disabled. Choose another.`)
    return option
  })
  el.focus({ preventScroll: true })
  for (const option of options) option.selected = chosen.includes(option)
  announceChange(el)
  return chosen.every(option => option.selected || !option.isConnected)
}

/** @param {string} value @param {string[]} labels */
function missingOption(value, labels) {
  const near = labels.filter(label => label.toLowerCase().includes(value.toLowerCase().slice(0, 3)))
  const listed = labels.length > 30 && near.length ? near : labels
  const choices = listed.slice(0, 30).join(' | ') + (labels.length > Math.min(listed.length, 30) ? ' | …' : '')
  return new Fault('not_found', `There is no option ${JSON.stringify(value)}. ${labels.length ? `Choose from: ${choices}` : 'No options are showing: click it, and read what appears.'}`)
}

/** The options that a custom list shows now. @param {Element} el */
function shownOptions(el) {
  const lists = [...referencedBy(el, 'aria-controls'), ...referencedBy(el, 'aria-owns'), el]
  /** @param {Element} list */
  const optionsIn = list => descendantsOf(list).filter(option => /^(option|menuitemradio|treeitem)$/.test(explicitRole(option)) && isVisible(option))
  const own = lists.flatMap(optionsIn)
  return own.length ? own : optionsIn(document.documentElement)
}

/** @param {number} id @param {string} value @param {boolean} required Whether its absence is an error. */
function findOption(id, value, required) {
  const options = shownOptions(element(id))
  const labels = options.map(option => nameOf(option, 'option'))
  const wanted = squeeze(value).toLowerCase()
  const option = options.find((o, i) => [labels[i], textWithin(o), o.getAttribute('data-value'), o.getAttribute('value')].some(text => text?.toLowerCase() === wanted))
  if (!option && required) throw missingOption(value, labels)
  return option ? describe(option) : null
}

/** What the browser's own validation holds against the form around an element. @param {number} id */
function formProblems(id) {
  const el = element(id)
  const form = 'form' in el && el.form instanceof HTMLFormElement ? el.form : null
  if (!form || form.noValidate || el.hasAttribute('formnovalidate') || /^(button|reset)$/.test(el.getAttribute('type') ?? '')) return []
  return [...form.querySelectorAll('input:user-invalid,select:user-invalid,textarea:user-invalid')].slice(0, 5).map(field => ({
    control: describe(field),
    message: /** @type {HTMLInputElement} */ (field).validationMessage,
  }))
}
