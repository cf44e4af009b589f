// Keeps a secret from being read piece by piece: by selectors that guess at it, by a selection, or by editing it.

/** Those of this document's site. A common one could be any word. @type {{value: string, common: boolean}[]} */
let secrets = []
/** The fields that one was typed into. @type {WeakSet<Element>} */
const secretFields = new WeakSet()

const ownOrigin = () => self.origin
/** @param {typeof secrets} known */
const learnSecrets = known => void (secrets = known)

/** @param {number} id */
const conceal = id => void secretFields.add(element(id))

/** Hides the value of a code's field, or of each box in its row. @param {number} id */
function concealCode(id) {
  for (let /** @type {Element | undefined} */ box = element(id); box; box = nextBox(box)) if (isTextField(box)) credentialFields.add(box)
}

/** A text in which nothing matches a secret's place. It keeps its length. @param {string} text */
const veiled = text => secrets.reduce((rest, { value }) => rest.replaceAll(value, '\0'.repeat(value.length)), text)

/** CSS whose tests of attributes fail wherever the attribute holds a secret, as a framework's copy of a password does. @param {string} css */
function blindToSecrets(css) {
  const mirrored = [...document.querySelectorAll('input[type=password]'), ...passwordFields, ...credentialFields].flatMap(field => field.getAttribute('value') || [])
  if (!css.includes('=') || !(secrets.length || mirrored.length)) return css
  const sheet = new CSSStyleSheet()
  sheet.insertRule(`${css} {}`)
  // The browser's own spelling has no comments, and quotes each value.
  return /** @type {CSSStyleRule} */ (sheet.cssRules[0]).selectorText.replace(/\\.|"(?:[^"\\]|\\.)*"|\[((?:[^\]"\\=]|\\.)+?)[~|^$*]?="(?:[^"\\]|\\.)*"(?: [is])?\]/gs, (test, name) => {
    if (!name) return test
    const isValue = /(^|\|)value$/i.test(name)
    const holders = [
      ...secrets.filter(({ common }) => isValue || !common).map(({ value }) => `[${name}*="${CSS.escape(value)}"]`),
      ...(isValue ? mirrored.map(value => `[${name}="${CSS.escape(value)}"]`) : []),
    ]
    return holders.length ? `${test}:not(${holders})` : test
  })
}

/** Whether any of a password or a secret is selected. */
function selectsSecret() {
  const el = focused(), selection = getSelection()
  if (isTextField(el) && (el.selectionStart === null || el.selectionStart !== el.selectionEnd)) return isPassword(el) || secretFields.has(el) || veiled(el.value) !== el.value
  if (!secrets.length || !selection?.rangeCount || selection.isCollapsed) return false
  const range = selection.getRangeAt(0).cloneRange()
  range.setStartBefore(range.startContainer)
  range.setEndAfter(range.endContainer)
  return secrets.some(({ value, common }) => !common && String(range).includes(value))
}

// A part of a secret is in no mask, so an edit adds to its end or replaces it all.
addEventListener('beforeinput', event => {
  const el = focused()
  if (!isTextField(el) || !secretFields.has(el) || veiled(el.value) === el.value) return
  if (event.inputType.startsWith('history')) event.preventDefault()
  else if (!event.inputType.startsWith('insert') || el.selectionStart !== el.value.length) el.select()
}, true)

/** The elements that are drawn as dots for a picture, with their own styles. @type {Map<HTMLElement, string | null>} */
const dotted = new Map()

/** Draws shown passwords, and any text with a secret, as dots. It says whether there were any. */
function dotSecrets() {
  const strong = secrets.filter(({ common }) => !common)
  /** @param {string} text */
  const hasOne = text => strong.some(({ value }) => text.includes(value))
  /** @param {Element} el */
  const showsOne = el => (isTextField(el) ? secretFields.has(el) || hasOne(el.value) : [...el.childNodes].some(node => node instanceof Text && hasOne(node.data)))
  const shown = [...[...passwordFields].filter(field => field.type !== 'password' && field.value), ...(secrets.length ? descendantsOf(document.documentElement).filter(showsOne) : [])]
  for (const el of shown) {
    if (!(el instanceof HTMLElement) || dotted.has(el)) continue
    dotted.set(el, el.getAttribute('style'))
    el.style.setProperty('-webkit-text-security', 'disc', 'important')
  }
  return dotted.size > 0
}

function undotSecrets() {
  for (const [el, style] of dotted) {
    el.style.removeProperty('-webkit-text-security')
    if (style === null && !el.getAttribute('style')) el.removeAttribute('style')
  }
  dotted.clear()
}
