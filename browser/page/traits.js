// The ways to describe one element in a selector, each with a cost: how likely it is to break by another day.

/** @typedef {{part: Part, cost: number, isName?: boolean, unportable?: boolean}} Trait `unportable` when Playwright would read it otherwise. */

const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa']
const MAX_SELECTED_TEXT = 160
/** Attributes that say what state an element is in, or where it stands. */
const PASSING_ATTRIBUTE = /^data-(v-|.*(state|index|active|selected|checked|focus|hover|highlight|open|expand|disabled|loading|sort|side|align|placement|position|count|value|token|nonce|csrf|url|href|time|date))/

/** @param {string} value @returns {Part} */
const cssPart = value => ({ kind: 'css', value })

/** @param {string} value */
const cssString = value => `"${value.replace(/["\\]/g, '\\$&').replace(/[\n\r\f]/g, character => `\\${character.charCodeAt(0).toString(16)} `)}"`

/** Whether an identifier comes from a counter or a hash, and so will differ next time. @param {string} value */
const isGenerated = value => /\d|[:«]|^_r_/.test(value) || value.split(/[^\p{L}]+/u).some(isHash)

/** Whether a text changes by itself. The "now" of "Pay now" doesn't. @param {string} text */
const ticks = text => text.replace(/(?<!just)(?<=\p{L}) now\b/giu, '').search(TICKING) >= 0

/** @param {Element} el */
const stableClasses = el => [...el.classList].filter(name => !UTILITY.test(name) && !isStateClass(name) && !isGenerated(name) && !/(?<=[a-z]_[a-z-]+)__[\w-]{5}$/i.test(name))

/** @param {Element} el @param {boolean} reading Its text is data that is wanted, and no way to find it. @returns {Trait[]} */
function traitsOf(el, reading) {
  const role = roleOf(el), tag = CSS.escape(el.localName)
  const traits = [...attributeTraits(el, reading), ...nameTraits(el, reading)]
  for (const [i, name] of stableClasses(el).slice(0, 4).entries()) traits.push({ part: cssPart(`${tag}.${CSS.escape(name)}`), cost: 40 + i })
  if (role && el.hasAttribute('role')) traits.push({ part: cssPart(`[role=${cssString(el.getAttribute('role') ?? '')}]`), cost: /status|alert|dialog/.test(role) ? 18 : 45 })
  if (el instanceof HTMLInputElement && el.hasAttribute('type') && !isPassword(el)) traits.push({ part: cssPart(`input[type=${el.type}]`), cost: 44 })
  traits.push({ part: cssPart(tag), cost: /^(h1|main|dialog|output|canvas|textarea)$/.test(tag) ? 35 : 50 })
  return traits.sort((a, b) => a.cost - b.cost)
}

/** @param {Element} el @param {boolean} reading @returns {Trait[]} */
function attributeTraits(el, reading) {
  const tag = CSS.escape(el.localName)
  return el.getAttributeNames().flatMap(name => {
    const value = el.getAttribute(name) ?? '', test = `[${CSS.escape(name)}=${cssString(value)}]`
    if (!value || value.length > MAX_SELECTED_TEXT || veiled(value) !== value) return []
    if (TEST_IDS.includes(name)) return { part: cssPart(test), cost: isGenerated(value) ? 55 : 0 }
    if (name === 'id') return isGenerated(value) ? [] : { part: cssPart(`#${CSS.escape(value)}`), cost: 20 }
    if (name === 'name') {
      const choice = el.matches('[type=radio][value],[type=checkbox][value]') ? el.getAttribute('value') ?? '' : ''
      return { part: cssPart(tag + test + (choice && `[value=${cssString(choice)}]`)), cost: /\d/.test(value + choice) ? 62 : 22 }
    }
    if (/^(aria-label|placeholder|title|alt)$/.test(name)) return reading || /[\n\d]/.test(value) ? [] : { part: cssPart(tag + test), cost: 24 }
    if (name === 'href') return reading || /^#?$|^javascript:|\d|=/.test(value) ? [] : { part: cssPart(tag + test), cost: 30 }
    const isKey = (name.startsWith('data-') || name === 'col-id') && !PASSING_ATTRIBUTE.test(name) && /^[\w./:-]+$/.test(value) && !/^(true|false)$/.test(value)
    return isKey && !isGenerated(value.replace(':', '')) ? { part: cssPart(test), cost: 32 } : []
  })
}

/** @param {Element} el @param {boolean} reading @returns {Trait[]} */
function nameTraits(el, reading) {
  const role = roleOf(el), isField = FIELDS.has(role) || TOGGLES.has(role)
  if (reading && !isField && !authoredName(el)) return []
  const isNamed = widgetRole(el) || (role && authoredName(el)) || /^(heading|img)$/.test(role)
  const text = isNamed ? searchedName(el) : captionText(el)
  if (!text || text.length > MAX_SELECTED_TEXT || veiled(text) !== text) return []
  if (ticks(text)) {
    const steady = withoutTicking(text)
    return isNamed && steady && text.includes(steady) ? [{ part: { kind: 'role', value: role, name: steady }, cost: 34, isName: true, unportable: !isStandardName(el, text) }] : []
  }
  // A count, a cell's value or a list's choice changes with the data.
  const isData = isNamed ? role === 'combobox' && text.includes(squeeze(valueOf(el)) || '\0') && !nativeName(el) : el.closest('td,[role$=cell]') !== null
  const penalty = isData ? 40 : !/\d/.test(text) ? 0 : isField ? 13 : 21
  if (!isNamed) return [{ part: { kind: 'text', value: text, exact: true }, cost: 26 + penalty, isName: true }]
  const isOwn = isStandardName(el, text)
  const unportable = !isOwn || /^(date|editable|color|file)$/.test(role) || el.matches('summary,[list],select[multiple],select[size]') || (!el.hasAttribute('role') && isDrawnCheckbox(el))
  return [{ part: { kind: 'role', value: role, name: text, exact: true }, cost: (isOwn ? 10 : 33) + penalty, isName: true, unportable }]
}

/** The text of an element that has just one, as an item or a tile does. An editor's is what a job is about to change. @param {Element} el */
function captionText(el) {
  const text = squeeze(el.textContent)
  if (text.length > MAX_SELECTED_TEXT || drawnEditors.has(el)) return ''
  // Markup may split a caption, to underline its access key.
  const isOneLine = text.length <= 40 && el instanceof HTMLElement && el.innerText.trim() === text
  return isOneLine || [el, ...searchedIn(el)].some(part => textRuns(part).includes(text)) ? text : ''
}

/** Whether a name is the one that a browser computes, and none that we tidied or guessed. @param {Element} el @param {string} name */
function isStandardName(el, name) {
  const reader = new NameReader(el)
  if (!isTextField(el)) reader.read(el)
  const given = el instanceof HTMLInputElement && roleOf(el) === 'button' ? captionOf(el) : squeeze(reader.pieces.map(piece => piece.text).join(''))
  return name === (authoredName(el) || nativeName(el) || (el.localName === 'select' ? '' : given) || ownLabel(el) || squeeze(el.getAttribute('title') || el.getAttribute('placeholder')))
}
