// Selectors that should find an element again on another day. Each is scored, and then checked to match just that element.

/** @typedef {{selector: Selector, cost: number, unportable?: boolean, hiddenTwins?: boolean, slot?: string}} Locator */

const ROWS = 'tr,li,article,[role=row],[role=listitem],[role=treeitem]'
/** How far up a row or a container is looked for. */
const MAX_CLIMB = 12
const MAX_ROW_TEXTS = 8

class LocatorSearch {
  /** @type {Locator[]} */
  found = []
  /** @type {Trait[] | undefined} */
  scopes

  /** @param {Element} el @param {boolean} reading */
  constructor(el, reading) {
    this.el = el
    this.reading = reading
    this.traits = traitsOf(el, reading)
  }

  /** A value that later becomes a parameter may be the element's name or any text of its row, so those are kept beside the best. */
  run() {
    const name = this.traits.find(trait => trait.isName)
    const isNamed = name !== undefined && this.offer([name.part], name.cost, name.unportable)
    for (const { part, cost, unportable } of this.traits.filter(trait => trait !== name)) {
      // In a table, a class or a kind is unique only by chance.
      const risk = cost + (cost > 30 && this.el.closest('tr,[role=row]') ? 30 : 0)
      if (this.wants(risk)) this.offer([part], risk, unportable)
    }
    this.byRows(isNamed)
    const best = this.traits.slice(0, 3)
    this.byContainers(best.filter(trait => trait !== name), false)
    if (name && !isNamed && !this.byContainers([name], true)) this.byPosition(name)
    if (this.wants(Infinity)) this.byPosition(this.traits.find(trait => !trait.isName && !trait.unportable))
    return this.found.sort((a, b) => a.cost - b.cost)
  }

  /** Whether a selector of some cost could be the best, here or in Playwright. @param {number} cost */
  wants(cost) {
    return !this.found.some(locator => locator.cost <= cost && !locator.unportable)
  }

  /** Keeps a selector if it finds just the element, as an action would. @param {Selector} selector @param {number} cost @param {boolean} [unportable] @param {string} [slot] */
  offer(selector, cost, unportable, slot) {
    const all = select(selector, document.documentElement, [])
    const isOnly = all.includes(this.el) && (all.length === 1 || (faceOf(this.el) !== undefined && !all.some(other => other !== this.el && faceOf(other))))
    if (isOnly) this.found.push({ selector, cost, unportable, slot, hiddenTwins: all.length > 1 })
    return isOnly
  }

  /** Scopes by a text of the nearest row that one tells apart. @param {boolean} isNamed A selector by its name is known. */
  byRows(isNamed) {
    const isUnique = this.found.some(locator => locator.cost < 30)
    let tried = 0
    for (const row of [...upFrom(this.el)].slice(0, MAX_CLIMB)) {
      // For what is unique anyway, the row matters only if a parameter may pick another like it.
      const mayBePicked = !isUnique || (row === this.el ? !isNamed : !FIELDS.has(roleOf(this.el)) && this.hasPeer(row))
      if (isWholePage(row) || !(row.matches(ROWS) || (isRepeated(row) && mayBePicked))) continue
      const inner = row === this.el ? { parts: [], cost: 14 } : this.within(row), isSplit = piecesOf(row).length > 1
      const kept = inner && rowTexts(row, this.el, this.reading).filter(({ holder, text }, i) =>
        rowParts(row, holder, text).some(part => this.offer([part, ...inner.parts], inner.cost + 15 + i / 10, inner.unportable || isSplit, slotInRow(holder, text))))
      if ((kept?.length && (row !== this.el || !parentOf(row)?.closest('tr,[role=row]'))) || ++tried === 4) return
    }
  }

  /** Whether the next row has an element like this one. @param {Element} row */
  hasPeer(row) {
    const [className] = stableClasses(this.el), like = CSS.escape(this.el.localName) + (className ? `.${CSS.escape(className)}` : '')
    return [row.previousElementSibling, row.nextElementSibling].some(other => other?.localName === row.localName && other.querySelector(like))
  }

  /** The best way to find the element inside its row. @param {Element} row @returns {{parts: Part[], cost: number, unportable?: boolean} | undefined} */
  within(row) {
    const cell = this.el.closest('td,th'), inColumn = cell?.parentElement === row ? cssPart(`${cell.localName}:nth-child(${childElements(row).indexOf(cell) + 1})`) : undefined
    // What no other row has, such as an id, would not serve for the row that a parameter picks.
    const isOwn = (/** @type {Part} */ part) => this.found.some(({ selector }) => selector.length === 1 && selector[0] === part) && this.hasPeer(row)
    const options = this.traits.map(({ part, cost, unportable }) => ({ parts: [part], cost: cost + (isOwn(part) ? 50 : unportable ? 1 : 0), unportable }))
    if (inColumn) options.push(...(cell === this.el ? [{ parts: [inColumn], cost: 34, unportable: false }] : options.map(option => ({ ...option, parts: [inColumn, ...option.parts], cost: option.cost + 8 }))))
    return options.sort((a, b) => a.cost - b.cost).find(({ parts }) => {
      const all = select(parts, row, [])
      return all.includes(this.el) && !all.some(other => other !== this.el && faceOf(other))
    })
  }

  /** Scopes by a dialog, a form or another box that can be named. @param {Trait[]} traits @param {boolean} always Even if a better one is known. */
  byContainers(traits, always) {
    const scopes = this.containers()
    const options = scopes.flatMap(scope => traits.map(trait => ({ scope, trait, cost: trait.cost + 12 + scope.cost / 4 }))).sort((a, b) => a.cost - b.cost)
    return options.slice(0, 24).some(({ scope, trait, cost }) => (always || this.wants(cost)) && this.offer([scope.part, trait.part], cost, trait.unportable || scope.unportable))
  }

  /** The two best traits of each box around the element, nearest first. */
  containers() {
    return (this.scopes ??= [...upFrom(parentOf(this.el))].filter(box => !isWholePage(box)).slice(0, 2 * MAX_CLIMB)
      .flatMap(box => traitsOf(box, true).filter(trait => trait.cost < 45).slice(0, 2)))
  }

  /** The last resort: a count among its like, in the nearest box that has a name of its own. @param {Trait} [trait] */
  byPosition(trait) {
    if (!trait) return
    const scope = this.containers().find(({ part, unportable }) => !unportable && select([part], document.documentElement, []).length === 1)
    const parts = scope ? [scope.part, trait.part] : [trait.part]
    const index = select(parts, document.documentElement, []).indexOf(this.el)
    // Playwright's roles leave out hidden elements, so it would count otherwise.
    if (index >= 0) this.offer([...parts, { kind: 'nth', index }], 100 + trait.cost, trait.part.kind !== 'css')
  }
}

/** Whether an element is one of several alike, as a card is. @param {Element} el */
function isRepeated(el) {
  return [el.previousElementSibling, el.nextElementSibling].some(other => other?.localName === el.localName && other.classList[0] === el.classList[0])
}

/** Whether markup has cut a text out of a word, as it does to underline an access key or a match. @param {Element} holder @param {string} text */
function isPartOfWord(holder, text) {
  const line = holder.firstElementChild ? holder : holder.parentElement
  if (!(line instanceof HTMLElement) || line.textContent.length > MAX_SELECTED_TEXT || !textRuns(line).length) return false
  return line.innerText.includes(text) && !wordsOf(line.innerText).includes(wordsOf(text))
}

/** The texts that may tell a row from the others, those that look most like its key first. @param {Element} row @param {Element} target @param {boolean} reading */
function rowTexts(row, target, reading) {
  /** @type {{holder: Element, text: string, cost: number}[]} */
  const texts = []
  for (const holder of [row, ...searchedIn(row).slice(0, 300)]) {
    const isAside = UNRENDERED.has(holder.localName) || ((reading || drawnEditors.has(target)) && encloses(target, holder)) || holder.closest('select,textarea,[contenteditable]')
    const isButton = row !== target && row.contains(holder.closest('button,[role=button]'))
    // Where an element's first text is cut, the later ones, such as a menu item's shortcut, don't name it.
    if (row === target && !texts.length && textRuns(holder).some(text => isPartOfWord(holder, text))) return []
    const runs = isAside || isButton ? [] : textRuns(holder).filter(text => /[\p{L}\p{N}]/u.test(text) && text.length <= MAX_SELECTED_TEXT && !ticks(text) && !text.includes('\0') && !isPartOfWord(holder, text))
    for (const text of runs.length && isVisible(holder) ? runs : []) {
      const isTitle = row.contains(holder.closest('th,h1,h2,h3,h4,h5,[role=rowheader]'))
      texts.push({ holder, text, cost: texts.length + (/\p{L}/u.test(text) ? 0 : 4) + (isTitle ? -3 : 0) })
    }
    if (texts.length > 3 * MAX_ROW_TEXTS) break
  }
  const distinct = texts.filter(({ text }, i) => texts.findIndex(other => other.text === text) === i)
  return distinct.sort((a, b) => a.cost - b.cost).slice(0, MAX_ROW_TEXTS)
}

/**
 * A row by one of its texts. The text must match whole: :has-text("Order 1") would take order 12 once order 1 is gone.
 * @param {Element} row @param {Element} holder @param {string} text @returns {Part[]}
 */
function rowParts(row, holder, text) {
  const [className] = stableClasses(row), tag = CSS.escape(row.localName)
  const css = /^(tr|li|article)$/.test(tag) ? tag : row.hasAttribute('role') ? `[role=${CSS.escape(explicitRole(row))}]` : className ? `${tag}.${CSS.escape(className)}` : tag
  const isText = { kind: 'text-is', text }
  /** @param {Filter} filter @returns {Part} */
  const filtered = filter => ({ kind: 'css', value: css, paths: [[{ combinator: ' ', css, filters: [filter] }]] })
  if (holder === row) return [filtered(isText)]
  // Where rows nest, the text's depth says which of them is meant.
  const between = [...upFrom(parentOf(holder))].findIndex(el => piecesOf(row).includes(el))
  const steps = Array.from({ length: Math.max(0, between) }, () => ({ combinator: '>', css: '*' }))
  return [[{ combinator: ' ', css: '', filters: [isText] }], [...steps, { combinator: '>', css: '', filters: [isText] }]].map(path => filtered({ kind: 'has', paths: [path] }))
}

/** @param {number} id @param {boolean} reading */
function locatorsOf(id, reading) {
  const el = element(id)
  return { locators: new LocatorSearch(el, reading).run(), look: fullLookOf(el, reading), unseen: !isVisible(el) || !hasArea(el), signsIn: holdsCredential(el) && asksToSignIn() }
}

/** Which of some selectors match something here that can be seen. @param {Selector[]} selectors */
const matchAny = selectors => selectors.map(selector => select(selector, document.documentElement, []).some(faceOf))
