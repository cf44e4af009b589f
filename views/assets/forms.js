// Sends the panes' forms and buttons, and says what came of each.
import { causeOf, complain, tell } from './messages.js';
import { byId, on, refresh } from './page.js';
import { go } from './pane.js';
import { localCopy, post } from './server.js';

/**
 * Does one thing at a time for a form or a button. A form shows its own errors.
 * @param {HTMLElement} source
 * @param {() => Promise<{ go?: string, notice?: string }>} send
 */
export async function act(source, send) {
  if (source.ariaBusy) return false;
  const report = source.querySelector('.form-error');
  source.ariaBusy = 'true';
  report?.replaceChildren();
  try {
    const next = await send();
    if (next.notice) tell(next.notice, 'warn');
    const address = next.go ?? source.dataset.then;
    // The person may have gone elsewhere meanwhile.
    if (address && source.isConnected) go(address);
    return true;
  } catch (error) {
    if (report?.isConnected) {
      report.textContent = causeOf(error);
      report.scrollIntoView({ block: 'nearest' });
    } else {
      complain(error);
    }
    return false;
  } finally {
    source.ariaBusy = null;
    refresh();
  }
}

/** @param {HTMLFormElement} form */
export const fieldsOf = (form) => new URLSearchParams(/** @type {string[][]} */ ([...new FormData(form)].filter(([, value]) => typeof value === 'string')));

// By the second click of two, the button may be another.
on('click', '[data-post], [data-done], [data-control=close_tab], form[method=post] .primary', (_, event) => {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopImmediatePropagation();
});
on('click', '[data-post]', (/** @type {HTMLElement} */ button) => {
  const { post: url = '', confirm: question } = button.dataset;
  if (!question || confirm(question)) void act(button, () => post(url));
});
on('submit', 'form[method=post]', async (/** @type {HTMLFormElement} */ form, event) => {
  event.preventDefault();
  byId(form.dataset.replaces ?? '')?.remove();
  if (!(await act(form, () => post(form.getAttribute('action') ?? '', fieldsOf(form))))) return;
  form.dispatchEvent(new Event('saved', { bubbles: true }));
  if ('clears' in form.dataset) form.reset();
});
on('input', 'form[method=post] [id]', (/** @type {HTMLElement} */ field, event) => field === event.target && field.toggleAttribute('data-keep', true));

on('click', 'a[download][href^="/"]', (/** @type {HTMLAnchorElement} */ link, event) => {
  event.preventDefault();
  localCopy(link.href).then((href) => {
    Object.assign(document.createElement('a'), { href, download: link.download }).click();
    URL.revokeObjectURL(href);
  }, complain);
});

// A new schedule starts with the login that is chosen now.
on('click', 'a[data-with-login]', (/** @type {HTMLAnchorElement} */ link) => {
  const [path, query] = link.hash.split('?');
  const choices = new URLSearchParams(query);
  choices.set('login', /** @type {HTMLSelectElement | null} */ (byId('field-login'))?.value ?? '');
  link.hash = `${path}?${choices}`;
});

on('click', '[data-start-here]', (/** @type {HTMLElement} */ button) => {
  const boxes = [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('input[name=keep]'))];
  const first = boxes.findIndex((box) => box.closest('li') === button.closest('li'));
  for (const [i, box] of boxes.slice(0, first + 1).entries()) {
    box.checked = i === first;
    box.toggleAttribute('data-keep', true);
  }
});

document.addEventListener('shown', () => {
  const zone = /** @type {HTMLInputElement | null} */ (document.querySelector('[data-local-zone]'));
  zone?.removeAttribute('data-local-zone');
  if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
});
