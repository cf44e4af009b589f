// What is said about one control.

/**
 * @typedef {object} Control
 * @property {number} id
 * @property {string} role
 * @property {string} [name]
 * @property {string} [value]
 * @property {boolean} [secret] Its value is a password.
 * @property {string[]} [states]
 * @property {string[]} [options]
 * @property {{kind: string, text: string}[]} [formats] The first few stretches of a rich text that are formatted.
 * @property {boolean} [holds] What is inside it follows.
 * @property {string} [steady] Its name without what ticks, if that differs.
 * @property {number} [row] A hash of the text around it.
 */

const MAX_NAME = 300
const CONTAINER_NAME = 60
const OPTIONS_SHOWN = 12

/** What changes in a text by itself: a time ago, a countdown, a clock with seconds, a caret. A time of day, as on a button that books it, doesn't. */
const TICKING = /\b(?:(?:just )?now|yesterday|(?:about |less than )?(?:\d+|an?|a few) ?[a-z]+ ago|in \d+:\d\d|\d+ ?(?:s|secs?|seconds?)|\d+:\d\d:\d\d|0?0:\d\d)\b|[▲-▿▌▍▏⌃⌄↑↓⇅]|[|_]$/gi

/** @param {string} text */
const withoutTicking = text => (text.search(TICKING) < 0 ? text : squeeze(text.replace(TICKING, '')))

/** How each element without a role was last shown. @type {WeakMap<Element, {role: string, holds: boolean}>} */
const shownAs = new WeakMap()

/**
 * @param {Element} el @param {string} role @param {Map<Element, number>} rows
 * @returns {{control: Control, whole: boolean}} `whole` when the control says all that is inside it.
 */
function readControl(el, role, rows) {
  const name = role === 'droppable' ? listName(el) : nameOf(el, role)
  const isField = FIELDS.has(role) || el instanceof HTMLInputElement
  const whole = isField || !(widgetRole(el) ? name.length > MAX_NAME || holdsControl(el) : shownAs.get(el)?.holds)
  /** @type {Control} */
  const control = { id: idOf(el), role, name: whole ? shorten(name, MAX_NAME) : shorten(widgetRole(el) ? name : titleOf(el, name), CONTAINER_NAME), row: rowOf(el, rows) }
  const steady = withoutTicking(control.name ?? '')
  if (steady !== control.name) control.steady = steady || '…'
  const states = statesOf(el, role)
  if (states.length) control.states = states
  if (!whole) control.holds = true
  if (isField) {
    readValue(el, control)
  } else if (whole && widgetRole(el) && (el.hasAttribute('aria-label') || el.hasAttribute('aria-labelledby') || (role === 'button' && labelsOf(el).length) || el.querySelector('[aria-label],[aria-hidden]'))) {
    const seen = textWithin(el)
    if (/[\p{L}\p{N}]/u.test(seen) && !name.toLowerCase().includes(seen.toLowerCase())) control.value = seen
  }
  const marked = whole && !FIELDS.has(role) ? (TOGGLES.has(role) && isField ? labelsOf(el) : [el]).flatMap(named => notationIn(named, name)) : []
  if (marked.length) control.formats = marked
  return { control, whole }
}

/** One element as a snapshot would show it, whether or not it is a control. @param {Element} el */
function describe(el) {
  const role = widgetRole(el) || (drawnEditors.has(el) ? 'editable' : shownAs.get(el)?.role)
  if (role) return readControl(el, role, new Map()).control
  return { id: idOf(el), role: roleOf(el) || el.localName, name: shorten(authoredName(el) || textWithin(el), CONTAINER_NAME) }
}

/** @param {Element} el @param {Control} control */
function readValue(el, control) {
  if (TOGGLES.has(control.role) || control.role === 'button') return
  const value = valueOf(el)
  if (holdsCredential(el)) control.secret = value !== ''
  else if (value !== control.name || 'value' in el) control.value = value
  if (el.firstElementChild && el instanceof HTMLElement && el.isContentEditable && !holdsCode(el)) control.formats = formatsIn(el)
  if (el instanceof HTMLSelectElement) {
    control.options = [...el.options].slice(0, OPTIONS_SHOWN).filter(option => !option.hidden).map(option => squeeze(option.label))
    if (el.length > OPTIONS_SHOWN) control.options.push(`… ${el.length - OPTIONS_SHOWN} more`)
  }
}

/** @param {Element} el @returns {string} */
function valueOf(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map(option => squeeze(option.label)).join(', ')
  if (el instanceof HTMLInputElement && el.files) return [...el.files].map(file => file.name).join(', ')
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value
  if (drawnEditors.has(el)) return drawnText(el)
  if (el instanceof HTMLElement && el.isContentEditable) return editableText(el)
  return el.ariaValueText ?? el.ariaValueNow ?? textWithin(el, { without: listInside(el) })
}

/** The list that a widget opens within itself, whose options are no part of its value. @param {Element} el */
function listInside(el) {
  const isList = (/** @type {Element} */ part) => /^(listbox|menu)$/.test(explicitRole(part)) || getComputedStyle(part).position === 'absolute'
  return [...el.querySelectorAll(':scope > *,[role=listbox],[role=menu]')].find(part => part.childElementCount > 1 && isList(part))
}

/** A box whose contents follow is named by its first line of words, such as a card's title. @param {Element} el @param {string} name */
function titleOf(el, name) {
  const line = el instanceof HTMLElement && !authoredName(el) && squeeze(/^.*\p{L}.*$/mu.exec(el.innerText.slice(0, 500))?.[0])
  return line && name.includes(line) ? line : name
}

/** @param {Element} el @param {string} role */
function statesOf(el, role) {
  const states = []
  if (role === 'scrollable') return [scrollPosition(el)]
  if (role === 'droppable') return scrolls(el, getComputedStyle(el)) ? [scrollPosition(el)] : []
  if (TOGGLES.has(role) || el.ariaChecked === 'true') states.push({ true: 'checked', false: 'unchecked', mixed: 'mixed' }[`${isChecked(el)}`])
  if (el.localName === 'summary') states.push(el.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed')
  else if (el.ariaExpanded) states.push(el.ariaExpanded === 'true' ? 'expanded' : 'collapsed')
  if (el.ariaSelected === 'true' && !TOGGLES.has(role)) states.push('selected')
  if (el.ariaPressed === 'true') states.push('pressed')
  if (el.ariaCurrent && el.ariaCurrent !== 'false') states.push('current')
  if (!states.length && !FIELDS.has(role)) states.push(...drawnStates(el))
  if (role === 'link' ? el.ariaDisabled === 'true' : isDisabled(el)) states.push('disabled')
  if (!FIELDS.has(role) && !TOGGLES.has(role)) return states
  if (el.hasAttribute('required') || el.ariaRequired === 'true') states.push('required')
  if (el.hasAttribute('readonly') || el.ariaReadOnly === 'true') states.push('readonly')
  if ((role === 'editable' || role === 'textbox') && el.firstElementChild && isPartlyDrawn(el)) states.push('partial')
  if (el.hasAttribute('multiple')) states.push('multiple')
  if (el.ariaInvalid === 'true' || el.matches(':user-invalid')) states.push('invalid')
  if (role === 'date' && el.getAttribute('type') !== 'date') states.push(/** @type {HTMLInputElement} */ (el).type)
  if (role === 'slider') states.push(`${Number(el.getAttribute('min') ?? el.ariaValueMin ?? 0)}..${Number(el.getAttribute('max') ?? el.ariaValueMax ?? 100)}`)
  return states
}

/** A choice that a page shows only by a class, or by a tick that its neighbours hide. @param {Element} el */
function drawnStates(el) {
  const tick = el.firstElementChild && el.querySelector(':is(svg,i,span):is([class*=check],[class*=tick],[data-icon*=check]):not([class*=checkb],[class*=stick],[class*=ticket],[class*=checko])')
  if (tick && !tick.textContent.trim() && isVisible(tick) && hasArea(tick) && !el.matches('button:not([role]),summary')) return ['ticked']
  return /(^|[\s_-])(selected|chosen|picked|checked|active)(\s|$)/.test(el.getAttribute('class')?.replace(/\S*(not|un|non|in)-(selected|checked|active)|\S+:\S+/g, '') ?? '') && el.ariaSelected === null ? ['highlighted'] : []
}

/** @param {Element} el */
function scrollPosition(el) {
  if (el.scrollHeight <= el.clientHeight + 8) return 'sideways'
  if (el.scrollTop + el.clientHeight >= el.scrollHeight - 2) return 'at the bottom'
  return el.scrollTop > 0 ? 'more above and below' : 'more below'
}

/**
 * Tells one row's "Remove" from another's: the row that holds a control, or else the nearest box with more text than its own.
 * @param {Element} el @param {Map<Element, number>} rows
 */
function rowOf(el, rows) {
  const own = el.textContent?.trim().length ?? 0
  let row = parentOf(el)
  for (let climbed = 0; row && row !== document.body && climbed < 6; row = parentOf(row), climbed++) {
    let hash = rows.get(row)
    if (hash !== undefined) return hash
    if (row.matches('td,[role=cell],[role=gridcell]')) continue
    const text = row.textContent?.trim() ?? ''
    if (!row.matches('tr,li,[role=row],[role=listitem]') && (text.length <= own || holdsOnlyButtons(row))) continue
    hash = 0
    for (const character of withoutTicking(text.slice(0, 400)).slice(0, 300)) hash = (hash * 31 + character.charCodeAt(0)) % 999983
    rows.set(row, hash)
    return hash
  }
  return 0
}

/** @param {Element} el */
function holdsOnlyButtons(el) {
  return el.childElementCount <= 6 && [...el.childNodes].every(child => (child instanceof Element ? child.matches(CONTROLS) : !child.nodeValue?.trim()))
}
