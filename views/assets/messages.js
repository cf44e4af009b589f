// Tells the person what they didn't see happen.
import { byId } from './page.js';

const passingMs = 4000;
const maxShown = 3;

/** @type {Map<string, Error>} */
const outages = new Map();

/**
 * Shows a message. Unless it is good news, it stays until it is closed.
 * @param {string} text
 * @param {'good' | 'warn' | 'bad'} tone
 */
export function tell(text, tone) {
  const template = /** @type {HTMLTemplateElement} */ (byId('message'));
  const message = /** @type {HTMLElement} */ (document.importNode(template.content, true).firstElementChild);
  const [words, close] = message.children;
  words.textContent = text;
  message.dataset.tone = tone;
  close.addEventListener('click', () => message.remove());
  // A warning may hold a secret that is shown only once, so only errors make way.
  const errors = [...document.querySelectorAll('#messages > div[data-tone=bad]')];
  for (const old of errors.slice(0, 1 - maxShown)) old.remove();
  for (const old of document.querySelectorAll('#messages > div')) if (old.firstElementChild?.textContent === text) old.remove();
  byId('messages').append(message);
  if (tone === 'good') setTimeout(() => message.remove(), passingMs);
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const complain = (error) => tell(causeOf(error), 'bad');

/**
 * Says that what is on show may be old, for as long as any part can't be fetched.
 * @param {string} part
 * @param {unknown} [error] none, once it could
 */
export function reportFetch(part, error) {
  if (error instanceof Error) outages.set(part, error);
  else outages.delete(part);
  const [first] = outages.values();
  const [words, signIn] = /** @type {HTMLCollectionOf<HTMLElement>} */ (byId('outage').children);
  const text = first ? `${first.message} What you see may be old.` : '';
  if (words.textContent !== text) words.textContent = text;
  signIn.hidden = first?.cause !== 401;
  byId('outage').hidden = !first;
}
