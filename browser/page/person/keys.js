// A person's keys. Most only edit a field, move the caret or the focus, or scroll, and are no step of their own.

const CARET_KEY = /^(Arrow\w+|Home|End|Page(Up|Down))$/
/** More different characters than this, outside any field, are a text and no shortcuts. */
const MAX_SHORTCUT_KEYS = 2

/** The last key, and whether the browser may answer it with a click. @type {{at: number, clicks: boolean} | undefined} */
let keyed
/** The characters that have been typed in a row, outside any field. @type {{steps: PersonStep[], told: number, refused?: boolean} | undefined} */
let strayKeys

/** @param {MouseEvent | KeyboardEvent} event */
const modifiersOf = event => ['Alt', 'Control', 'Meta', 'Shift'].filter(name => event.getModifierState(name))

/** AltGr arrives as Control and Alt. @param {KeyboardEvent} event */
const typesText = event => event.isComposing || (([...event.key].length <= 1 || /^(Dead|Process|Unidentified)$/.test(event.key)) && !event.metaKey && (!event.ctrlKey || event.altKey))

/** @param {KeyboardEvent} event @param {Element | null} el @returns {PersonStep} */
function keyStep(event, el) {
  const held = modifiersOf(event).filter(name => name !== 'Shift' || !typesText(event))
  // Anything else got the focus from an earlier step, which will give it again.
  const isControl = el instanceof HTMLElement && (drawnEditors.has(el) || widgetRole(el) || (el.tabIndex >= 0 && !isWholePage(el))) && faceOf(el)
  return { id: newStepId(), operation: 'browser_press_key', arguments: { key: [...held, event.key === ' ' ? 'Space' : event.key].join('+') }, element: isControl ? located(el) : undefined }
}

/** Returns a test of whether the page has done anything about a key. @param {KeyboardEvent} event */
function reactionTo(event) {
  const at = performance.now(), el = focused(), address = location.href
  return () => event.defaultPrevented || lastChange > at || focused() !== el || location.href !== address || el instanceof HTMLCanvasElement
}

/** @param {PersonStep} step @param {() => boolean} matters */
function reportIf(step, matters) {
  judgeLater(() => matters() && (reportStep(step), true))
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  if (/^(Shift|Control|Alt|AltGraph|Meta|OS|Fn|\w+Lock)$/.test(event.key)) return tell({ heard: true, goesOn: true })
  beginInput()
  keyed = { at: performance.now(), clicks: false }
  const el = focused(), field = fieldOf(el)
  if (field || !typesText(event)) strayKeys = undefined
  if (event.key === 'Tab') onTab(event, field ?? el)
  else if (field && isPicker(field)) onPickerKey(event, field)
  else if (field && takesTyping(field)) onFieldKey(event, field)
  else onPageKey(event, el)
}

/** The next step says where the focus went. @param {KeyboardEvent} event @param {Element | null} el */
function onTab(event, el) {
  const typed = edit?.reported, step = keyStep(event, el), field = fieldOf(el)
  if (field && /^(drawn|code|textarea)$/.test(editorKind(field))) {
    const made = touchField(field), before = made.value
    // An editor indents.
    return judgeLater(() => (readEdit(), made.value === before && leaveByTab(event, step, typed), true))
  }
  endEdit()
  judgeLater(() => (leaveByTab(event, step, typed), true))
}

/** @param {KeyboardEvent} event @param {PersonStep} step @param {boolean | undefined} typed */
function leaveByTab(event, step, typed) {
  endEdit()
  if (event.defaultPrevented) reportStep(step)
  else if (typed) tell({ step: { ...step, passing: true } }) // Leaving may be what saves the field.
}

/** @param {KeyboardEvent} event @param {HTMLElement} field */
function onPickerKey(event, field) {
  if (event.key === 'Enter' && widgetRole(field) === 'date') submitField(keyStep(event, field), field)
  else if (event.key === 'Escape' || ((event.ctrlKey || event.metaKey) && !typesText(event))) pressKey(event, field)
}

/** @param {KeyboardEvent} event @param {Element | null} el */
function pressKey(event, el) {
  endEdit()
  reportStep(keyStep(event, el))
}

/** @param {KeyboardEvent} event @param {HTMLElement} field */
function onFieldKey(event, field) {
  const command = (event.ctrlKey || event.metaKey) && event.key.toLowerCase(), deletes = /^(Backspace|Delete)$/.test(event.key)
  if (event.key === 'Enter' && !command && !event.isComposing) {
    onEnter(event, field)
  } else if (deletes && field instanceof HTMLInputElement && !field.value && codeBoxes(field).length === 1) {
    // There may be a tag before the caret.
    endEdit()
    reportIf(keyStep(event, field), () => event.defaultPrevented || (inspectField(idOf(field)).takesTags))
  } else if (typesText(event) || deletes || event.key === 'Insert' || /^[vxyz]$/.test(command || '')) {
    touchField(field, !typesText(event))
  } else if (/^Arrow(Up|Down)$/.test(event.key) && field instanceof HTMLInputElement) {
    onArrowInField(event, field)
  } else if (CARET_KEY.test(event.key) || /^[ac]$/.test(command || '')) {
    judgeLater(() => (noteSelection(field), true))
  } else {
    pressKey(event, field)
  }
}

/** @param {KeyboardEvent} event @param {HTMLInputElement} field */
function onArrowInField(event, field) {
  if (widgetRole(field) === 'spinbutton') return void touchField(field)
  const step = keyStep(event, field), took = reactionTo(event)
  endEdit()
  judgeLater(() => took() && (reportPreparation(field, step), true))
}

/** The suggestion that Enter would choose. @param {HTMLElement} field */
function activeOption(field) {
  const [named] = referencedBy(field, 'aria-activedescendant')
  if (named && isVisible(named)) return named
  const marked = preparation?.field === field ? shownOptions(field, true).filter(option => option.ariaSelected === 'true' || option.matches('.active,[class*=highlight],[class*=focus]')) : []
  return marked.length === 1 ? marked[0] : undefined
}

/** @param {KeyboardEvent} event @param {HTMLElement} field */
function onEnter(event, field) {
  const option = activeOption(field)
  if (option) {
    endEdit()
    // The arrows would count wrong among other suggestions. A click that opened the list stays.
    const arrows = preparation?.field === field ? preparation.ids.filter(id => id !== pressed?.step.id) : []
    return reportStep({ id: newStepId(), operation: 'browser_click', element: located(option) }, arrows)
  }
  const step = keyStep(event, field)
  if (field instanceof HTMLInputElement) return submitField(step, field)
  const made = touchField(field), size = () => (isTextField(field) ? field.value : field.innerHTML).length, before = size()
  if (event.shiftKey || !/^(textarea|rich)$/.test(made.about.editor)) return
  // A chat takes Enter for itself, and starts no line.
  judgeLater(() => (event.defaultPrevented && size() <= before && submitField(step, field, made), true))
}

/** @param {PersonStep} enter @param {HTMLElement} field @param {Edit} [made] */
function submitField(enter, field, made = edit?.boxes.includes(field) ? edit : edits.get(field)) {
  edit = undefined
  reportStep({ ...enter, submits: enter.arguments?.key === 'Enter' ? made?.id : undefined })
}

/** @param {KeyboardEvent} event @param {Element | null} el */
function onPageKey(event, el) {
  endEdit()
  const plain = !event.ctrlKey && !event.metaKey && !event.altKey
  const activates = (event.key === 'Enter' && 'a[href],button,summary,input:not([type=checkbox],[type=radio],[readonly])')
    || (event.key === ' ' && 'button,summary,input:not([readonly])') || (/^Arrow/.test(event.key) && 'input[type=radio]')
  if (plain && activates && el?.matches(activates)) {
    keyed = { at: performance.now(), clicks: true }
    reportIf(keyStep(event, el), () => event.defaultPrevented)
  } else if (plain && (CARET_KEY.test(event.key) || (event.key === ' ' && !strayKeys))) {
    const scroller = noteScrolling(el ?? document.documentElement), from = scroller.scrollTop, took = reactionTo(event)
    reportIf(keyStep(event, el), () => event.defaultPrevented || (el !== null && !isWholePage(el) && scroller.scrollTop === from && took()))
  } else if (typesText(event)) {
    onStrayKey(event, el)
  } else {
    pressKey(event, el)
  }
}

/** A character outside a field is a shortcut if the page answers it. A run of them may be a password that missed its field. @param {KeyboardEvent} event @param {Element | null} el */
function onStrayKey(event, el) {
  const run = (strayKeys ??= { steps: [], told: 0 }), took = reactionTo(event)
  if (run.refused) return
  run.steps.push(keyStep(event, el))
  if (new Set(run.steps.map(step => step.arguments?.key)).size > MAX_SHORTCUT_KEYS || !event.key) return reportStrayText()
  judgeLater(() => {
    if (run.refused || !took()) return false
    for (; run.told < run.steps.length; run.told++) reportStep(run.steps[run.told])
    return true
  })
}

function reportStrayText() {
  const run = (strayKeys ??= { steps: [], told: 0 })
  if (!run.refused) reportStep({ id: newStepId(), obstacle: 'the person typed outside any field that can be read, and the text may be a password' }, run.steps.map(step => step.id))
  run.refused = true
}
