// The lists and calendars of the browser's own, which a person in the dashboard can't see.

/** The field whose picker the person has been shown. @type {HTMLSelectElement | HTMLInputElement | undefined} */
let picking

/** Describes the picker that is open, if one is. */
function takePicker() {
  const open = 'select:open,input:not([type=file]):open'
  if (!CSS.supports('selector(:open)')) return null
  const el = focused()?.matches(open) ? focused() : document.querySelector(open)
  if (!(el instanceof HTMLSelectElement || el instanceof HTMLInputElement) || !isPicker(el)) return null
  // Such a list is a part of the page.
  if (getComputedStyle(el, '::picker(select)').appearance === 'base-select') return null
  picking = el
  const label = describe(el).name
  if (el instanceof HTMLInputElement) return { type: el.type, label, value: el.value, min: el.min, max: el.max }
  const options = [...el.options].filter(option => getComputedStyle(option).display !== 'none').map(option => ({
    index: option.index, label: squeeze(option.label), group: option.closest('optgroup')?.label, disabled: option.matches(':disabled'),
  }))
  return { type: 'select', label, value: `${el.selectedIndex}`, options }
}

/** Gives that field a value, or the option at an index, and says whether there is such a field. @param {string} value */
function answerPicker(value) {
  const field = picking, before = field instanceof HTMLSelectElement ? `${field.selectedIndex}` : field?.value
  if (!field?.isConnected) return false
  if (field instanceof HTMLSelectElement) {
    if (!/^\d+$/.test(value) || field.options[+value]?.matches(':disabled') !== false) throw new Fault('invalid_argument', 'The list has no such option. Click it again.')
    field.selectedIndex = +value
  } else {
    const trial = Object.assign(document.createElement('input'), { type: field.type, value })
    if (value && !trial.value) throw new Fault('invalid_argument', `That is no value for a field of type ${field.type}.`)
    field.value = value
  }
  picking = undefined
  if (value === before) return true
  if (presence) guarded(() => (beginInput(), reportPicked(field)))
  announceChange(field)
  return true
}
