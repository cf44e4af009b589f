// Names a field that has no label by the headers of its table, or by the words beside it.

const CELLS = 'td,th,dd,[role=cell],[role=gridcell]'
const ROW_HEADERS = 'th,dt,[role=rowheader]'
const MAX_HEADER = 60

/** A table's column headers, lowest row first, and where each lies. Position follows spans and pinned columns, as counting would not. */
const columnHeadersOf = memoizeBriefly((/** @type {Element} */ table) => {
  let cells = [...table.querySelectorAll('[role=columnheader]')]
  if (table instanceof HTMLTableElement) {
    const top = [...(table.rows[0]?.cells ?? [])]
    if (table.tHead) cells = [...table.tHead.rows].flatMap(row => [...row.cells])
    else if (top.length > 1 && top.every(cell => cell.localName === 'th' || !cell.textContent.trim()) && !table.rows[0].querySelector('td :is(input,select,textarea)')) cells = top
  }
  return cells.reverse().map(cell => ({ cell, box: cell.getBoundingClientRect(), text: headerText(cell) }))
})

/** A cell's words, less a closing colon or a sort arrow, if they are few enough for a name. @param {Element} cell */
function headerText(cell) {
  const text = withoutGlyphs(textWithin(cell)).replace(/[\s:\u2190-\u21ff\u25b2-\u25c5]+$/, '')
  return text.length <= MAX_HEADER ? text : ''
}

/** @param {Element} cell */
function columnHeader(cell) {
  const table = cell.closest('table,[role=table],[role=grid],[role=treegrid]')
  if (!table || cell.localName === 'dd') return ''
  const { left, right } = cell.getBoundingClientRect()
  const middle = (left + right) / 2
  return columnHeadersOf(table).find(({ box, text }) => text && box.left <= middle && middle < box.right)?.text ?? ''
}

/** The row's header and the column's, or else the cell before, as in a form that a table lays out. @param {Element} field */
function headerName(field) {
  const cell = field.closest(CELLS)
  if (!cell) return ''
  let header = cell.previousElementSibling
  while (header && !header.matches(ROW_HEADERS)) header = header.previousElementSibling
  const headers = squeeze(`${header && !cell.closest('thead') ? headerText(header) : ''} ${columnHeader(cell)}`)
  const before = cell.previousElementSibling
  return headers || (before && !before.querySelector(CONTROLS) ? headerText(before) : '')
}

/** The caption of the box that a field has to itself: a label that isn't tied to it or, for a box to tick, the words after it. @param {Element} field */
function captionAround(field) {
  const next = field.nextElementSibling
  if (TOGGLES.has(widgetRole(field))) return next && !next.matches(`${CONTROLS},:has(input)`) ? headerText(next) : ''
  for (const outer of [...upFrom(parentOf(field))].slice(0, 12)) {
    if (outer.matches('body,form,dialog,[role$=dialog]')) break
    const rivals = [...outer.querySelectorAll('input:not([type=hidden]),select,textarea,[role=textbox],[role=combobox]')].slice(0, 6)
      .filter(other => !other.contains(field) && !field.contains(other) && other.checkVisibility())
    const named = outer.matches('div,span,fieldset') && rivals.length < 3 ? authoredName(outer) : ''
    if (named || rivals.length) return named
    const caption = [...outer.querySelectorAll('label,legend,h2,h3,h4')].findLast(words => words.compareDocumentPosition(field) === Node.DOCUMENT_POSITION_FOLLOWING && isVisible(words))
    if (caption) return headerText(caption)
  }
  return ''
}
