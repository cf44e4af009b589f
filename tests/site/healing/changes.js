// Changes a page as a new release might, and tells the site of each element that gets input.
// The page marks the job's elements with data-is. The marks are taken off, so that no selector can use them.

/** @param {string} css @returns {HTMLElement[]} */
const all = css => [...document.querySelectorAll('main *')].filter(el => el instanceof HTMLElement && el.matches(css)).map(el => /** @type {HTMLElement} */ (el))

/** @type {Map<Element, string>} */
const marks = new Map(all('[data-is]').map(el => [el, el.dataset.is ?? '']))
const rewordings = new Map(all('[data-reworded]').map(el => [el, el.dataset.reworded ?? '']))
const rows = all('[data-row]'), [key] = all('[data-key]'), main = /** @type {HTMLElement} */ (document.querySelector('main'))
for (const el of all('*')) for (const name of ['is', 'reworded', 'row', 'key']) delete el.dataset[name]

const last = () => /** @type {HTMLElement} */ ([...marks.keys()].findLast(el => el.isConnected))
const firstField = () => /** @type {HTMLInputElement | undefined} */ ([...marks.keys()].find(el => el instanceof HTMLInputElement))
const ownRow = () => rows.find(row => row.contains(key))

/** @param {Element} el @param {string} tag @param {Record<string, string>} [attributes] */
function retag(el, tag, attributes = {}) {
  const next = document.createElement(tag), mark = marks.get(el)
  for (const { name, value } of [...el.attributes, ...Object.entries(attributes).map(([name, value]) => ({ name, value }))]) next.setAttribute(name, value)
  if (next instanceof HTMLInputElement) next.value = el.textContent
  else next.append(...el.childNodes)
  el.replaceWith(next)
  if (mark) marks.set(next, mark)
  return next
}

/** Puts another control in the place of the job's last, with its id and its classes. @param {string} text */
function usurp(text) {
  const el = last()
  marks.delete(el)
  el.textContent = text
}

/** @param {string} html @param {InsertPosition} [where] */
const insert = (html, where = 'beforeend') => main.insertAdjacentHTML(where, html)
/** @param {Element} el */
const copy = el => /** @type {HTMLElement} */ (el.cloneNode(true))
/** @param {string} text */
const hash = text => `css-${[...text].reduce((sum, c) => (sum * 33 + c.charCodeAt(0)) % 99991, 7).toString(36)}x9k`
/** @param {string} text */
function addRow(text) {
  const row = ownRow(), at = row ? [...row.querySelectorAll('*')].indexOf(key) : -1
  if (!row) return
  const twin = copy(row)
  twin.querySelectorAll('*')[at].textContent = text
  row.before(twin)
}

/** @type {Record<string, () => unknown>} */
const changes = {
  'hashed classes': () => all('[class]').forEach(el => (el.className = [...el.classList].map(hash).join(' '))),
  'generated ids': () => all('[id],[for]').forEach(el => ['id', 'for'].forEach(name => el.hasAttribute(name) && el.setAttribute(name, `:r${hash(el.getAttribute(name) ?? '')}:`))),
  'no test ids': () => all('[data-testid]').forEach(el => delete el.dataset.testid),
  'other test ids': () => all('button').forEach((el, i) => (el.dataset.testid = `action-${'abcdefgh'[i]}`)),
  'buttons are links': () => all('button').forEach(el => retag(el, 'a', { href: '#' })),
  'buttons are divs with a role': () => all('button').forEach(el => retag(el, 'div', { role: 'button', tabindex: '0' })),
  'buttons are bare spans': () => all('button').forEach(el => retag(el, 'span', { style: 'cursor: pointer' })),
  'buttons are inputs': () => all('button').forEach(el => retag(el, 'input', { type: 'button' })),
  'links are buttons': () => all('a').forEach(el => retag(el, 'button', { onclick: `location.hash = '${el.getAttribute('href')}'` })),
  'reworded': () => rewordings.forEach((text, el) => (el.textContent = text)),
  'upper case': () => all('button,a,label[for],label span').forEach(el => (el.textContent = el.textContent.toUpperCase())),
  'icons beside the words': () => all('button,a').forEach(el => el.prepend('✓ ')),
  'icons with labels': () => all('button').forEach(el => ([el.ariaLabel, el.innerHTML] = [el.textContent, '<svg width=16 height=16><circle r=8 /></svg>'])),
  'marked labels': () => all('label[for],label span').forEach(el => el.append(' (required):')),
  'placeholders for labels': () => all('input:not([type])').forEach(el => {
    const field = /** @type {HTMLInputElement} */ (el), label = field.labels?.[0]
    field.placeholder = label?.textContent.trim() ?? ''
    label?.replaceWith(...(label.contains(field) ? [field] : []))
  }),
  'more wrappers': () => all('button,input,select,a').forEach(el => {
    const box = document.createElement('span')
    el.replaceWith(box)
    box.append(el)
  }),
  'buttons moved up': () => all('div.actions').forEach(el => el.parentElement?.querySelector('h2,h3')?.after(el)),
  'buttons reordered': () => all('.actions').forEach(el => el.append(...[...el.children].reverse())),
  'fields reordered': () => all('.field').reverse().forEach(el => el.parentElement?.querySelector('.actions')?.before(el)),
  'rows and sections reordered': () => [...rows, ...all('section')].reverse().forEach(el => el.parentElement?.append(el)),
  'a new row with a longer name': () => addRow(`${key?.textContent} II`),
  'a new column': () => all('tr').forEach(row => row.insertAdjacentHTML('afterbegin', '<td><input type=checkbox aria-label=Select></td>')),
  'tables are divs': () => ['td,th', 'tr', 'thead,tbody', 'table'].forEach((css, i) => all(css).forEach(el => retag(el, 'div', { class: ['cell', 'line', 'group', 'grid'][i] }))),
  'cards are list items': () => all('.card').forEach(el => retag(el, 'li', { class: 'tile' })),
  'a newsletter with twins': () => insert('<form id=newsletter><h2>Newsletter</h2><label>Email <input name=subscriber></label> <label>Postcode <input name=area></label> <label>Search <input name=topic></label> <button>Save</button></form>', 'afterbegin'),
  'hidden twins': () => all('button,a').forEach(el => el.before(Object.assign(copy(el), { hidden: true }))),
  'headings reworded': () => all('h1,h2').forEach(el => el.prepend('Your ')),
  'help texts': () => all('.field').forEach(el => el.insertAdjacentHTML('afterend', '<small>We keep this to ourselves.</small>')),
  'other field names': () => all('[name]').forEach(el => el.setAttribute('name', `data[${el.getAttribute('name')}]`)),
  'in a shadow root': () => main.attachShadow({ mode: 'open' }).append(...main.childNodes),
  'reworded, with generated names': () => ['reworded', 'hashed classes', 'generated ids', 'no test ids'].forEach(name => changes[name]()),
  'a redesign': () => ['reworded', 'buttons are links', 'no test ids', 'rows and sections reordered', 'tables are divs', 'hashed classes', 'more wrappers'].forEach(name => changes[name]()),

  'gone': () => last().remove(),
  'gone, with a namesake elsewhere': () => {
    insert(`<form id=closing><h2>Close your account</h2><p>This cannot be undone.</p><button id=close-account>${last().textContent}</button></form>`)
    last().remove()
  },
  'Delete in its place': () => usurp('Delete'),
  "Don't in its place": () => usurp(`Don't ${last().textContent.toLowerCase()}`),
  'Cancel in its place': () => usurp('Cancel order'),
  'an unknown word in its place': () => usurp('Obliterate'),
  'it also deletes': () => usurp(`${last().textContent} and delete`),
  'it does all': () => usurp(`${last().textContent} all`),
  'it makes a template': () => usurp(`${last().textContent} as template`),
  'its row is gone': () => (ownRow() ?? last().closest('section,form'))?.remove(),
  'its row is gone, and one is much like it': () => (addRow(`${key?.textContent} II`), changes['its row is gone']()),
  'only one other row is left': () => (rows.slice(1).forEach(row => row.remove()), rows.length || changes['its row is gone']()),
  'its row is gone, in a redesign': () => (changes['its row is gone'](), changes['a redesign']()),
  'gone, in a redesign': () => (last().remove(), changes['a redesign']()),
  'its neighbour has its id': () => {
    const el = last(), neighbour = el.previousElementSibling
    for (const { name, value } of el.attributes) neighbour?.setAttribute(name, value)
    el.remove()
  },
  'a field is gone': () => (firstField()?.closest('.field') ?? last()).remove(),
  'another field in its place': () => {
    const field = firstField()
    if (!field) return changes.gone()
    field.closest('.field')?.replaceChildren(Object.assign(document.createElement('label'), { innerHTML: 'Referral code <input name=referral class=input>' }))
  },
  'its double comes first': () => {
    const el = last()
    el.before(copy(el))
  },
}

const change = document.currentScript?.dataset.change
if (change) changes[change]()
document.currentScript?.remove()

/** @param {Event} event */
function report(event) {
  if (event.type === 'submit') return event.preventDefault()
  const el = event.composedPath().find(node => node instanceof Element && (marks.has(node) || node.matches('button,a,input,select,[role=button],[style*=pointer]')))
  const isField = el instanceof Element && el.matches('select,input:not([type=button])')
  if (!(el instanceof Element) || isField !== (event.type === 'input')) return
  const request = new XMLHttpRequest()
  request.open('GET', `/touched?${new URLSearchParams({ what: marks.get(el) ?? `wrong: ${el.outerHTML}` })}`, false)
  request.send()
}
for (const type of ['click', 'input', 'submit']) (main.shadowRoot ?? main).addEventListener(type, report, true)
