// What an element looks like, so that it can be known again when its selector fails. The types are those of the likeness package.

/**
 * @typedef {object} Look
 * @property {string} role
 * @property {string} name
 * @property {string} tag
 * @property {boolean} [guessed]
 * @property {boolean} [editor]
 * @property {boolean} [opens]
 * @property {string} [type]
 * @property {Record<string, string>} [attributes]
 * @property {string[]} [classes]
 * @property {string} [form]
 * @property {string} [section]
 * @property {string} [column]
 * @property {string} [before]
 * @property {string} [after]
 * @property {string} [row]
 * @property {string} [slot]
 * @property {number} [twins]
 * @property {string[]} [others]
 * @property {boolean} [read]
 */

const MAX_LOOK_TEXT = 80
const MAX_CANDIDATES = 1500

/** @param {string} text */
const lookText = text => shorten(squeeze(veiled(text).replaceAll('\0', '')), MAX_LOOK_TEXT)

/** @param {Element} el */
const isEditor = el => drawnEditors.has(el) || (el.hasAttribute('contenteditable') && widgetRole(el) !== '')

/** @param {Element} el @param {boolean} read @returns {Look} */
function lookOf(el, read) {
  const role = drawnEditors.has(el) ? 'editable' : roleOf(el)
  const name = read && !FIELDS.has(role) ? '' : widgetRole(el) ? searchedName(el) : nameOf(el, role === 'editable' ? role : 'clickable')
  const form = formOf(el)
  return {
    role, read, name: shorten(veiled(ticks(name) ? withoutTicking(name) : name), MAX_SELECTED_TEXT), tag: el.localName,
    guessed: name !== '' && !textWithin(el).includes(name) && !isStandardName(el, name),
    type: isPassword(el) ? 'password' : el instanceof HTMLInputElement || el instanceof HTMLButtonElement ? el.type : '',
    editor: isEditor(el),
    opens: el.matches('[aria-haspopup],[aria-expanded],summary'),
    attributes: identifiersOf(el),
    classes: stableClasses(el).slice(0, 6),
    form: form && lookText(authoredName(form) || [form.getAttribute('id'), form.getAttribute('name'), form.getAttribute('action')?.split('?')[0]].find(key => key && !isGenerated(key)) || ''),
    section: sectionOf(el),
    column: columnOf(el),
    before: neighbourText(el, 'previousNode'),
    after: neighbourText(el, 'nextNode'),
  }
}

/** @param {Element} el */
function identifiersOf(el) {
  const href = el.getAttribute('href') ?? ''
  const found = {
    testid: TEST_IDS.map(name => el.getAttribute(name)).find(Boolean),
    id: el.getAttribute('id'),
    // An inline editor has no label of its own, and often no id.
    class: isTextField(el) && !labelsOf(el).length && !el.placeholder ? stableClasses(el).find(name => document.getElementsByClassName(name).length === 1) : '',
    name: el.getAttribute('name'),
    autocomplete: el.getAttribute('autocomplete')?.replace(/^(on|off)$/, ''),
    value: el.matches('[type=radio],[type=checkbox],button') ? el.getAttribute('value')?.replace(/^on$/, '') : '',
    // A query may hold a token, and says nothing by its path alone.
    href: /^#?$|^javascript:|\?/.test(href) ? '' : href,
  }
  const kept = Object.entries(found).filter(([name, value]) => value && value.length <= MAX_SELECTED_TEXT && veiled(value) === value && (name === 'value' || name === 'href' || !isGenerated(value)))
  return /** @type {Record<string, string>} */ (Object.fromEntries(kept))
}

/** @type {(box: Element) => Element[]} */
const headingsIn = memoizeBriefly(box => [...box.querySelectorAll('h1,h2,h3,h4,h5,h6,legend,caption,[role=heading]')])

/** The name of the dialog or the region that an element is in, or the heading that it stands under. @param {Element} el */
function sectionOf(el) {
  for (const box of upFrom(parentOf(el))) {
    const given = !isWholePage(box) && !widgetRole(box) && authoredName(box)
    const heading = headingsIn(box).findLast(title => title.compareDocumentPosition(el) === Node.DOCUMENT_POSITION_FOLLOWING && title.checkVisibility())
    if (given || heading) return lookText(given || (heading?.textContent ?? ''))
  }
  return ''
}

/** @param {Element} el */
function columnOf(el) {
  const cell = el.closest('td'), heads = cell?.closest('table')?.rows[0]
  const isPlain = cell && heads?.cells.length === cell.parentElement?.childElementCount && !heads?.contains(cell) && heads?.querySelector('th + th')
  return isPlain ? lookText(heads?.cells[cell.cellIndex].textContent ?? '') : ''
}

/** The nearest text on one side, other than the element's own label. @param {Element} el @param {'previousNode' | 'nextNode'} way */
function neighbourText(el, way) {
  const walker = document.createTreeWalker(el.getRootNode(), NodeFilter.SHOW_TEXT), own = [el, ...labelsOf(el)]
  walker.currentNode = el
  for (let steps = 0, node; steps < 300 && (node = walker[way]()); steps++) {
    const holder = node.parentElement, text = node.nodeValue ?? ''
    if (holder && /\p{L}/u.test(text) && !own.some(part => part.contains(holder)) && !holder.closest('select,textarea,[contenteditable]') && holder.checkVisibility()) return lookText(text)
  }
  return ''
}

/** A look with what tells the element from the others on its page. @param {Element} el @param {boolean} read @returns {Look} */
function fullLookOf(el, read) {
  const look = lookOf(el, read), row = el.closest('tr,[role=row]')
  const peers = widgetRole(el) ? byRoleIn(document.documentElement).get(look.role) ?? [] : []
  const place = peers.indexOf(el), words = wordsOf(look.name).trim().split(' ').filter(word => word.length > 2)
  const alike = peers.filter(other => other !== el && words.some(word => searchedName(other).toLowerCase().includes(word))).slice(0, 40)
  const others = [...peers.slice(Math.max(0, place - 2), place + 3), ...alike].filter(other => other !== el && faceOf(other))
  look.twins = look.editor ? searchedIn(document.documentElement).filter(other => other !== el && isEditor(other) && faceOf(other)).length : new Set(others.filter(other => searchedName(other) === searchedName(el))).size
  look.others = [...new Set(others.map(other => lookText(searchedName(other))))].filter(name => name && name !== look.name).slice(0, 12)
  // A row of a form's table has only the label, which may be reworded.
  if (row && !FIELDS.has(look.role) && row.childElementCount > 1 && !row.querySelector('[role=columnheader]') && !row.closest('thead')) {
    const key = rowTexts(row, el, true).find(({ holder, text }) => text !== look.name && !holder.closest('label'))
    if (key) [look.row, look.slot] = [key.text, slotInRow(key.holder, key.text)]
  }
  return look
}

/** The elements that have a text as their own, and can be seen. @type {(text: string) => Element[]} */
const holdersOf = memoizeBriefly(text => searchedIn(document.documentElement).filter(el => el.firstChild && !UNRENDERED.has(el.localName) && textRuns(el).includes(text) && isVisible(el)))

/** @param {Element} el */
const isClickable = el => shownAs.get(el)?.role === 'clickable'

/** Where a row has a text: under a column's heading, as a title, or elsewhere; and "…" if it is only a part of its line. @param {Element} holder @param {string} text */
function slotInRow(holder, text) {
  const line = [...upFrom(holder)].find(el => getComputedStyle(el).display !== 'inline') ?? holder
  const isPart = textRuns(line).some(run => run !== text && /\p{L}/u.test(run))
  return (columnOf(holder) || (holder.closest('h1,h2,h3,h4,h5,h6,[role=heading]') ? 'title' : '')) + (isPart ? '…' : '')
}

/** Another column's text, or a mention in a sentence, doesn't make a row that text's. @param {Element} holder @param {string} text @param {string} slot */
function fitsSlot(holder, text, slot) {
  const now = slotInRow(holder, text), [was, is] = [slot, now].map(place => place.replace(/…$/, ''))
  if (now.endsWith('…') && !slot.endsWith('…')) return false
  if (was === is || !was) return true
  // Its column may have been renamed, or its title be one no more.
  const row = holder.closest('table')?.rows[0] ?? holder.closest(ROWS) ?? [...upFrom(parentOf(holder))].find(isRepeated)
  return was === 'title' ? !row || !headingsIn(row).length : !is || !row || ![...row.children].some(head => lookText(head.textContent) === was)
}

/** Whether an element shares a row with a look's text. It must not if it has a row of its own, however near. @param {Element} el @param {Look} look */
function isInRow(el, { row: text, slot = '' }) {
  if (!text) return true
  const holders = holdersOf(text).filter(holder => fitsSlot(holder, text, slot))
  const path = [...upFrom(el)].slice(0, MAX_CLIMB), at = path.findIndex(box => holders.some(holder => piecesOf(box).some(piece => encloses(piece, holder))))
  if (at < 0 || isWholePage(path[at])) return false
  const box = path[at], below = path.slice(0, at), holder = holders.find(inner => encloses(box, inner))
  const isOwnRow = (/** @type {Element} */ part) => part.matches(ROWS) && (!part.matches('li') || rowTexts(part, el, true).some(other => !other.holder.closest('a')))
  if (below.some(isOwnRow)) return false
  if (at === 0 || box.matches(ROWS)) return true
  // With no markup for rows, the two sides must be cells: neither may be a whole of its own, with a title or with buttons.
  const mine = path[at - 1], theirs = [...upFrom(holder ?? null)].find(part => parentOf(part) === box)
  const isWhole = theirs?.querySelector(`${ROWS},button,input:not([type=checkbox]),select,textarea`) || headingsIn(mine).length > 0
  const arePeers = theirs?.localName === mine.localName && theirs.className === mine.className && rowTexts(mine, el, true).some(other => !other.holder.closest('a') && !isClickable(other.holder))
  return !isWhole && !arePeers && (isRepeated(box) || (at <= 3 && box.localName !== 'main'))
}

/** @type {(text: string) => boolean} */
const showsHeading = memoizeBriefly(text => headingsIn(document.documentElement).some(title => lookText(title.textContent) === text && title.checkVisibility()))

/** @param {Element} el @param {Look} look */
const candidateOf = (el, look) => ({ ...lookOf(el, look.read ?? false), id: idOf(el), inRow: isInRow(el, look), sectionShown: showsHeading(look.section ?? '') })

/** What a selector found, beside each look that it may have. @param {number} id @param {Look[]} looks */
function compareWith(id, looks) {
  if (looks.some(look => look.editor)) findEditors(document)
  return looks.map(look => candidateOf(element(id), look))
}

/** @param {number} id @param {boolean} read */
const learnLook = (id, read) => fullLookOf(element(id), read)

/** The elements that could be one that was seen before: the controls, and what has its words or a class of its. @param {Look} look */
function candidatesFor(look) {
  const isPlain = !WIDGETS.has(look.role) && !FIELDS.has(look.role)
  /** @param {Element} el */
  const couldBe = el => {
    const role = widgetRole(el) || (drawnEditors.has(el) ? 'editable' : shownAs.get(el)?.role)
    if (role) return !/^(scrollable|droppable)$/.test(role) || isPlain
    const isAlike = look.classes?.some(name => el.classList.contains(name)) || Object.entries(identifiersOf(el)).some(([name, value]) => look.attributes?.[name] === value)
    return isPlain && !UNRENDERED.has(el.localName) && (isAlike || (look.role === 'cell' && el.localName === 'td') || (look.read ? textRuns(el).length > 0 : textRuns(el).includes(look.name) && !el.closest(CONTROLS)))
  }
  const found = searchedIn(document.documentElement).filter(el => couldBe(el) && (faceOf(el) || el.matches('[type=file]') || (look.row && el.closest(ROWS))) && isInRow(el, look))
  // A choice among some of them could miss the right one.
  return found.length > MAX_CANDIDATES ? [] : found.map(el => candidateOf(el, look))
}
