// Names a field that has no label by the headers of its table.

const CELLS = 'td,th,dd,[role=cell],[role=gridcell]'
const ROW_HEADERS = 'th,dt,[role=rowheader]'
const LONGEST_HEADER = 60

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
  return text.length <= LONGEST_HEADER ? text : ''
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
