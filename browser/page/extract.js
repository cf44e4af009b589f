// Structured reading: records, forms, and all about one element.

/** @typedef {{name: string, list: boolean, selector: Selector | null, attribute: string}} Wanted */

/** @param {Wanted[]} fields @param {Selector | null} each */
function extract(fields, each) {
  const rows = each ? select(each, document.documentElement).filter(isVisible) : [document.documentElement]
  // With no rows, a bad selector would otherwise go unnoticed.
  for (const { selector } of fields) if (selector) select(selector, document.createElement('p'))
  return rows.map(row => Object.fromEntries(fields.map(field => [field.name, readField(field, row)])))
}

/** @param {Wanted} field @param {Element} row */
function readField({ selector, attribute, list }, row) {
  const found = selector ? select(selector, row) : [row]
  /** @param {Element} el */
  const read = el => {
    if (attribute) return resolvedAttribute(el, attribute)
    if (holdsCredential(el)) return '(hidden)'
    return FIELDS.has(widgetRole(el)) ? valueOf(el) : el.localName === 'title' ? document.title : textWithin(el)
  }
  // An attribute is there to be read on a <meta> too, but text is what a person sees.
  /** @param {Element} el */
  const readable = el => (attribute ? el.hasAttribute(attribute) : el.localName === 'title' || isVisible(el))
  if (list) return found.filter(readable).map(read)
  const first = found.find(readable)
  return first ? read(first) : null
}

/** @param {number} id @param {string[]} properties */
function inspect(id, properties) {
  const el = element(id), style = getComputedStyle(el)
  const shown = properties.length ? properties : ['display', 'position', 'color', 'background-color', 'font']
  const unknown = shown.find(name => !CSS.supports(name, 'initial'))
  if (unknown !== undefined) throw new Fault('invalid_argument', `${JSON.stringify(unknown)} is not a CSS property. Give names such as font-size.`)
  return {
    tag: el.localName,
    visible: faceOf(el) !== undefined,
    attributes: Object.fromEntries(el.getAttributeNames().slice(0, 50).map(name => [name, shorten(attribute(el, name) ?? '', 500)])),
    styles: Object.fromEntries(shown.map(name => [name, shorten(style.getPropertyValue(name), 500)])),
    options: el instanceof HTMLSelectElement
      ? [...el.options].map(option => ({ label: squeeze(option.label), value: option.value, selected: option.selected, disabled: option.disabled }))
      : undefined,
  }
}

function forms() {
  /** @type {Map<Element | undefined, {fields: Control[], buttons: Control[]}>} */
  const groups = new Map()
  for (const el of descendantsOf(document.documentElement)) {
    const role = widgetRole(el)
    if (!(FIELDS.has(role) || TOGGLES.has(role) || role === 'button') || !faceOf(el)) continue
    const form = formOf(el)
    const group = groups.get(form) ?? { fields: [], buttons: [] }
    groups.set(form, group)
    if (role !== 'button') group.fields.push(describe(el))
    else if (form) group.buttons.push(describe(el))
  }
  return [...groups].filter(([, group]) => group.fields.length).map(([form, group]) => ({
    ...group,
    name: form ? authoredName(form) || (form.getAttribute('name') ?? form.getAttribute('id') ?? '') : '',
    action: form ? (resolvedAttribute(form, 'action') ?? location.href) : '',
    method: form ? (/^post$/i.test(form.getAttribute('method') ?? '') ? 'POST' : 'GET') : '',
  }))
}
