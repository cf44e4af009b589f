// The messages by which a page says that something was done.

const STATUSES = '[role=status],[role=alert],output,[aria-live],[class*=toast i],[class*=snackbar i],[class*=flash i],[class*=notification i],[class*=success i],.updated'
const COMPLAINTS = '[class*=error i],[class*=danger i],[class*=invalid i],[class*=warn i],[class*=fail i],[class*=negative i]'

/** The first words of each that can be seen, and that is no complaint. */
function statusTexts() {
  const shown = [...document.querySelectorAll(STATUSES)].slice(0, 100).filter(el => el.textContent.length < 400 && !el.matches(`${CONTROLS},${COMPLAINTS}`) && !el.querySelector(COMPLAINTS) && el.textContent.trim() && isVisible(el))
  const texts = shown.flatMap(el => [el, ...el.querySelectorAll('*')].filter(part => !UNRENDERED.has(part.localName) && !part.closest(CONTROLS) && isVisible(part)).flatMap(textRuns).find(text => /\p{L}{2}/u.test(text)) ?? [])
  return [...new Set(texts)].filter(text => !text.includes('\0')).slice(0, 10)
}
