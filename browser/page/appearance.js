// Describes an element by how it is drawn: "red square", or the file of its background.

/** @typedef {{shape: string, file: string}} Appearance */

/** Each colour's name, after the hue in degrees at which it ends. @type {[number, string][]} */
const HUES = [[15, 'red'], [45, 'orange'], [70, 'yellow'], [165, 'green'], [195, 'cyan'], [255, 'blue'], [290, 'purple'], [320, 'magenta'], [340, 'pink'], [361, 'red']]
/** @type {Record<string, string>} */
const DARK_COLORS = { orange: 'brown', yellow: 'olive', cyan: 'teal', magenta: 'purple', pink: 'purple' }
/** @type {Record<string, string>} */
const POLYGONS = { 3: 'triangle', 5: 'pentagon', 6: 'hexagon' }

/** What each element looked like, and its markup at the time. @type {WeakMap<Element, {markup: string, appearance: Appearance}>} */
const appearances = new WeakMap()

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let colorCanvas

/** Red, green, blue and alpha, from 0 to 1. Painting converts any colour space. @param {string} color */
function channelsOf(color) {
  if (color.startsWith('rgb')) return [...(color.match(/[\d.]+/g) ?? []), '1'].map((number, i) => Number(number) / (i < 3 ? 255 : 1))
  colorCanvas ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })
  if (!colorCanvas || !CSS.supports('color', color)) return [0, 0, 0, 0]
  colorCanvas.clearRect(0, 0, 1, 1)
  colorCanvas.fillStyle = color
  colorCanvas.fillRect(0, 0, 1, 1)
  return [...colorCanvas.getImageData(0, 0, 1, 1).data].map(channel => channel / 255)
}

/** The everyday word for a computed colour, or '' if it is clear. @param {string} color */
function colorName(color) {
  const [red, green, blue, alpha] = channelsOf(color)
  if (alpha < 0.1) return ''
  const high = Math.max(red, green, blue), low = Math.min(red, green, blue), range = high - low
  if (range < 0.12) return high < 0.2 ? 'black' : low > 0.94 ? 'white' : 'grey'
  const sixths = high === red ? (green - blue) / range : high === green ? 2 + (blue - red) / range : 4 + (red - green) / range
  const name = HUES.find(([end]) => (sixths * 60 + 360) % 360 < end)?.[1] ?? ''
  if (high < 0.66) return DARK_COLORS[name] ?? name
  return low > 0.6 && (name === 'red' || name === 'magenta') ? 'pink' : name
}

/** @param {Element} el @param {CSSStyleDeclaration} style */
function outlineName(el, style) {
  const { width, height } = el.getBoundingClientRect()
  const isEven = Math.abs(width - height) <= Math.max(width, height) / 8
  if (el instanceof SVGPolygonElement) return POLYGONS[el.points.length] ?? 'polygon'
  if (el.matches('line,polyline') || (el.localName === 'path' && style.fill === 'none')) return 'line'
  if (el.localName === 'path') return 'shape'
  const radius = parseFloat(style.borderTopLeftRadius) / (style.borderTopLeftRadius.endsWith('%') ? 100 : Math.max(width, height))
  if (el.matches('circle,ellipse') || radius >= 0.45) return isEven ? 'circle' : 'oval'
  return isEven ? 'square' : 'rectangle'
}

/** @param {Element} el */
function shapeName(el) {
  const style = getComputedStyle(el)
  const color = el instanceof SVGGeometryElement ? (el.localName !== 'line' && colorName(style.fill)) || colorName(style.stroke) : colorName(style.backgroundColor)
  return color && `${color} ${outlineName(el, style)}`
}

/** The styles of an element and of its pseudo-elements. @param {Element} el */
const stylesOf = el => [null, ...PSEUDO_ELEMENTS].map(pseudo => getComputedStyle(el, pseudo))

/** @param {CSSStyleDeclaration} style */
const pictureAddress = style => /url\("([^"]*)/.exec(style.content + style.backgroundImage + style.maskImage)?.[1]

/** Whether CSS draws a picture or a glyph in an element. @param {Element} el */
const isDrawnByStyle = el => stylesOf(el).some(style => pictureAddress(style) || /^"[^"]/.test(style.content))

/** An element's attributes, less those that only hold a state. @param {Element | null} el */
function statelessMarkup(el) {
  if (!el) return ''
  const names = el.getAttributeNames().filter(name => name !== 'class' && !name.startsWith('aria-') && !isStateClass(name) && !/^(tabindex|data-state)$/.test(name))
  return [...[...el.classList].filter(name => !isStateClass(name)), ...names.map(name => el.getAttribute(name))].join(' ')
}

/**
 * How an element looked when its markup last changed. Hovering or selecting it often repaints it, which must not rename it.
 * @param {Element} el @returns {Appearance}
 */
function appearanceOf(el) {
  const parts = iconParts(el)
  const markup = [parentOf(el), ...parts].map(statelessMarkup).join('|')
  const known = appearances.get(el)
  if (known?.markup === markup) return known.appearance
  // A native button's own grey says less than what is drawn on it.
  const painted = el.localName === 'button' ? [...parts.slice(1), el] : parts
  const styles = parts.flatMap(stylesOf)
  const appearance = {
    shape: painted.map(shapeName).find(Boolean) ?? (colorName(styles[0].borderTopColor) && parseFloat(styles[0].borderTopWidth) ? `empty ${outlineName(el, styles[0])}` : ''),
    file: styles.map(style => fileName(pictureAddress(style))).find(Boolean) ?? '',
  }
  if (hasArea(el)) appearances.set(el, { markup, appearance })
  return appearance
}
