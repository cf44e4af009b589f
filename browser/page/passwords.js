// Fields whose values are in no reply. A password stays one after "show password" has made its field a plain one.

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

const CREDENTIAL_HINT = /password|cc-number|cc-csc|one-time-code/
/** How a name or a label ends, in lower case words, when its field holds a credential. "Token name" and "Max tokens" don't. */
const CREDENTIAL_WORDS = new RegExp(
  '(^| )(\\w*pass ?(word|wd|code|phrase)|pass|pwd?|pin|t?otp|[2m]fa|cv[cv]|csc|secret|token|(api|access|secret|private|recovery) ?key|(card|cc) ?(number|num|no)' +
  '|(security|verification|confirmation|recovery|backup|access|auth\\w*|sms|login|one time|digit) ?code)( (code|number|again|confirm\\w*|repeat|field|input|optional|required))*$')

/** @type {Set<TextField>} */
const passwordFields = new Set()
/** Fields that hold a code, a key or a card's number. @type {Set<TextField>} */
const credentialFields = new Set()
/** @type {Set<string>} */
const reportedValues = new Set()

/** @param {Element | null} el @returns {el is TextField} */
const isTextField = el => el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement

/** @param {Element} el */
function isPassword(el) {
  if (!isTextField(el)) return false
  if (passwordFields.has(el)) return true
  const isOne = el.type === 'password' || (el.type === 'text' && /(^|[^a-z])(new|current|confirm)?passw(or)?d$/i.test(el.autocomplete || el.name))
  if (isOne) passwordFields.add(el)
  return isOne
}

/** Whether a field's value is hidden. A read-only one, which nobody typed, shows: it is how a page hands out a new key. @param {Element} el */
function holdsCredential(el) {
  if (!isTextField(el) || !/^(text|textarea|password|tel|number)$/.test(el.type)) return isTextField(el) && secretFields.has(el)
  if (isPassword(el) || credentialFields.has(el) || secretFields.has(el)) return true
  const names = [el.name, el.id, el.placeholder, el.ariaLabel, ...[...labelsOf(el), ...referencedBy(el, 'aria-labelledby')].map(label => label.textContent)]
  /** @param {string | null} name */
  const suggestsOne = name => name && CREDENTIAL_WORDS.test(name.slice(0, 200).replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase().replace(/\b(?!2fa)\d+|\d+\b|[^a-z\d]+/g, ' ').replace(/ +/g, ' ').trim())
  const isOne = !el.readOnly && (CREDENTIAL_HINT.test(el.autocomplete) || names.some(suggestsOne) || getComputedStyle(el).getPropertyValue('-webkit-text-security') === 'disc')
  if (isOne) credentialFields.add(el)
  return isOne
}

/** The values that the server hasn't heard of, so that it can hide them wherever else they turn up. @param {Set<TextField>} fields */
function newValues(fields) {
  // Each start of one that is being typed is no secret of its own.
  const values = [...fields].filter(field => !typing?.inputs.includes(field)).map(field => field.value).filter(value => value && !reportedValues.has(value))
  for (const value of values) reportedValues.add(value)
  for (const field of fields) if (!field.isConnected) fields.delete(field)
  return values
}

function newCredentials() {
  document.querySelectorAll('input[type=password]').forEach(isPassword)
  return { passwords: newValues(passwordFields), credentials: newValues(credentialFields) }
}

/** What a person is typing in, if that is in this document. A field that can't be seen into may hold anything. */
function personsField() {
  descendantsOf(document.documentElement).forEach(isPassword)
  const el = focused()
  if (!el || !document.hasFocus() || isWholePage(el) || el.matches('iframe,frame')) return null
  return isTextField(el) ? { value: el.value, plain: !holdsCredential(el) } : { plain: el instanceof HTMLElement && el.isContentEditable }
}
