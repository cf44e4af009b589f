// Tables and grids: which cells make a row, and in which columns.

const MAX_SPAN = 50

/** Whether a row reads well as one line. One that lays out a page, or holds lines of code, doesn't. @param {Element} row */
function isRowOfData(row) {
  if (row.childElementCount < 2) return false
  if (!row.querySelector('table,h1,h2,h3,form,pre,p + p')) return true
  if (row.querySelector('table,h1,h2,h3,form') || [...row.querySelectorAll('pre')].some(code => code.innerText.trim().includes('\n'))) return false
  return !row.querySelector('p + p + p') || row.closest('table')?.rows[0]?.querySelector('th') !== null
}

/** Keeps the cells of one walk in their columns. */
class Columns {
  /** For each section of a table, the last row that a cell from above reaches in each column. @type {Map<Element | null, number[]>} */
  reaches = new Map()
  /** The rows that a grid has split over several boxes, as it does for pinned columns, each with all its parts. @type {Map<Element, Element[]>} */
  parts = new Map()
  /** For the row that each section is at: its number, and the next column. @type {Map<Element | null, {row: number, column: number}>} */
  cursors = new Map()

  /** Starts a row, and says whether a cell from above reaches into it. @param {Element} row */
  enter(row) {
    const number = (this.cursors.get(row.parentElement)?.row ?? -1) + 1
    this.cursors.set(row.parentElement, { row: number, column: 0 })
    return this.reaches.get(row.parentElement)?.some(last => last >= number) ?? false
  }

  /** How many empty cells go before and after a cell. @param {Element} cell */
  padding(cell) {
    const section = cell.parentElement?.parentElement ?? null, cursor = this.cursors.get(section)
    const native = cell instanceof HTMLTableCellElement
    const width = Math.min(native ? cell.colSpan : Number(cell.ariaColSpan) || 1, MAX_SPAN), height = native ? cell.rowSpan || Infinity : Number(cell.ariaRowSpan) || 1
    let before = 0
    if (cursor) {
      const reaches = this.reaches.get(section) ?? []
      while (reaches[cursor.column + before] >= cursor.row) before++
      cursor.column += before + width
      for (let column = cursor.column - width; height > 1 && column < cursor.column; column++) reaches[column] = cursor.row + height - 1
      if (height > 1) this.reaches.set(section, reaches)
    }
    return { before, after: cell.nextElementSibling ? width - 1 : 0 }
  }

  /** Finds a grid's split rows, and says how many rows it has if it hasn't drawn them all. @param {Element} grid */
  survey(grid) {
    const rows = [...grid.querySelectorAll('[role=row],tr')].filter(row => row.firstElementChild && row.closest('[role$=grid],[role=table],table[aria-rowcount]') === grid && row.checkVisibility())
    const lines = Map.groupBy(rows, row => row.ariaRowIndex ?? Math.round(row.getBoundingClientRect().top))
    for (const parts of lines.values()) {
      if (parts.length > 1 && parts[0].parentNode !== parts[1].parentNode) for (const part of parts) this.parts.set(part, parts)
    }
    const heads = rows.filter(row => row.querySelector('[role=columnheader]') ?? row.closest('thead'))
    // A row of filters shares the headers' box.
    const headBoxes = heads.map(row => row.parentElement).filter(box => box !== rows.at(-1)?.parentElement)
    const headers = [...lines.values()].filter(parts => parts.some(row => heads.includes(row) || headBoxes.includes(row.parentElement))).length
    const total = Number(grid.ariaRowCount)
    const drawn = `${lines.size - headers}`
    const isCut = Number(grid.ariaColCount) > 0 && descendantsOf(grid).some(el => el.scrollWidth - el.scrollLeft > el.clientWidth + 8 && scrolls(el, getComputedStyle(el)))
      && Math.max(...[...grid.querySelectorAll('[aria-colindex]')].slice(0, 500).map(cell => Number(cell.ariaColIndex))) < Number(grid.ariaColCount)
    const rowCount = total < 0 ? `${drawn} rows are drawn, and there may be more` : total > lines.size ? `${total - headers} rows, of which ${drawn} are drawn` : ''
    return [rowCount, isCut ? 'scroll right for more columns' : ''].filter(Boolean).join('; ')
  }

  /** A split row's cells from left to right, for the part that is met first, and none for the others. @param {Element} row */
  cellsOf(row) {
    const cells = this.parts.get(row)?.splice(0).flatMap(childElements)
    /** @param {Element} cell */
    const place = cell => Number(cell.ariaColIndex) || cell.getBoundingClientRect().left
    return cells?.sort((a, b) => place(a) - place(b))
  }
}

/** A cell that a grid lets a person go to, and so perhaps edit. @param {Element} el */
const isActiveCell = el => el.hasAttribute('tabindex') && explicitRole(el) === 'gridcell'
