// Shows the pane that the address names, with its filters and its page.
import { view } from './live.js';
import { causeOf, reportFetch } from './messages.js';
import { byId, morph, on, parse, refresh } from './page.js';
import { loader, localCopy, read } from './server.js';

const pane = byId('pane');

/** The address of what is on show. It is empty if that is only an error. */
let shown = '';

function place() {
  const [, path, query] = /^#([a-z-]+(?:\/\w[\w-]*)*)(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { path: path ?? 'activity', query: new URLSearchParams(query) };
}

function address() {
  const { path, query } = place();
  query.set('watching', view.session);
  return `/ui/panes/${path === 'live' ? 'activity' : path}?${query}`;
}

/** @param {string} url */
const pathOf = (url) => url.split('?')[0];

/**
 * What a pane is about. Nothing that the person did in one page, or for one session, carries over to another.
 * @param {string} url
 */
const pageOf = (url) => ['after', 'session'].map((name) => new URLSearchParams(url.split('?')[1]).get(name)).join();

/** @param {string} url */
function isHeld(url) {
  // Only these two panes are about the watched session.
  const key = (/** @type {string} */ other) => (/\/(console|network)\?/.test(other) ? other : other.replace(/watching=[^&]*/, ''));
  return key(url) === key(shown) && pane.querySelector('[data-holds] details[open]') !== null;
}

/**
 * @param {string} url
 * @param {string} html
 */
function show(url, html) {
  reportFetch('pane');
  if (isHeld(url)) {
    for (const row of parse(html).querySelectorAll('details[id]')) {
      const [old, fresh] = [byId(row.id)?.firstElementChild, row.firstElementChild];
      if (old && fresh) morph(old, fresh, 'outerHTML');
    }
    return;
  }
  if (pathOf(url) === pathOf(shown) && pageOf(url) === pageOf(shown)) {
    morph(pane, parse(html), 'innerHTML');
  } else {
    const hadFocus = pane.contains(document.activeElement);
    const typing = document.activeElement?.closest('#filters') && pathOf(url) === pathOf(shown);
    if (typing) morph(pane, parse(html), 'innerHTML');
    else pane.replaceChildren(parse(html));
    if (hadFocus && !typing) pane.focus();
  }
  shown = url;
  markPlace();
  loadDetails();
  document.dispatchEvent(new Event('shown'));
}

/**
 * @param {string} url
 * @param {unknown} error
 */
function fail(url, error) {
  reportFetch('pane', error);
  if (url === shown || document.querySelector('#pane form[method=post]') && pathOf(url) === pathOf(shown)) return;
  shown = '';
  pane.replaceChildren(problem(`This can't be shown yet. ${causeOf(error)}`));
  markPlace();
}

/** @param {string} textContent */
const problem = (textContent) => Object.assign(document.createElement('p'), { className: 'strip failure', textContent });

function markPlace() {
  const { path } = place();
  const list = (path.includes('/') ? path : byId('back')?.getAttribute('href')?.slice(1) ?? path).split('/')[0];
  document.body.toggleAttribute('data-live', path === 'live');
  for (const link of document.querySelectorAll('.rail .place')) {
    link.ariaCurrent = link.getAttribute('href') === `#${list}` ? 'page' : null;
  }
}

/** Fetches what is in view and is not there yet, is pending, or failed. */
function loadDetails() {
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (pane.querySelectorAll('[data-load], [data-picture]'))) {
    if (part.closest('details:not([open])') || (part.dataset.state && !part.querySelector('[data-pending]')) || part.dataset.state === 'loading') continue;
    part.dataset.state = 'loading';
    loadPart(part).catch((error) => {
      const message = problem(causeOf(error));
      // The server's own refusal would only come again.
      message.toggleAttribute('data-pending', !byId('outage').hidden || /can't be reached/.test(causeOf(error)));
      part.replaceChildren(message);
    }).finally(() => (part.dataset.state = 'loaded'));
  }
}

/** @param {HTMLElement} part */
async function loadPart(part) {
  const { load, picture = '' } = part.dataset;
  if (load) return morph(part, parse(await read(load)), 'innerHTML');
  const image = Object.assign(new Image(), { alt: 'The page when it failed', src: await localCopy(picture) });
  await image.decode();
  URL.revokeObjectURL(image.src);
  part.querySelector('.failure')?.remove();
  part.append(image);
}

const load = loader(address, show, fail);

/** @param {string} hash */
export function go(hash) {
  location.hash = hash;
  void load();
}

/**
 * Keeps a choice in the address, and goes back to the first page.
 * @param {HTMLInputElement | HTMLSelectElement} field
 */
function filter(field) {
  const { path, query } = place();
  const value = field instanceof HTMLInputElement && field.type === 'checkbox' && !field.checked ? '' : field.value;
  query.delete('after');
  if (value) query.set(field.name, value);
  else query.delete(field.name);
  history.replaceState(null, '', `#${path}${query.size > 0 ? `?${query}` : ''}`);
  refresh();
}

on('input', '#filters [name], [data-in-address]', filter);
on('submit', '#filters', (_, event) => event.preventDefault());
on('toggle', '#pane details', (/** @type {HTMLDetailsElement} */ row) => {
  if (row.open) for (const part of row.querySelectorAll('[data-load][data-state=loaded]')) part.removeAttribute('data-state');
  loadDetails();
  refresh();
});
document.addEventListener('refresh', () => {
  void load();
  loadDetails();
});
addEventListener('hashchange', () => {
  markPlace();
  void load();
});
void Promise.resolve().then(load);
