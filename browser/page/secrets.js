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
  if (isTextField(el) && el.selectionStart !== el.selectionEnd) return isPassword(el) || secretFields.has(el) || veiled(el.value) !== el.value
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
