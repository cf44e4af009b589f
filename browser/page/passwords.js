// A password stays one after "show password" has made its field a plain one.

/** @type {Set<HTMLInputElement | HTMLTextAreaElement>} */
const passwordFields = new Set()
/** @type {Set<string>} */
const reportedPasswords = new Set()

/** @param {Element} el */
function isPassword(el) {
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) return false
  if (passwordFields.has(el)) return true
  const isOne = el.type === 'password' || (el.type === 'text' && /(^|[^a-z])(new|current|confirm)?passw(or)?d$/i.test(el.autocomplete || el.name))
  if (isOne) passwordFields.add(el)
  return isOne
}

/** The passwords that the server hasn't heard of, so that it can hide them wherever else they turn up. */
function newPasswords() {
  document.querySelectorAll('input[type=password]').forEach(isPassword)
  // Each start of a password that is being typed is no secret of its own.
  const values = [...passwordFields].filter(field => !typing?.inputs.includes(field)).map(field => field.value).filter(value => value && !reportedPasswords.has(value))
  for (const value of values) reportedPasswords.add(value)
  for (const field of passwordFields) if (!field.isConnected) passwordFields.delete(field)
  return values
}
