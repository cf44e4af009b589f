// The options of selects, and of the lists that a page draws itself.

/** Sets a native select. @param {number} id @param {string[]} wanted Labels or values. */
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
  const meant = valueOf(el)
  announceChange(el)
  return meant
}

/** @param {string} value @param {string[]} labels */
function missingOption(value, labels) {
  const near = labels.filter(label => label.toLowerCase().includes(value.toLowerCase().slice(0, 3)))
  const listed = labels.length > 30 && near.length ? near : labels
  const choices = listed.slice(0, 30).join(' | ') + (labels.length > Math.min(listed.length, 30) ? ' | …' : '')
  return new Fault('not_found', `There is no option ${JSON.stringify(value)}. ${labels.length ? `Choose from: ${choices}` : 'No options are showing: click it, and read what appears.'}`)
}

/** The options that a custom list shows now. @param {Element} el @param {boolean} opened It has been clicked or typed in, so a list elsewhere may be its own. */
function shownOptions(el, opened) {
  const lists = [...referencedBy(el, 'aria-controls'), ...referencedBy(el, 'aria-owns'), el]
  /** @param {Element} list @param {RegExp} roles */
  const optionsIn = (list, roles) => descendantsOf(list).filter(option => roles.test(explicitRole(option)) && isVisible(option))
  const own = lists.flatMap(list => optionsIn(list, /^(option|menuitem\w*|treeitem)$/))
  if (own.length || !(opened || el.ariaExpanded === 'true')) return own
  const popup = popupAt(el), inPopup = popup ? optionsIn(popup, /^(option|menuitem\w*|treeitem)$/) : []
  if (inPopup.length) return inPopup
  const floating = optionsIn(document.documentElement, /^(option|menuitemradio|treeitem)$/).filter(option => floatingAround(option, el) || encloses(parentOf(widgetOf(el)) ?? el, option))
  return floating.length || !popup ? floating : rowsOf(popup)
}

/** The box around an element that floats over the page, apart from a field. @param {Element | null} el @param {Element} field */
const floatingAround = (el, field) => [...upFrom(el)].findLast(outer => !encloses(outer, field) && hasArea(outer) && /absolute|fixed/.test(getComputedStyle(outer).position))

/** What floats just below or above a field. @param {Element} field */
function popupAt(field) {
  const { left, width, top, bottom } = field.getBoundingClientRect()
  return [bottom + 16, top - 16].map(y => floatingAround(elementAt(left + Math.min(width / 2, 20), y), field)).find(popup => popup && popup.clientWidth < innerWidth)
}

/** The options of a list with no roles: its first run of like elements, or else its one line. @param {Element} list @returns {Element[]} */
function rowsOf(list) {
  const worded = childElements(list).filter(child => isVisible(child) && textWithin(child) && !getComputedStyle(child).display.startsWith('inline'))
  if (worded.length === 1 && list.localName !== 'li') return rowsOf(worded[0])
  return worded.length > 1 && list.localName !== 'li' ? worded : [list]
}

/** @param {number} id @param {string} value @param {boolean} opened @param {boolean} required Whether its absence is an error. */
function findOption(id, value, opened, required) {
  const options = shownOptions(element(id), opened)
  const labels = options.map(option => nameOf(option, 'option'))
  const wanted = squeeze(value).toLowerCase()
  /** @param {(option: Element, label: string) => (string | null)[]} read */
  const saying = read => options.filter((option, i) => read(option, labels[i]).some(text => squeeze(text).toLowerCase() === wanted))
  const [exact] = saying((option, label) => [label, textWithin(option), option.getAttribute('data-value'), option.getAttribute('value')])
  // An option may have a description under its title, or offer to make what was typed.
  const near = exact ? [] : saying((option, label) => [
    option instanceof HTMLElement ? option.innerText.trim().split('\n')[0] : '',
    /^(?:add|create)(?: new)?(?: tag| option)?:? ["“']?(.+?)["”']?(?:…|\.\.\.)?$/i.exec(label)?.[1] ?? '',
  ])
  const option = exact ?? (near.length === 1 && wanted ? near[0] : undefined)
  if (!option && required) throw missingOption(value, labels)
  return option ? describe(option) : null
}

/** Whether a list shows only what has a text. @param {number} id @param {string} text */
function isNarrowedTo(id, text) {
  const others = shownOptions(element(id), true).filter(option => !textWithin(option).toLowerCase().includes(squeeze(text).toLowerCase()))
  return others.length === 0
}

/** Whether a field's list floats open. @param {number} id */
function isListOpen(id) {
  const el = element(id)
  return explicitRole(el) !== 'listbox' && el.ariaExpanded !== 'false' && shownOptions(el, true).some(option => floatingAround(option, el))
}

function leaveField() {
  const el = focused()
  if (el instanceof HTMLElement) el.blur()
}

/** What a choice would alter, if the page took it. @param {number} id */
function choiceState(id) {
  const el = element(id), shown = squeeze(valueOf(el))
  // A closed list's options are often still there, hidden.
  const options = [...referencedBy(el, 'aria-controls'), el].flatMap(list => [...list.querySelectorAll('[role=option]')])
  return {
    shown,
    showsChoice: options.some(option => squeeze(option.textContent) === shown),
    marks: options.map(option => option.ariaSelected ?? option.ariaChecked).join(),
    page: document.body.innerText,
  }
}
