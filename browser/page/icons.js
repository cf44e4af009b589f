// Names what has no words by what the page calls it.

const TOOLTIP_ATTRIBUTE = /^(?:.*-)?(?:(?:mat|p)?tooltip|tip|tipsy|tippy|title|hint|balloon)(?:-(?:content|text|title|label|html))?$/
const ICON_ATTRIBUTES = ['data-icon', 'icon', 'data-icon-name', 'data-lucide', 'data-feather', 'svgicon', 'fonticon']
const ICON_CLASS = /^(?:fa|bi|mdi|pi|ri|ti|bx[sl]?|la|ph|ic|ico|ion|lucide|feather|(?:[\w-]*?[-_])?[a-z]*icons?)[-_]+(.+)$/
/** What icon sets add to a name, or beside it, to choose a size or a style. */
const ICON_MODIFIER = /^(\d\w*|[bso]|fw|li|x*[sl]|sm|md|lg|line|rotate|flip|horizontal|vertical|border|pull|stack|fade|beat|before|after|wrapper|text|start|end|white|black)$/
const MAX_ICON = 64
/** An icon is near the top of its button, and anything deeper is content. */
const ICON_PARTS = 8

/** The text of a tooltip, wherever the page's library keeps it. @param {Element} el */
function tooltipOf(el) {
  const texts = ['title', 'alt', ...el.getAttributeNames().filter(name => TOOLTIP_ATTRIBUTE.test(name))].map(name => squeeze(el.getAttribute(name)?.replace(/<\/?[a-z][^<>]*>/g, ' ')))
  // Some libraries keep a setting or a reference there.
  return texts.find(text => text && !/^(true|false|top|bottom|left|right|tooltip|[#{].*)$/.test(text)) ?? ''
}

/** Whether an element's text is a word that an icon font draws as a picture. @param {Element} el */
function isLigature(el) {
  return /material-(icons|symbols)/.test(el.getAttribute('class') ?? '') && !el.firstElementChild
}

/** An element and the first few shown inside it. @param {Element} el */
function iconParts(el) {
  const parts = [el]
  for (const part of parts) {
    for (const child of childrenOf(part)) {
      if (parts.length === ICON_PARTS) return parts
      if (child instanceof Element && !UNRENDERED.has(child.localName) && getComputedStyle(child).display !== 'none') parts.push(child)
    }
  }
  return parts
}

/** The words of a name from an icon set, where even "x" means something. @param {string | null | undefined} name */
function iconWords(name) {
  const words = splitWords(name?.split(/[:#]/).at(-1) ?? '').filter(word => !ICON_MODIFIER.test(word) && !isHash(word))
  const telling = words.filter(word => (!FILLER_WORDS.has(word) || /^(image|link|circle|square)$/.test(word)) && !/^(fa|bi|mdi|octicon|lucide)$/.test(word))
  return telling.every(word => STATE_WORDS.has(word) || word === 'is') ? '' : telling.slice(0, 4).join(' ')
}

/** The name of an icon in its set or sprite. @param {Element} el */
function declaredIcon(el) {
  const declared = ICON_ATTRIBUTES.map(name => el.getAttribute(name))
  if (el.localName.endsWith('-icon')) declared.push(el.getAttribute('name'))
  if (el instanceof SVGUseElement) declared.push(el.href.baseVal.replace(/^[^#]*\/|\.svg$/g, ''))
  if (isLigature(el)) declared.push(el.textContent)
  declared.push(/^(\w+)Icon$/.exec(el.getAttribute('data-testid') ?? '')?.[1] ?? null)
  // "icon-left" and "fa-pull-right" place an icon, and don't name it.
  for (const name of el.classList) if (!/(icon|pull)-+(left|right)$|^(has|with|no)-/.test(name)) declared.push(ICON_CLASS.exec(name)?.[1] ?? null)
  return declared.map(iconWords).find(name => name.length > 2 || /^(x|up|ok)$/.test(name)) ?? ''
}

/** The name that the page gave to the icon in an element. @param {Element} el */
function drawnIconName(el) {
  const parts = iconParts(el)
  // A class on the button, such as "btn-icon-split", says less than one on the icon.
  return parts.map(part => tooltipOf(part) || ownLabel(part)).find(Boolean) ?? [...parts.slice(1), el].map(declaredIcon).find(Boolean) ?? ''
}

/** What the classes, ids and files in an element suggest, best first. @param {Element} el */
function nameClues(el) {
  const parts = iconParts(el)
  const files = parts.map(part => fileName(part.matches('img,input') ? part.getAttribute('src') : null))
  const identifiers = parts.flatMap(part => [part.getAttribute('data-action'), ...part.classList, part.getAttribute('id'), part.getAttribute('data-testid'), part.getAttribute('name')])
  return [...files, ...identifiers.map(name => identifierName(name ?? '')), appearanceOf(el).file].filter(Boolean)
}

/** Where a link leads, unless it stays on this page. @param {Element} el */
function lastPathPart(el) {
  if (!(el instanceof HTMLAnchorElement) || /^(#|javascript:|$)/.test(el.getAttribute('href') ?? '')) return ''
  return shorten(el.pathname.split('/').findLast(Boolean) ?? el.hostname, 40)
}

/** The best name for a control that has no words. @param {Element} el */
function wordlessName(el) {
  const icon = drawnIconName(el)
  if (icon) return icon
  const clues = nameClues(el)
  const telling = clues.find(namesAction) || iconParts(el).map(generatedSign).find(Boolean) || lastPathPart(el)
  if (telling) return telling
  const { shape } = appearanceOf(el)
  // Seats or swatches share a class, and each is given a colour of its own.
  const ownColor = el.hasAttribute('fill') || /background|fill/.test(el.getAttribute('style') ?? '')
  return [clues[0], !clues[0] || ownColor ? shape : ''].filter(Boolean).join(', ')
}

/** The name of an icon, such as "check", or '' for an element that is not one. @param {Element} el */
function iconName(el) {
  const { width, height } = el.getBoundingClientRect()
  if (Math.max(width, height) > MAX_ICON) return ''
  const parts = iconParts(el)
  if (WORDS.test(textWithin(el)) && !parts.some(isLigature)) return ''
  const isDrawn = parts.some(part => part.matches('svg,img,[role=img]') || declaredIcon(part) || isDrawnByStyle(part))
  if (!isDrawn) return ''
  const clues = nameClues(el)
  return drawnIconName(el) || clues.find(namesAction) || generatedSign(el) || (clues[0] ?? '')
}
