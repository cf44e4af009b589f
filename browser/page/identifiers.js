// Finds the words in a class, an id or a file name, and rejects those that a tool made up.

/** @param {string} words */
const wordSet = words => new Set(words.trim().split(/\s+/))

/** They come and go while the element stays the same thing. */
const STATE_WORDS = wordSet(`active inactive open opened closed hover hovered hovering over focus focused selected unselected checked
  unchecked current disabled enabled expanded collapsed pressed toggled highlight highlighted show shown showing visible hidden
  invisible loading busy dragging dragged animating on off clicked chosen`)

/** They say how a thing is built or styled, and not what it is for. */
const FILLER_WORDS = wordSet(`icon icons ico btn button buttons svg img image images glyph sprite sprites symbol only link item wrapper
  wrap container inner outer root base content control component element widget action tool toolbar default primary secondary
  tertiary success danger basic plain ghost subtle outline outlined filled fill solid regular light dark thin duotone brands sharp
  round rounded tiny mini small medium large big compact size fluid spin pulse inverse clickable draggable droppable sortable
  pointer ripple touch target mui mat mdc ant material symbols box cell tile swatch shape square circle rect dot color colour
  card blank spacer pixel transparent clearfix tooltip tooltipped div span alt`)

/** They say what pressing a thing does, so a name with one of them beats a name without. */
const ACTION_WORDS = wordSet(`add new create plus minus remove delete trash bin close dismiss clear cancel edit pencil save copy paste
  undo redo search find filter sort menu more settings help info next prev previous back forward up down left right first last
  play pause stop mute refresh reload send reply share print download upload star like favorite bookmark pin lock home user cart
  zoom expand toggle check tick increment decrement increase decrease bold italic underline drag handle resize attach calendar`)

const SHORT_WORDS = wordSet('up in out to ok go add del bin pin tag eye key map pen cog rss faq pdf csv zip cut run new top')

/** Classes of utility frameworks, and the names that libraries generate. */
const UTILITY = new RegExp(`[:[\\]/!@.%]|^-|^(${[
  '[mp][trblxyse]?|[whz]|(min|max)-[wh]|bg|text|font|border|rounded|shadow|ring|outline|opacity|flex|grid|gap|space|items|justify|self',
  'place|align|float|pull|col|row|order|inset|overflow|cursor|select-(none|all|text|auto)|pointer|transition|duration|ease|delay|animate',
  'transform|translate|rotate|scale|origin|leading|tracking|whitespace|object|aspect|shrink|grow|basis|size|fill|stroke|inline|block',
  'absolute|relative|fixed|sticky|static|position|group|peer|truncate|appearance|backdrop|blur|from|via|to|sr|visually|d|tw|u|no|not',
  '(top|bottom|left|right)-(\\d+|full|auto|px)|is|has|css|sc|jsx|jss|svelte|astro|emotion|ng|ember|radix|headlessui|react|rc|yui|ext|waves',
].join('|')})(-|\\d|$)`)

/** The words of `sendMail`, `send-mail` or `send_mail`. @param {string} identifier */
const splitWords = identifier => identifier.replace(/([a-z])(?=[A-Z])/g, '$1 ').toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean)

/** Whether a class says what state its element is in, as `is-open` and `tab--active` do. @param {string} name */
function isStateClass(name) {
  const words = splitWords(name)
  return words[0] === 'is' || words[0] === 'has' || STATE_WORDS.has(words.at(-1) ?? '') || /(^|-)(state|mod)-/.test(name)
}

/** Whether a run of letters and digits looks random. @param {string} part */
function isHash(part) {
  if (/\d[a-z]|\d{3}/i.test(part) && !/^\d+(px|x\d*)$/.test(part)) return true
  const humps = part.replace(/\d+$/, '').split(/(?=[A-Z])/).map(hump => hump.toLowerCase())
  if (humps.length === 1 || part === part.toUpperCase()) return /[b-df-hj-np-tv-xz]{5}/i.test(part)
  const unsayable = humps.filter(hump => !SHORT_WORDS.has(hump) && (hump.length < 3 || !/[aeiouy]/.test(hump)))
  return unsayable.length * 2 >= humps.length && !humps.some(hump => ACTION_WORDS.has(hump))
}

/** What an identifier says, once its hash, its library's prefix and its filler are gone. @param {string} identifier */
function tellingWords(identifier) {
  // CSS modules end a name with two underscores and a hash, which may happen to look like a word.
  const parts = identifier.replace(/(?<=[a-z]_[a-z-]+)__[\w-]{5}$/i, '').split(/[^\p{L}\p{N}]+/u).filter(part => !isHash(part))
  const words = parts.flatMap(splitWords).map(word => word.replace(/\d+$/, '')).filter(word => {
    const sayable = SHORT_WORDS.has(word) || (word.length > 3 && /^\p{L}+$/u.test(word) && /[aeiouy]|[^a-z]/.test(word))
    return sayable && !FILLER_WORDS.has(word) && !word.endsWith('icon')
  })
  return [...new Set(words)].slice(-4).join(' ')
}

/** A word that a great many different classes share is their library's. @type {(word: string) => boolean} */
const isLibraryWord = memoizeBriefly(word => {
  const classes = [...document.querySelectorAll(`[class*="${CSS.escape(word)}-"]`)].slice(0, 200).flatMap(el => [...el.classList])
  return !ACTION_WORDS.has(word) && new Set(classes.filter(name => name.includes(`${word}-`))).size > 8
})

/** @param {string} name A class or an id. */
const identifierName = name => (UTILITY.test(name) || isStateClass(name) ? '' : tellingWords(name).split(' ').filter(word => !word || !isLibraryWord(word)).join(' '))

/** What a picture's file name says. @param {string | null | undefined} address */
function fileName(address) {
  if (!address || /^(data|blob):/.test(address)) return ''
  const file = (address.split(/[?#]/)[0].split('/').at(-1) ?? '').split('.')[0].replace(/%[\da-f]{2}/gi, ' ')
  return tellingWords(file).split(' ').filter((word, i) => i === 0 || !STATE_WORDS.has(word)).join(' ')
}

/** A longer name is a phrase, which may hold such a word by chance. @param {string} name */
function namesAction(name) {
  const words = name.split(' ')
  return words.length <= 3 && words.some(word => ACTION_WORDS.has(word))
}
