// What surrounds the live view: which session it shows, the browser's controls, and what agents and pages ask of the person.
import { allSent, send } from './input.js';
import { view, watch } from './live.js';
import { complain, reportFetch, tell } from './messages.js';
import { byId, morph, on, parse, refresh } from './page.js';
import { go } from './pane.js';
import { loader, post } from './server.js';
import { takeOver } from './takeover.js';

// Following waits for this much quiet before it leaves a session for a busier one.
const followAfterMs = 4000;

/** The session that the person chose. With none, the view follows the activity. */
let pinned = new URLSearchParams(location.search).get('session') ?? '';
/** The handoff that the person has stepped into, and what was pinned before it. @type {{ session: string, before: string } | undefined} */
let steppedIn;
/** The sessions that were last seen to wait for a person. @type {string[]} */
let handoffs = [];
/** Those of them that this page has answered. @type {Set<string>} */
const answered = new Set();
let lastActive = -Infinity;

/** @param {string} session */
function showSession(session) {
  if (session !== view.session) {
    takeOver(false);
    watch(session);
    // What was typed there was for the other session.
    byId('url').blur();
  }
  refresh();
}

/** @param {string} session */
function pin(session) {
  pinned = session;
  history.replaceState(null, '', `/${session && `?${new URLSearchParams({ session })}`}${location.hash}`);
  showSession(session || view.session);
}

/** @param {{ kind?: string, session?: string }} entry */
export function follow({ kind, session }) {
  if (!session || !['tab.opened', 'operation.started', 'pointer.used'].includes(kind ?? '')) return;
  const inUse = pinned || view.driving || view.paused || document.activeElement?.closest('#address, [data-dialog]') || document.querySelector('[data-pins]:has(:focus, [required]:valid)');
  if (!inUse && (view.ended || view.width === 0 || performance.now() - lastActive > followAfterMs)) showSession(session);
  if (session === view.session) lastActive = performance.now();
}

/** @param {string} session */
function leaveHandoff(session) {
  if (session === view.session) takeOver(false);
  if (steppedIn?.session !== session) return;
  if (pinned === session) pin(steppedIn.before);
  steppedIn = undefined;
}

// This goes by what the server says now, as its event may have come during an outage.
function noticeEndedHandoffs() {
  const now = [...document.querySelectorAll('[data-handoff]')].map((notice) => notice.getAttribute('data-handoff') ?? '');
  for (const session of handoffs.filter((earlier) => !now.includes(earlier))) {
    if (answered.delete(session)) continue;
    tell(`The agent in ${session} no longer waits for you: its time ran out, or it went on.`, 'warn');
    leaveHandoff(session);
  }
  handoffs = now;
}

/**
 * @param {string} _
 * @param {string} html
 */
function show(_, html) {
  reportFetch('stage');
  const earlier = document.querySelector('[data-dialog]');
  for (const part of [...parse(html).children]) morph(byId(part.id), part, 'outerHTML');
  noticeEndedHandoffs();
  const dialog = document.querySelector('[data-dialog]');
  if (view.driving && dialog && dialog !== earlier) {
    /** @type {HTMLElement} */ (dialog.querySelector('input, button')).focus();
    dialog.querySelector('input')?.select();
  } else if (view.driving && document.activeElement === document.body) {
    byId('catcher').focus();
  }
}

/**
 * @param {string} name
 * @param {Record<string, string>} fields
 */
async function control(name, fields) {
  const driving = view.driving && fields.session === view.session;
  if (driving) byId('catcher').focus();
  await allSent();
  await post(`/ui/controls/${name}`, new URLSearchParams({ ...fields, driving: driving ? 'true' : '' })).catch(complain);
  refresh();
}

/** On a narrow screen the live view is a pane of its own. */
function reveal() {
  if (!byId('window').checkVisibility()) go('#live');
}

on('click', '[data-control]', (/** @type {HTMLElement} */ button) => {
  const session = button.closest('#tabs')?.getAttribute('data-session') ?? view.session;
  void control(button.dataset.control ?? '', { session, tab: button.closest('[data-tab]')?.getAttribute('data-tab') ?? '' });
});
on('submit', '#address', (_, event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (byId('url'));
  // Without the focus, the field goes back to showing the page's own address.
  field.blur();
  lastActive = performance.now();
  void control('navigate', { session: view.session, url: field.value });
});
on('focus', '#url', (/** @type {HTMLInputElement} */ field) => field.select());
on('change', '#sessions', (/** @type {HTMLSelectElement} */ list) => pin(list.value));
on('click', '#new-session', () => {
  pin(`private-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`);
  Object.assign(byId('url'), { value: '' }).focus();
});
on('click', '#record', async () => {
  takeOver(false);
  if (document.fullscreenElement) await document.exitFullscreen();
  await allSent();
  go(`#record?${new URLSearchParams({ session: view.session })}`);
});
on('click', '[data-watch]', (/** @type {HTMLElement} */ button) => {
  pin(button.dataset.watch ?? '');
  reveal();
});
on('click', '[data-step-in]', (/** @type {HTMLElement} */ button) => {
  const session = button.closest('[data-handoff]')?.getAttribute('data-handoff') ?? '';
  steppedIn = { session, before: steppedIn?.before ?? pinned };
  pin(session);
  reveal();
  takeOver(true);
});
on('click', '[data-done]', async (/** @type {HTMLElement} */ button) => {
  const session = button.closest('[data-handoff]')?.getAttribute('data-handoff') ?? '';
  if (button.ariaBusy) return;
  button.ariaBusy = 'true';
  answered.add(session);
  try {
    await allSent();
    await post(`/v1/sessions/${encodeURIComponent(session)}/handoff/done`);
    leaveHandoff(session);
  } catch (error) {
    answered.delete(session);
    complain(error);
  }
  button.ariaBusy = null;
  refresh();
});
on('submit', '[data-dialog]', (/** @type {HTMLFormElement} */ dialog, event) => {
  event.preventDefault();
  send(dialog.dataset.dialog ?? '', { type: event.submitter?.dataset.answer ?? 'accept', text: dialog.querySelector('input')?.value });
  dialog.remove();
  if (view.driving) byId('catcher').focus();
});

const load = loader(() => `/ui/stage?${new URLSearchParams({ watching: view.session, pinned })}`, show, (_, error) => reportFetch('stage', error));
document.addEventListener('refresh', load);
watch(pinned || (document.body.dataset.session ?? ''));
void load();
