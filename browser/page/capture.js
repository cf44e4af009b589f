// Walks the rendered page into a flat list of tokens, which the server turns into lines.
// The walk is done here because the accessibility tree and DOMSnapshot cost 5 to 15 times as much.
// Most of its time goes on reading styles, so each is read only once it matters, and by the quicker getPropertyValue.

/**
 * The kinds are those of snapshot.Token.
 * @typedef {{k: string, t?: string, n?: number, c?: Control, below?: Token[]}} Token
 * @typedef {object} Surroundings What an element takes from its ancestors.
 * @property {string} cursor
 * @property {string} [itemRole] The pointer role that a list passes to its items.
 * @property {boolean} [muted] The text here is a control's name already.
 * @property {boolean} [pinned] It doesn't move with the page.
 * @property {boolean} [fixed] It is in a box that no scrolling brings further into the window.
 * @property {boolean} [heard] An ancestor listens for the pointer.
 * @property {boolean} [inDialog]
 * @property {boolean} [inCell]
 * @property {boolean} [code]
 * @property {boolean} [struck]
 * @property {string} [display]
 */

const MAX_CHARACTERS = 16_000_000
/** Deeper than this, the walk starts afresh, or it would run out of stack. */
const MAX_DEPTH = 300
/** @type {Record<string, string>} */
const REGIONS = { navigation: 'nav', dialog: 'dialog', alertdialog: 'dialog', alert: 'alert', status: 'status', menu: 'menu', tooltip: 'tooltip' }

/** Elements that may hide a closed shadow root, and their height when last asked about. @type {WeakMap<Element, number>} */
const probed = new WeakMap()
/** @type {Element[]} */
let suspects = []

class Capture {
  /** @type {Token[]} */
  tokens = []
  /** @type {Map<Element, number>} */
  rows = new Map()
  /** @type {Map<Element, number>} */
  ordinals = new Map()
  columns = new Columns()
  /** @type {{el: Element, outer: Surroundings, below: Token[]}[]} */
  postponed = []
  /** The controls that have a value or a position, with their roles. @type {[Element, string][]} */
  stateful = []
  characters = 0
  /** How many controls, and how many characters that aren't spaces, there are so far. */
  controls = 0
  prose = 0
  depth = 0
  cut = false
  /** The latest raised or lowered text, and how many tokens there were at its end. @type {Token | undefined} */
  lastScript
  scriptEnd = -1
  /** The element that a link to #section showed. */
  anchor = [...document.querySelectorAll(':target')].find(el => Math.abs(el.getBoundingClientRect().top) < innerHeight)
  seekingScrolledTo = scrollY > 0 && !this.anchor

  /** @param {DOMRect} [window] Leaves out the blocks that lie outside it. */
  constructor(window) {
    this.window = window
  }

  /** @param {string} k @param {string} [t] @param {number} [n] */
  emit(k, t, n) {
    if (k === 'br' && this.tokens.at(-1)?.k === 'br') return
    this.tokens.push({ k, t, n })
  }

  /** @param {string} text @param {string} [kind] */
  write(text, kind = 't') {
    const room = MAX_CHARACTERS - this.characters
    if (text.length > room) this.cut = true
    this.characters += text.length
    const last = this.tokens.at(-1)
    if (last?.k === kind) last.t += text.slice(0, room)
    else if (text !== ' ' || last?.k !== 'br') this.emit(kind, text.slice(0, room))
  }

  /** Opens a raised or lowered text, or goes on with one that an editor has split. @param {Element} el @param {string} sign */
  script(el, sign) {
    // In 10^35, the 5 would seem raised too.
    const words = el.textContent.trim().slice(0, 20), sample = words + (words.length === 1 ? (/^\d/.exec(el.nextSibling?.nodeValue ?? '') ?? '') : '')
    if (this.scriptEnd === this.tokens.length && this.tokens.at(-1)?.k === 'end' && this.lastScript?.t?.[0] === sign && !el.querySelector('a')) {
      this.tokens.pop()
      this.lastScript.t += sample
    } else {
      this.tokens.push((this.lastScript = { k: 'sc', t: sign + sample }))
    }
  }

  /** @param {Element} math */
  formula(math) {
    const markup = math.outerHTML.slice(0, MAX_FORMULA)
    this.characters += markup.length
    this.prose += math.textContent.length
    if (math.getAttribute('display') === 'block') this.write(' ')
    this.emit('math', markup)
  }

  /** @param {Element} top */
  walk(top) {
    const all = this.tokens, grid = top.parentElement?.closest('[role$=grid]')
    if (grid) this.columns.survey(grid)
    this.visit(top, { cursor: '' })
    for (const { el, outer, below } of this.postponed) {
      this.tokens = below
      this.visit(el, outer)
    }
    /** @param {Token[]} tokens @returns {Token[]} */
    const flatten = tokens => tokens.flatMap(token => (token.below ? flatten(token.below) : token))
    return this.postponed.length ? flatten(all) : all
  }

  /** @param {Element} el @param {Surroundings} outer */
  visit(el, outer) {
    if (this.depth === MAX_DEPTH) {
      const later = { el, outer, below: [] }
      this.postponed.push(later)
      this.tokens.push({ k: '', below: later.below })
      this.controls++ // There may be some.
      return
    }
    const tag = el.localName
    if (this.characters > MAX_CHARACTERS || UNRENDERED.has(tag) || gutters.has(el)) return
    const style = getComputedStyle(el)
    const display = style.getPropertyValue('display')
    if (display === 'none' || isConcealed(el, style, display) || (outer.fixed && isOutOfWindow(el))) {
      if (standIn(el)) this.control(el, widgetRole(el))
      return
    }
    const formula = formulaOf(el, tag)
    if (formula) return outer.muted || style.visibility !== 'visible' ? undefined : this.formula(formula)
    const inline = display.startsWith('inline') || display === 'contents' || display.startsWith('ruby') || display === 'math' || el instanceof SVGTextElement
    const here = { ...outer, cursor: style.getPropertyValue('cursor'), itemRole: '', display }
    if (!inline) here.fixed = (outer.fixed || style.getPropertyValue('position') === 'fixed') && !/auto|scroll/.test(style.overflow) && el.scrollTop === 0
    if (!inline && !this.place(el, style, here)) return
    if (el === this.anchor) this.emit('at')
    here.struck ||= el.firstChild !== null && isStruck(style)
    if (!inline) this.emit('br')
    else if (display !== 'inline' && display !== 'contents' && !outer.code) this.write(' ')
    const sign = inline && !outer.muted && scriptSign(el, tag, style)
    if (sign) this.script(el, sign)
    this.depth++
    this.element(el, tag, style, outer, here, inline)
    this.depth--
    if (sign) this.scriptEnd = this.tokens.push({ k: 'end' })
    if (!inline) this.emit('br')
  }

  /**
   * Marks the first block on screen, and says whether a block is wanted at all.
   * @param {Element} el @param {CSSStyleDeclaration} style @param {Surroundings} here
   */
  place(el, style, here) {
    if (!this.seekingScrolledTo && !this.window) return true
    here.pinned ||= this.depth > 0 && /fixed|sticky/.test(style.position) && !(this.window && el.querySelector('[role=columnheader]'))
    const box = el.getBoundingClientRect()
    if (this.window) {
      const { top, bottom, left, right } = this.window
      return !here.pinned && (box.height === 0 || this.depth === 0 || isWholePage(el) || (box.bottom > top && box.top < bottom && box.right > left && box.left < right))
    }
    if (!here.pinned && box.bottom > 0 && box.top > -innerHeight / 4) {
      this.emit('at')
      this.seekingScrolledTo = false
    }
    return true
  }

  /** @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style @param {Surroundings} outer @param {Surroundings} here @param {boolean} inline */
  element(el, tag, style, outer, here, inline) {
    const widget = widgetRole(el) || (drawnEditors.has(el) ? 'editable' : '')
    const start = this.tokens.length, controls = this.controls, prose = this.prose
    let pointer = ''
    if (widget) {
      const shown = el instanceof HTMLInputElement ? faceOf(el) : style.visibility === 'visible' && (el.firstChild || hasArea(el))
      if (shown && this.control(el, widget)) return
    } else if (this.replaced(el, tag, style)) {
      return
    } else {
      if (tag.includes('-')) this.suspect(el)
      pointer = pointerRole(el, here.cursor, outer.cursor) || outer.itemRole || (isActiveCell(el) ? 'cell' : outer.heard && isDelegatedItem(el, style) ? 'clickable' : '')
      if (pointer === 'clickable' && isActiveCell(el)) pointer = 'cell'
      if (pointer && isFaceOfInput(el)) pointer = ''
      if (listeners.has(el) && !isWholePage(el)) here.heard = true
      if (!inline && !outer.muted && takesDrops(el) && pointer !== 'draggable' && hasArea(el)) {
        this.control(el, 'droppable', true)
        if (pointer && (isListOfItems(el) || el.childElementCount === 1)) here.itemRole = 'draggable'
        pointer = ''
      }
      if (pointer && (outer.muted || style.visibility !== 'visible')) pointer = ''
      if (pointer && (tag === 'tbody' || (!outer.itemRole && isListOfItems(el)))) [here.itemRole, pointer] = [pointer, '']
      if (!inline && !outer.code && tag !== 'pre' && shownAs.get(el)?.role !== 'droppable' && scrolls(el, style)) this.control(el, 'scrollable')
    }
    const opened = this.open(el, tag, here, inline)
    if (el instanceof HTMLLabelElement && el.control && faceOf(el.control) && isNamedBy(el.control, el)) here.muted = true
    if (pointer && tag === 'g' && el.textContent.trim()) this.emit('br') // Each node of a diagram starts a line.
    if (pointer) this.pointerTarget(el, pointer, style, here)
    else this.contents(el, style, here)
    if (tag === 'td' && this.controls === controls && this.prose === prose) this.cellIcon(el)
    if (opened) this.close(el)
    if (this.controls <= controls + 2 && this.prose === prose) this.unwrap(el, start, this.controls - controls - 1)
  }

  /** A tick or a cross is often all that a cell holds. @param {Element} cell */
  cellIcon(cell) {
    const icon = cell.firstElementChild && !cell.querySelector('img') && cell.querySelector('svg,i,[class*=icon]')
    const name = icon && isVisible(icon) && iconName(icon)
    if (name) this.emit('im', name)
  }

  /** The box in which an editor scrolls, or takes drops, is no control of its own. Nor is a grid's bare scroll bar. @param {Element} el @param {number} start @param {number} inner How many controls it holds. */
  unwrap(el, start, inner) {
    const role = this.tokens[start]?.c?.role
    if (role !== 'scrollable' && role !== 'droppable') return
    if (inner ? !/^(editable|textbox)$/.test(this.tokens.findLast(token => token.c)?.c?.role ?? '') : role !== 'scrollable' || !el.closest('[role$=grid]')) return
    this.tokens.splice(start, 1)
    this.controls--
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {Surroundings} here */
  contents(el, style, here) {
    /** @type {boolean | undefined} */
    let legible
    let empty = true
    const drawn = here.muted || here.code ? undefined : generatedText(el)
    if (drawn?.before) this.text(drawn.before, style, here)
    for (const part of this.columns.cellsOf(el) ?? inScreenOrder(partsOf(el), style, here.display ?? '')) {
      if (typeof part !== 'string') {
        empty = false
        this.visit(part, here)
      } else if (/\S/.test(part)) {
        empty = false
        if (!here.muted && (legible ??= showsText(style))) this.text(part, style, here)
      } else if (part && !here.muted) {
        this.write(here.code ? part : ' ')
      }
    }
    if (drawn?.after) this.text(drawn.after, style, here)
    if (empty && /^(div|span|section|p)$/.test(el.localName)) this.suspect(el)
  }

  /** @param {string} text @param {CSSStyleDeclaration} style @param {Surroundings} here */
  text(text, style, here) {
    this.prose += text.trim().length
    const kind = here.struck ? 'st' : 't'
    if (here.code || !text.includes('\n') || style.getPropertyValue('white-space-collapse') === 'collapse') return this.write(text, kind)
    text.split('\n').forEach((line, index) => {
      if (index) this.emit('br')
      this.write(line, kind)
    })
  }

  /** Emits a control, and says whether that covers its contents. @param {Element} el @param {string} role @param {boolean} [holds] */
  control(el, role, holds = role === 'scrollable') {
    if (!widgetRole(el)) shownAs.set(el, { role, holds })
    const { control, whole } = readControl(el, role, this.rows)
    if (FIELDS.has(role) || TOGGLES.has(role) || role === 'scrollable') this.stateful.push([el, role])
    this.controls++
    this.characters += 20 + (control.value?.length ?? 0)
    this.tokens.push({ k: 'c', c: control })
    if (role === 'combobox') {
      // A custom list holds its tags' buttons and its search field, and often repeats its own name.
      for (const inner of el.querySelectorAll(CONTROLS)) if (isVisible(inner) && inner.ariaReadOnly !== 'true' && nameOf(inner, widgetRole(inner)) !== control.name) this.visit(inner, { cursor: '' })
    }
    return whole
  }

  /**
   * Whether an element that takes the pointer is a control depends on what it turns out to hold.
   * @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {Surroundings} here
   */
  pointerTarget(el, role, style, here) {
    const isRow = this.tokens.at(-1)?.k === 'tr'
    this.emit('t', '')
    const start = this.tokens.length - 1, controls = this.controls, prose = this.prose
    this.contents(el, style, here)
    const invites = role === 'draggable' || here.cursor === 'pointer' || (role === 'cell' && this.controls === controls)
    const holdsControls = this.controls > controls, length = this.prose - prose
    // A box that only listens, and holds controls or much text, listens on their behalf. One with no words of its own is their wrapper.
    if (!invites && (holdsControls || length > MAX_NAME || (length === 0 && !isDrawn(el, style)))) return
    // So does one around the rows of a grid.
    if (!invites && this.tokens.slice(start).some(token => token.k === 'tr')) return
    if ((holdsControls && length === 0 && role !== 'draggable') || el.localName === 'thead' || !hasArea(el)) return
    const holds = holdsControls || isRow || length > MAX_NAME
    const inside = this.tokens.splice(start)
    this.control(el, role, holds)
    if (holds) for (const token of inside) this.tokens.push(token)
    else this.prose = prose // Its words are its name, and no longer those of a box around it.
  }

  /** Emits an element that has no text of its own, and says whether it was one. @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style */
  replaced(el, tag, style) {
    switch (tag) {
      case 'br':
        this.emit('nl')
        return true
      case 'iframe': case 'frame':
        if (style.visibility === 'visible' && hasArea(el)) this.emit('fr', authoredName(el) || squeeze(el.getAttribute('title') ?? el.getAttribute('name')), idOf(el))
        this.controls++
        return true
      case 'canvas': case 'video': case 'audio':
        if (style.visibility === 'visible' && hasArea(el)) this.control(el, tag)
        return true
      case 'progress': case 'meter':
        this.write(` ${el.getAttribute('value') ?? '?'}/${el.getAttribute('max') ?? 1} `)
        return true
      case 'img': {
        const areas = [...(mapOf(el)?.querySelectorAll('area[href]') ?? [])]
        if (!areas.length && pointerRole(el, style.cursor, getComputedStyle(parentOf(el) ?? el).cursor)) return false
        const alt = pictureLabel(el)
        if (alt && style.visibility === 'visible') this.emit('im', alt)
        for (const area of areas) {
          this.write(' ')
          this.control(area, 'link')
        }
        return true
      }
    }
    return false
  }

  /** Opens the structure that an element stands for, if any. @param {Element} el @param {string} tag @param {Surroundings} here @param {boolean} inline */
  open(el, tag, here, inline) {
    if (here.code) return false
    const role = explicitRole(el) || STRUCTURE_ROLES[tag]
    if (tag === 'pre') {
      here.code = true
      this.emit('pre')
    } else if (role === 'heading') {
      this.emit('h', undefined, Number(el.ariaLevel ?? tag[1]) || 2)
    } else if (role === 'listitem' && !inline) {
      this.emit('li', undefined, ordinalOf(el, this.ordinals))
    } else if (role === 'row') {
      here.inCell = false
      if (!(this.columns.enter(el) || this.columns.parts.has(el) || isRowOfData(el))) return false
      this.emit('tr')
    } else if (role && /cell$|header$/.test(role)) {
      if (here.inCell) return false
      here.inCell = true
      const { before, after } = this.columns.padding(el)
      for (let empty = 0; empty < before; empty++) this.tokens.push({ k: 'td' }, { k: 'end' })
      this.emit('td', undefined, after || undefined)
    } else if (!inline && (REGIONS[role] === 'dialog' || (!here.inDialog && here.fixed && isBareModal(el)))) {
      here.inDialog = true
      this.emit('dlg', authoredName(el), isModal(el) ? 1 : 0)
    } else if (role && Object.hasOwn(REGIONS, role) && !inline) {
      this.emit('rg', REGIONS[role])
    } else {
      if (role?.endsWith('grid') || (role === 'table' && el.hasAttribute('aria-rowcount'))) this.note(this.columns.survey(el))
      return false
    }
    return true
  }

  /** @param {Element} el */
  close(el) {
    const sort = el.getAttribute('aria-sort')
    if (sort === 'ascending' || sort === 'descending') this.emit('note', `sorted ${sort}`)
    this.emit('end')
  }

  /** Words of ours, which plain text leaves out. @param {string} text */
  note(text) {
    if (text) this.tokens.push({ k: 'note', t: text }, { k: 'br' })
  }

  /** A custom element, or an empty box that takes up room, may have a closed root. @param {Element} el */
  suspect(el) {
    const shadow = shadowOf(el)
    if (shadow) findEditors(shadow)
    if (shadow || !(el instanceof HTMLElement)) return
    const height = el.offsetHeight
    if (probed.get(el) === height || (height === 0 && !el.localName.includes('-'))) return
    probed.set(el, height)
    suspects.push(el)
  }
}

/** An item's number in an ordered list, else 0. @param {Element} el @param {Map<Element, number>} counts */
function ordinalOf(el, counts) {
  const list = el.parentElement
  if (!(list instanceof HTMLOListElement) || getComputedStyle(el).listStyleType === 'none') return 0
  const ordinal = Number(el.getAttribute('value')) || (counts.get(list) ?? list.start - 1) + 1
  counts.set(list, ordinal)
  return ordinal
}

/** @param {number} id The element to read, or 0 for the page. @param {boolean} onScreen Only what is scrolled into view. */
function capture(id, onScreen) {
  const top = id ? element(id) : document.documentElement
  const walk = new Capture(onScreen ? (id ? top.getBoundingClientRect() : screenArea()) : undefined)
  suspects = []
  findEditors(document)
  lastRead = performance.now()
  const tokens = top ? walk.walk(top) : []
  if (!id && !onScreen) noteWalk(walk.stateful)
  return { tokens, cut: walk.cut, gone: sweep(), suspects: suspects.length, title: pageTitle(), url: location.href }
}
