// Steers a drag to its target while the page makes room, and tells where the dragged thing ended up.

/**
 * @typedef {{el: Element, parent: Element | null, index: number, box: DOMRect, placement: string}} Standing
 * @typedef {object} Drag
 * @property {Standing[]} source The element and the ancestors that may move with it, as they stood.
 * @property {Standing[]} target Likewise.
 * @property {Element} [list] Where it is to go, when the target only stands for that.
 * @property {Set<Element>} before What the lists around both held.
 * @property {string} text
 * @property {string} targetText
 * @property {boolean} [sorts] The page has been seen to keep a place for it.
 * @property {number} [slid] Which of the target's ancestors the page has slid aside.
 */

/** @type {Drag | undefined} */
let drag

/** @param {Element} a @param {Element} b */
const areAlike = (a, b) => a.localName === b.localName && a.classList[0] === b.classList[0]

/** @param {Element} el */
const isInFlow = el => el.checkVisibility() && !/absolute|fixed/.test(getComputedStyle(el).position)

/** @param {Element} el */
const indexOf = el => (el.parentElement ? childElements(el.parentElement).filter(other => other === el || isInFlow(other)).indexOf(el) : 0)

/** How a script has placed an element, apart from the flow. @param {Element} el */
function placementOf(el) {
  const { transform, position, left, top } = getComputedStyle(el)
  return position === 'absolute' ? `${transform} ${left} ${top}` : transform
}

/** @param {Element} el @returns {Standing} */
const standingOf = el => ({ el, parent: el.parentElement, index: indexOf(el), box: el.getBoundingClientRect(), placement: placementOf(el) })

/** The list that a heading, or a whole column, stands for: one like the list that the source is in, or one that takes drops. @param {Element} source @param {Element} target */
function listFor(source, target) {
  const homes = [...upFrom(parentOf(source))].slice(0, 6), around = [...upFrom(target)].slice(0, 6)
  /** @param {Element} el */
  const isList = el => el.childElementCount > 0 && (el.classList.length > 0 || /^(ul|ol|tbody)$/.test(el.localName))
  /** @param {Element} el */
  const isHeading = el => roleOf(el) === 'heading' || el.matches('header,legend,[class*=header],[class*=heading],[class*=title]')
  if (takesDrops(target)) return target
  // Beside a heading of its own kind, it is columns that are being put in order.
  const peer = around.findIndex(outer => [source, ...homes].some(own => own !== outer && areAlike(own, outer) && (own.classList.length > 0 || own.parentNode === outer.parentNode)))
  const heading = around.slice(0, peer < 0 ? 3 : peer).findIndex(isHeading)
  for (const column of heading < 0 ? [target] : around.slice(heading + 1, heading + 4)) {
    const inside = [column, ...descendantsOf(column)].filter(el => isVisible(el) && !encloses(source, el) && (heading < 0 || !encloses(el, target)))
    const following = inside.filter(el => el === target || target.compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING)
    const isItem = heading < 0 && peer === 0 && target.parentElement !== null && areAlike(target, source)
    const list = !isItem && (following.find(takesDrops) ?? following.find(el => (heading >= 0 || el !== target) && homes.some(home => isList(home) && !encloses(home, target) && areAlike(home, el))))
    if (list) return list
  }
}

/** @param {Element} el */
const showsGrip = el => /^(grab|move)$/.test(getComputedStyle(el).cursor)

/** The one part by which a row is dragged, if it has such a part. @param {number} id */
function handleOf(id) {
  const el = element(id)
  /** @param {Element} part */
  const isHandle = part => showsGrip(part) || /(^|[\s_-])(handle|grip)($|\s)|drag-?handle/i.test(part.getAttribute('class') ?? '')
  const handles = showsGrip(el) ? [] : [...el.querySelectorAll('*')].slice(0, 100).filter(part => part.checkVisibility() && isHandle(part) && !part.matches('[class*=resiz]'))
  return handles.length && handles.every(part => handles[0].contains(part)) ? describe(handles[0]) : null
}

/** The row or the card that a handle belongs to. @param {Element} handle @param {Element} target */
function carriedBy(handle, target) {
  const row = [...upFrom(handle)].slice(1, 5).find(outer => outer !== target && outer.parentNode === target.parentNode && areAlike(outer, target))
  return row && handle.getBoundingClientRect().width < 80 ? row : handle
}

/** @param {number} id @param {number} targetId */
function planDrag(id, targetId) {
  const target = element(targetId), source = carriedBy(element(id), target)
  /** @param {Element} el @param {Element} other */
  const chain = (el, other) => [...upFrom(el)].slice(0, 6).filter(outer => outer === el || !encloses(outer, other)).map(standingOf)
  const list = listFor(source, target)
  drag = { source: chain(source, target), target: chain(target, source), list, before: new Set(), text: squeeze(source.textContent), targetText: squeeze(target.textContent) }
  for (const holder of [list, ...[...drag.source, ...drag.target].map(({ parent }) => parent)]) for (const child of holder ? childElements(holder) : []) drag.before.add(child)
}

/** @param {Standing} was */
const hasMoved = was => was.el.isConnected && (was.el.parentElement !== was.parent || indexOf(was.el) !== was.index)

/** The place that the page keeps for the thing: itself, once it has been moved, or a placeholder. @param {Drag} plan */
function slotOf(plan) {
  const holders = [plan.list, ...[...plan.target, ...plan.source].map(({ parent }) => parent)].filter(holder => holder && !isWholePage(holder))
  const placeholder = holders.flatMap(holder => (holder ? childElements(holder) : [])).find(el => !plan.before.has(el) && isInFlow(el) && hasArea(el))
  return plan.source.find(was => hasMoved(was) && isInFlow(was.el))?.el ?? placeholder
}

/** The middle of the part of a box that is on screen. @param {DOMRect} box */
function middleOf({ left, right, top, bottom }) {
  return { x: (Math.max(left, 0) + Math.min(right, innerWidth)) / 2, y: (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2 }
}

/** A point past an item's middle, where a sortable list swaps. @param {DOMRect} box @param {Point} way Which way is past. */
function pastMiddle(box, way) {
  const { x, y } = middleOf(box)
  return { x: x + Math.sign(way.x) * Math.min(box.width / 4, 12), y: y + Math.sign(way.y) * Math.min(box.height / 4, 12) }
}

/** Where the pointer must go now, and what the page shows of a drop: in its place, not yet, or nowhere near. @returns {{point: Point, placed?: boolean, astray?: boolean, elsewhere?: boolean}} */
function steerDrag() {
  const plan = drag
  if (!plan) throw new Fault('stale_ref', 'The page was replaced during the drag.')
  const goal = plan.list ?? plan.target[0].el, slot = slotOf(plan)
  plan.sorts ||= slot !== undefined
  if (goal.isConnected && !pointsOn(goal).length) bringIntoView(goal, 'nearest')
  if (plan.list) {
    const box = goal.getBoundingClientRect(), last = childElements(goal).findLast(el => plan.before.has(el) && isInFlow(el))?.getBoundingClientRect()
    const point = middleOf(box), astray = slot !== undefined && !encloses(goal, slot)
    // The end of the list, which is below its last item if there is room.
    if (last && last.width > box.width / 2) point.y = Math.min(last.bottom + 10, box.bottom - 4, innerHeight - 4)
    return { point, placed: slot && !astray, astray, elsewhere: astray }
  }
  const from = plan.source[0].box, to = plan.target[0].box
  const way = Math.abs(to.y - from.y) > Math.abs(to.x - from.x) ? { x: 0, y: to.y - from.y } : { x: to.x - from.x, y: 0 }
  // Some lists only slide their items aside until the drop, and the place to go to is where the target was.
  const slid = plan.target.findIndex(({ el, placement }) => !el.isConnected || placementOf(el) !== placement)
  if (slid >= 0) plan.slid = slid
  if (plan.slid !== undefined) {
    const holder = plan.target[plan.slid + 1], now = holder?.el.isConnected ? holder.el.getBoundingClientRect() : undefined
    return { point: pastMiddle(now ? new DOMRect(to.x + now.x - holder.box.x, to.y + now.y - holder.box.y, to.width, to.height) : to, way) }
  }
  const item = slot && plan.target.find(({ el }) => el.parentElement === slot.parentElement)
  if (!slot || !item) {
    const astray = slot !== undefined && !encloses(goal, slot)
    return { point: pastMiddle(goal.getBoundingClientRect(), way), astray, elsewhere: astray && plan.source.every(({ parent }) => parent !== slot?.parentElement) }
  }
  const own = plan.source.find(({ parent }) => parent === item.parent), gap = indexOf(slot) - indexOf(item.el)
  // In its own list it takes the target's place. In another, either side will do.
  const wanted = own ? Math.sign(item.index - own.index) : gap > 0 ? 1 : -1
  const box = item.el.getBoundingClientRect(), isRow = box.width < (item.parent?.clientWidth ?? 0) / 1.5
  return { point: pastMiddle(box, { x: isRow ? wanted : 0, y: isRow ? Math.sign(box.y - slot.getBoundingClientRect().y) : wanted }), placed: gap === wanted, astray: gap !== wanted, elsewhere: Math.abs(gap) > 1 }
}

/** An element or, if the page drew it anew, the one like it. @param {Element} el @param {string} text */
function sameAs(el, text) {
  if (el.isConnected || !text) return el.isConnected ? el : undefined
  const twins = descendantsOf(document.documentElement).filter(other => areAlike(other, el) && squeeze(other.textContent) === text && isVisible(other))
  return twins.length === 1 || twins.every(twin => encloses(twins[0], twin)) ? twins.at(-1) : undefined
}

/** Says where an item is, by its list's name and its neighbour. @param {Element} item */
function placeOf(item) {
  const name = item.parentElement && listName(item.parentElement), previous = item.previousElementSibling
  const neighbour = previous && shorten(textWithin(previous), 40)
  return [name && `in ${JSON.stringify(name)}`, neighbour ? `after ${JSON.stringify(neighbour)}` : previous ? `in place ${indexOf(item) + 1}` : 'first'].filter(Boolean).join(', ')
}

/** Where the thing is, if that is not where it was to go. It `stayed` when it never left, and was `expected` to move when the page is known to sort. */
function judgeDrag() {
  const plan = drag
  drag = undefined
  const source = plan && sameAs(plan.source[0].el, plan.text), target = plan && sameAs(plan.target[0].el, plan.targetText)
  // A zone unlike the thing's own list may take what it carries, and leave it there.
  const moves = plan?.source.some(({ parent }) => plan.list?.classList.length && parent && areAlike(parent, plan.list))
  if (plan?.list?.isConnected && moves && !source && plan.text && !squeeze(document.body.textContent).includes(plan.text.slice(0, 20)) && childElements(plan.list).every(el => plan.before.has(el))) return { place: 'off the page' }
  if (!plan || !source || !target || !isVisible(source)) return {}
  const chain = [...upFrom(source)].slice(0, plan.source.length), targets = [...upFrom(target)].slice(0, plan.target.length)
  const list = plan.list && (plan.list.isConnected ? plan.list : listFor(source, target) ?? targets.at(-1))
  if (encloses(list ?? target, source)) return {}
  const redrawn = source !== plan.source[0].el
  const moved = chain.find((el, i) => (redrawn ? indexOf(el) !== plan.source[i].index : hasMoved(plan.source[i])))
    ?? (redrawn && !overlaps(source.getBoundingClientRect(), plan.source[0].box) ? chain.find(el => el.nextElementSibling ?? el.previousElementSibling) : undefined)
  const holder = list ?? plan.target.at(-1)?.parent
  const copied = holder && plan.text && childElements(holder).some(el => !plan.before.has(el) && !encloses(el, source) && squeeze(el.textContent).includes(plan.text) && !redrawn)
  if (copied) return {}
  const peer = chain.find(el => targets.some(other => other.parentElement === el.parentElement && areAlike(el, other)))
  const slid = peer && !list && !redrawn && placementOf(peer) !== plan.source[chain.indexOf(peer)].placement
  if (slid && overlaps(peer.getBoundingClientRect(), plan.target[0].box)) return {}
  if (!moved) return list || plan.sorts || peer ? { place: placeOf(peer && !list ? peer : source), stayed: true, expected: plan.sorts || moves, beside: peer && !list && squeeze(target.textContent) === plan.targetText } : {}
  const { x, y } = middleOf(moved.getBoundingClientRect())
  const beside = targets.some(el => (el.parentElement === moved.parentElement && Math.abs(indexOf(el) - indexOf(moved)) === 1) || (el !== targets.at(-1) && encloses(el, moved)))
  const nested = targets.slice(0, 3).some(el => el.matches('li,[role=treeitem]') && encloses(el, moved))
  const over = [plan.target[0].box, target.getBoundingClientRect()].some(box => overlaps(box, new DOMRect(x, y, 1, 1)))
  return !list && (beside || nested || over) ? {} : { place: placeOf(moved) }
}

/** What a list is called: by its author, or by the heading above it. @param {Element} list */
function listName(list) {
  for (const outer of [...upFrom(list)].slice(0, 3)) {
    const previous = outer.previousElementSibling
    const above = previous && !previous.firstChild && !areAlike(previous, outer) ? previous.previousElementSibling : previous // Past a rule.
    const heading = above?.matches('h1,h2,h3,h4,h5,h6,header,legend,[role=heading],[class*=header],[class*=title]') ? above : undefined
    const name = authoredName(outer) || (heading && heading.getBoundingClientRect().bottom <= outer.getBoundingClientRect().top + 8 && textWithin(heading))
    if (name) return shorten(name, CONTAINER_NAME)
    if (above && hasArea(above) && areAlike(above, outer)) break
  }
  return ''
}
