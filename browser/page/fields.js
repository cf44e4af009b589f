// Prepares fields for real input, and sets the few that take none.

/** The field that an element stands for: itself, a label's control, or a wrapper's only one. @param {number} id */
function fieldFor(id) {
  const el = element(id)
  const label = el.closest('label')
  findEditors(/** @type {ParentNode} */ (el.getRootNode()))
  const editor = editorBoxes.get(el) ?? (widgetRole(el) ? undefined : [...upFrom(el)].find(outer => drawnEditors.has(outer)))
  if (editor) return /** @type {HTMLElement} */ (editor)
  if (widgetRole(el) && !(widgetRole(el) === 'combobox' && !('value' in el) && el.querySelector('input'))) return el
  if (label?.control) return label.control
  const inner = descendantsOf(el).filter(field => drawnEditors.has(field) || (!editorBoxes.has(field) && (FIELDS.has(widgetRole(field)) || TOGGLES.has(widgetRole(field)))))
  const visible = inner.filter(faceOf)
  return /** @type {HTMLElement} */ (visible.length === 1 ? visible[0] : inner.length === 1 ? inner[0] : el)
}

/** What kind of input a field takes, and what it holds. @param {number} id */
function inspectField(id) {
  const el = fieldFor(id)
  const role = widgetRole(el)
  let kind = ''
  if (el instanceof HTMLSelectElement) kind = 'select'
  else if (TOGGLES.has(role) || el.ariaPressed !== null || el.ariaChecked !== null) kind = 'toggle'
  else if (role === 'combobox' && el.hasAttribute('readonly')) kind = 'popup'
  else if (el instanceof HTMLInputElement) kind = role === 'button' ? '' : /^(date|time|datetime-local|month|week|range|color|file|number)$/.test(el.type) ? el.type : 'text'
  else if (el instanceof HTMLTextAreaElement || el.isContentEditable || drawnEditors.has(el)) kind = 'text'
  else if (role === 'slider' || role === 'spinbutton') kind = 'stepper'
  else if (role === 'combobox' || el.ariaHasPopup === 'listbox' || explicitRole(el) === 'listbox') kind = 'popup'
  const classes = [...upFrom(el)].slice(0, 3).map(outer => outer.getAttribute('class')).join(' ')
  const offers = role === 'combobox' || (el.ariaAutoComplete ?? 'none') !== 'none' || /autocomplete|typeahead|combobox/i.test(classes)
  const multiple = el.hasAttribute('multiple') || [el, ...referencedBy(el, 'aria-controls')].some(list => list.ariaMultiSelectable === 'true')
  return {
    control: describe(el),
    kind,
    editor: kind === 'text' ? editorKind(el) : '',
    hasFocus: encloses(inputOf(el), focused()),
    password: isPassword(el),
    credential: holdsCredential(el),
    readOnly: inputOf(el).hasAttribute('readonly') || el.ariaReadOnly === 'true',
    multiple,
    checked: isChecked(el) === true,
    suggests: offers || role === 'searchbox',
    filters: isSearchField(el),
    // Choosing a search box's suggestion leads away.
    picks: offers && el instanceof HTMLElement && 'value' in el && !drawnEditors.has(el) && !el.closest('[role=search],search') && !/^(q|query|search)$/.test(el.getAttribute('name') ?? ''),
    takesTags: /(\b|_)(tag|token|chip)/i.test(classes) || (offers && (multiple || /(\b|_)multi\b/.test(classes))),
    key: el.getAttribute('name') ?? '',
    origin: self.origin,
  }
}

/** What sort of editor a text field is. A one-line input is none. @param {HTMLElement} el */
function editorKind(el) {
  if (el instanceof HTMLInputElement) return ''
  if (el instanceof HTMLTextAreaElement) return 'textarea'
  if (el.closest('.xterm,.terminal')) return 'terminal'
  return drawnEditors.has(el) ? 'drawn' : holdsCode(el) ? 'code' : 'rich'
}

function focusedControl() {
  const input = focused()
  if (input) findEditors(/** @type {ParentNode} */ (input.getRootNode()))
  const el = input && (editorBoxes.get(input) ?? input)
  return el && (el !== document.body || widgetRole(el)) ? { control: describe(el), isFrame: el.matches('iframe,frame') } : {}
}

/** The box in which a widget shows what was chosen: the largest close around a field that holds no other. @param {Element} el */
function widgetOf(el) {
  /** @param {Element} outer */
  const isShared = outer => isWholePage(outer) || outer.localName === 'form' || descendantsOf(outer).some(other => FIELDS.has(widgetRole(other)) && !encloses(other, el) && !encloses(el, other) && isVisible(other))
  const around = [...upFrom(el)].slice(0, 5), shared = around.slice(1).findIndex(isShared)
  return around[shared < 0 ? around.length - 1 : shared]
}

/** What a field holds. @param {number} id @param {boolean} withWidget Also what is shown around it. */
function fieldState(id, withWidget) {
  const el = element(id), spread = (spreads.get(el) ?? []).filter(box => box instanceof HTMLInputElement)
  const input = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el : undefined
  // A suggestion that completes the text is selected, and no part of it yet.
  const completes = /inline|both/.test(el.ariaAutoComplete ?? '') && input?.selectionStart && input.selectionEnd === input.value.length
  const widget = !withWidget ? el : el.isContentEditable ? (parentOf(el) ?? el) : widgetOf(el)
  return {
    value: spread.length > 1 ? spread.map(valueOf).join('') : completes ? input.value.slice(0, input.selectionStart ?? 0) : valueOf(el),
    checked: isChecked(el) === true,
    limit: input && spread.length < 2 && !nextBox(el) ? input.maxLength : -1,
    partial: (drawnEditors.has(el) || el.isContentEditable) && isPartlyDrawn(el),
    around: withWidget ? textWithin(widget, { without: descendantsOf(widget).find(list => /^(listbox|menu)$/.test(explicitRole(list)) && floatingAround(list, el)) }) : '',
    unset: withWidget && [...widget.querySelectorAll('input[type=hidden]')].some(hidden => valueOf(hidden) === ''),
    movedOn: el.isContentEditable && focused() !== el && focused()?.hasAttribute('contenteditable') === true,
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

/** The unseen file input that lies over a button, to take its clicks. @param {number} id */
function fileInputOver(id) {
  const el = element(id), box = el.getBoundingClientRect()
  const input = [...(parentOf(el)?.querySelectorAll('input[type=file]') ?? [])].find(other => other !== el && getComputedStyle(other).opacity === '0' && overlaps(other.getBoundingClientRect(), box))
  return input ? describe(input) : null
}

/** The one visible field that a form would send under a name. @param {string} name */
function fieldNamed(name) {
  const found = [...document.getElementsByName(name)].filter(el => FIELDS.has(widgetRole(el)) && faceOf(el))
  return found.length === 1 ? describe(found[0]) : null
}

/** Whether the page has answered the last typing by showing its text. @param {string} text */
const pageShows = text => reactedToKeys() && document.body.innerText.includes(text)

/** Leaves a form's input, and says whether it did. An editor in a cell, or a search, closes when it is left. @param {number} id */
function leaveIfSent(id) {
  const el = element(id), leaves = el === focused() && el instanceof HTMLInputElement && /^(text|number|email|url|tel)$/.test(el.type) && submitButtonsOf(formOf(el)).length > 0 && !isSearchField(el)
  if (leaves) el.blur()
  return leaves
}

const holdsFiles = () => descendantsOf(document.documentElement).some(el => el instanceof HTMLInputElement && Boolean(el.files?.length))
