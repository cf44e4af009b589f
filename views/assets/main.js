// Keeps the page in step with the server: the pane that the address names, the
// session on show, and a "refresh" event on which htmx fetches what is visible.
import { keyHeader } from './key.js';
import { mark, view, watch } from './live.js';
import { byId, complain, download, listen } from './page.js';
import { takeOver } from './takeover.js';

/** @typedef {{ kind?: string, session?: string, run?: string, fields?: any }} Entry */

const refreshGapMs = 250;
const idleRefreshMs = 1500;
// Following waits for this much quiet before it leaves a session for a busier one.
const followAfterMs = 4000;
const reasoningShown = 400;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const picker = /** @type {HTMLSelectElement} */ (byId('sessions'));
/** @type {Map<string, { step: number, text: string }>} */
const reasoning = new Map();
/** The session that the person chose. With none, the view follows the activity. */
let pinned = new URLSearchParams(location.search).get('session') ?? '';
let lastActive = -Infinity;
let refreshTimer = 0;
let stopListening = () => {};

function refresh() {
  refreshTimer ||= setTimeout(() => {
    refreshTimer = 0;
    if (!document.hidden) document.body.dispatchEvent(new Event('refresh'));
  }, refreshGapMs);
}

function showPane() {
  const path = /^#([a-z]+(\/\w[\w.%-]*)?)$/.exec(location.hash)?.[1] ?? 'activity';
  for (const link of document.querySelectorAll('.rail .place')) {
    link.ariaCurrent = link.getAttribute('href') === `#${path.split('/')[0]}` ? 'page' : null;
  }
  // The promise is rejected, with no reason, when a newer request replaces this one. htmx logs a real failure itself.
  htmx.ajax('GET', `/ui/panes/${path}`, { source: byId('pane'), target: byId('pane'), swap: 'innerHTML' }).catch(() => {});
}

/** @param {string} session */
function showSession(session) {
  if (session !== view.session) {
    takeOver(false);
    watch(session);
  }
  refresh();
}

/** @param {string} session */
function pin(session) {
  pinned = session;
  history.replaceState(null, '', `/${session && `?${new URLSearchParams({ session })}`}${location.hash}`);
  showSession(session || view.session);
}

/** @param {Entry} entry */
function follow({ kind, session }) {
  if (!session || !['tab.opened', 'operation.started', 'pointer.used'].includes(kind ?? '')) return;
  if (!pinned && !view.driving && !view.paused && (view.ended || view.width === 0 || performance.now() - lastActive > followAfterMs)) showSession(session);
  if (session === view.session) lastActive = performance.now();
}

/** @param {Entry} entry */
function read(entry) {
  const { kind, run = '', fields } = entry;
  if (kind === 'run.thinking') {
    const before = reasoning.get(run);
    const text = (before && before.step === fields.step ? before.text : '') + fields.text;
    reasoning.set(run, { step: fields.step, text: text.length > reasoningShown ? `…${text.slice(-reasoningShown)}` : text });
    return showReasoning();
  }
  if (kind === 'run.changed') reasoning.delete(run);
  follow(entry);
  if (kind === 'pointer.used' && entry.session === view.session) mark(fields);
  refresh();
}

function showReasoning() {
  for (const element of document.querySelectorAll('[data-reasoning]')) {
    element.textContent = reasoning.get(element.getAttribute('data-reasoning') ?? '')?.text ?? '';
  }
}

/** @param {boolean} up */
function connected(up) {
  const status = byId('connection');
  status.textContent = up ? 'Connected' : 'Reconnecting…';
  status.dataset.tone = up ? 'good' : 'warn';
  if (up && byId('pane').childElementCount === 0) showPane();
  refresh();
}

// A browser allows six connections to a server, so a hidden page gives up its own.
function connect() {
  stopListening();
  if (!document.hidden) stopListening = listen('/v1/events', { message: read, connected });
}

/**
 * @param {string} name
 * @param {(detail: any, event: Event) => void} handle
 */
function onHtmx(name, handle) {
  document.body.addEventListener(`htmx:${name}`, (event) => handle(/** @type {CustomEvent} */ (event).detail, event));
}

// A refresh leaves alone what the person has opened or is using, and what was loaded apart.
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name) => name !== 'open';
Idiomorph.defaults.callbacks.beforeNodeMorphed = (node) =>
  !(node instanceof Element && (node.hasAttribute('data-keep') || node.matches('input:focus, select:open')));

onHtmx('configRequest', ({ verb, parameters, headers }) => {
  Object.assign(headers, keyHeader());
  if (verb === 'get') Object.assign(parameters, { session: view.session, pinned });
});
onHtmx('beforeRequest', (_, event) => {
  if (event.target instanceof Element && event.target.matches('[data-holds]:has(details[open])')) event.preventDefault();
});
onHtmx('responseError', ({ xhr }) => {
  complain(xhr.status === 401 ? 'The server no longer knows this page. Run "spyglass dashboard" to sign in again.' : xhr.responseText);
});
onHtmx('afterRequest', ({ requestConfig }) => requestConfig.verb === 'post' && refresh());
onHtmx('afterSwap', () => {
  showReasoning();
  for (const time of document.querySelectorAll('time')) time.textContent = clock.format(new Date(time.dateTime));
});

document.addEventListener('click', ({ target }) => {
  const button = target instanceof Element ? target.closest('[data-watch], [data-release]') : null;
  if (!(button instanceof HTMLElement)) return;
  if (button.dataset.watch) pin(button.dataset.watch);
  takeOver('drive' in button.dataset);
});
document.addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a[download][href^="/"]') : null;
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  download(link).catch((error) => complain(error.message));
});
// Once it is sent, the field goes back to showing the page's own address.
byId('address').addEventListener('submit', () => byId('url').blur());
picker.onchange = () => pin(picker.value);
addEventListener('hashchange', showPane);
document.addEventListener('visibilitychange', connect);
setInterval(refresh, idleRefreshMs);

watch(pinned || (document.body.dataset.session ?? ''));
// htmx reads its settings, and the page, at this event.
addEventListener('DOMContentLoaded', () => {
  showPane();
  connect();
});
