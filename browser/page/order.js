// Reads boxes in the order in which they are on screen, where a page has placed them out of the markup's.

/** @param {(Element | string)[]} parts An element's children. @param {CSSStyleDeclaration} style @param {string} display */
function inScreenOrder(parts, style, display) {
  if (parts.length < 2) return parts
  const boxes = parts.filter(part => typeof part !== 'string')
  if (boxes.length < 2) return parts
  const isFlex = display.endsWith('flex'), isGrid = display.endsWith('grid')
  /** @param {Element} el */
  const isPlaced = el => getComputedStyle(el).getPropertyValue('position') === 'absolute'
  const placed = isPlaced(boxes[0]) && isPlaced(boxes[boxes.length - 1]) && boxes.every(el => isPlaced(el) || !el.checkVisibility())
  if (!(placed || isFlex || isGrid) || parts.some(part => typeof part === 'string' && part.trim())) return parts
  /** @param {Element} el */
  const isReordered = el => {
    const own = getComputedStyle(el)
    return own.getPropertyValue('order') !== '0' || (isGrid && !/^(auto|span)/.test(own.getPropertyValue('grid-row-start') + own.getPropertyValue('grid-column-start').replace('auto', '')))
  }
  const reordered = placed || (isFlex && style.getPropertyValue('flex-direction').endsWith('reverse')) || boxes.some(isReordered)
  return reordered ? byPosition(boxes, style.direction === 'rtl') : parts
}

/** Sorts boxes into bands from the top down, and each band along the line. Layers, and boxes with no size, keep their order. @param {Element[]} elements @param {boolean} rightToLeft */
function byPosition(elements, rightToLeft) {
  const all = elements.map((el, index) => ({ el, index, box: el.getBoundingClientRect() }))
  const sized = all.filter(({ box }) => box.width && box.height).sort((a, b) => a.box.top - b.box.top)
  /** @type {(typeof all)[]} */
  const bands = []
  let bottom = -Infinity
  for (const one of sized) {
    const starts = one.box.top + Math.min(one.box.height / 2, 8) >= bottom
    if (starts) bands.push([])
    bottom = starts ? one.box.bottom : Math.min(bottom, one.box.bottom)
    bands[bands.length - 1].push(one)
  }
  const sorted = bands.flatMap(band => band.sort((a, b) => (rightToLeft ? b.box.right - a.box.right : a.box.left - b.box.left) || a.box.top - b.box.top || a.index - b.index))
  let next = 0
  return all.map(({ el, box }) => (box.width && box.height ? sorted[next++].el : el))
}
