// Keeps the page in step with the server, over one stream: a browser allows a server only six.
import './forms.js';
import './batches.js';
import './editor.js';
import { draw, mark, view } from './live.js';
import { byId, refresh } from './page.js';
import { listen } from './server.js';
import { follow } from './stage.js';

/** @typedef {{ kind?: string, session?: string, run?: string, fields?: any }} Entry */

const idleRefreshMs = 1500;
const reasoningShown = 400;

/** @type {Map<string, { step: number, text: string }>} */
const reasoning = new Map();
let stopListening = () => {};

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
  refresh();
}

// The server captures frames only while they are asked for, and a hidden page gives up its stream.
function connect() {
  stopListening();
  if (document.hidden) return;
  const frames = view.session && !view.paused ? `?${new URLSearchParams({ live: view.session })}` : '';
  stopListening = listen(`/v1/events${frames}`, { message: (name, data) => (name === 'frame' ? draw(data) : read(data)), connected });
}

document.addEventListener('shown', showReasoning);
document.addEventListener('tuned', connect);
document.addEventListener('visibilitychange', connect);
setInterval(refresh, idleRefreshMs);
connect();
