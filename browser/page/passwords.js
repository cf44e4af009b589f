// Fields whose values are in no reply. A password stays one after "show password" has made its field a plain one.

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

const CREDENTIAL_HINT = /password|cc-number|cc-csc|one-time-code/
/** How the subject of a name or a label ends, in lower case words, when its field holds a credential. "Token name" and "Max tokens" don't. */
const CREDENTIAL_WORDS = new RegExp(
  '(^pass|(^| )(\\w*pass ?(wor[dt]|wd|code|phrase)|kennwort|wachtwoord|contraseña|senha|mot de passe|pwd?|pin|t?otp|[2m]fa|cv[cv]|csc|secret|token|(api|access|secret|private|recovery) ?key' +
  '|(?<!(library|loyalty|member|membership|id) )(card|cc) ?(number|num|no)|(security|verification|recovery|backup|access|auth\\w*|sms|login|one time|digit|the|your) ?code))' +
  '( (code|number|digit|again|confirm\\w*|repeat|field|input|optional|required))*$')

/** Whether a label or an identifier names a credential. What is in brackets, or follows a preposition, only explains. @param {string | null} name */
function namesCredential(name) {
  const words = (name ?? '').slice(0, 200).replace(/\(.*?\)/g, ' ').replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase().replace(/\b(?!2fa)\d+|\d+\b|[^\p{L}\d]+/gu, ' ').replace(/ +/g, ' ').trim()
  return !/^(search|select|choose|filter) /.test(words) && CREDENTIAL_WORDS.test(words.replace(/ (for|to|we|from|that|sent|shown|on|in|of)( .*)?$/, ''))
}

/** The names and ids of password fields. "Show password" may put a plain field in one's place. @type {Set<string>} */
const passwordKeys = new Set()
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
  const key = el.name || el.id, isHeir = el.type === 'text' && passwordKeys.has(key)
  if (isOne || isHeir) passwordFields.add(el)
  if (isOne && key) passwordKeys.add(key)
  return isOne || isHeir
}

/** Whether a field's value is hidden. A read-only one, which nobody typed, shows: it is how a page hands out a new key. @param {Element} el */
function holdsCredential(el) {
  if (!isTextField(el) || !/^(text|textarea|password|tel|number)$/.test(el.type)) return isTextField(el) && secretFields.has(el)
  if (isPassword(el) || credentialFields.has(el) || secretFields.has(el)) return true
  const names = [el.name, el.id, el.placeholder, el.ariaLabel, ...[...labelsOf(el), ...referencedBy(el, 'aria-labelledby')].map(label => label.textContent)]
  const isOne = !el.readOnly && (CREDENTIAL_HINT.test(el.autocomplete) || names.some(namesCredential) || getComputedStyle(el).getPropertyValue('-webkit-text-security') === 'disc')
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
  if (!el || !document.hasFocus() || (isWholePage(el) && !widgetRole(el)) || el.matches('iframe,frame')) return null
  if (!isTextField(el)) return { plain: el instanceof HTMLSelectElement || (el instanceof HTMLElement && el.isContentEditable) }
  // Boxes of one character share a code, whatever they are called.
  if (el.maxLength === 1) for (const box of (el.form ?? document).querySelectorAll('input')) if (box.maxLength === 1) credentialFields.add(box)
  return { value: el.value, plain: !holdsCredential(el) }
}
