// Sends a person's input to a session in order, and passes on what comes back: a choice to make, or a copied text.
import { causeOf, complain, tell } from './messages.js';
import { refresh } from './page.js';
import { ask } from './picker.js';
import { post } from './server.js';

/** @typedef {{ type: string } & Record<string, unknown>} Input */

const maxPerRequest = 100;
// In base64, this is well within the server's limit on a body.
const filePartBytes = 512 << 10;

/** @type {{ session: string, input: Input }[]} */
const waiting = [];
let sending = Promise.resolve();

/**
 * @param {string} session
 * @param {Input} input
 */
export function send(session, input) {
  if (input.type === 'move' && waiting.at(-1)?.input.type === 'move') waiting.pop();
  waiting.push({ session, input });
  sending = sending.then(flush);
}

/** Waits until all input so far has arrived. */
export const allSent = () => sending;

async function flush() {
  if (waiting.length === 0) return;
  const { session } = waiting[0];
  const other = waiting.findIndex((next, i) => next.session !== session || i === maxPerRequest);
  const events = waiting.splice(0, other < 0 ? waiting.length : other).map((next) => next.input);
  try {
    const { picker, copied } = await relay(session, events);
    if (copied) void copyOut(copied);
    if (picker) choose(session, picker).catch(complain);
  } catch (error) {
    waiting.length = 0;
    if (events.some((input) => input.type !== 'move')) complain(`Your input didn't reach the page. ${causeOf(error)}`);
  }
  // Input is no event of the server's, and may have opened a dialog or another page.
  if (events.some((input) => input.type !== 'move')) refresh();
}

/**
 * @param {string} session
 * @param {Input[]} events
 */
const relay = (session, events) => post(`/v1/sessions/${encodeURIComponent(session)}/input`, JSON.stringify({ events }), 'application/json');

/** @param {string} text */
async function copyOut(text) {
  try {
    await navigator.clipboard.writeText(text);
    tell('Copied to your clipboard.', 'good');
  } catch {
    tell(`Your browser keeps this page from its clipboard. Copy it from here:\n${text}`, 'warn');
  }
}

/**
 * @param {string} session
 * @param {import('./picker.js').Picker} picker
 */
async function choose(session, picker) {
  const choice = await ask(picker);
  if (choice === undefined) return;
  if (typeof choice === 'string') return send(session, { type: 'choose', text: choice });
  // What the person does next, such as pressing Done, waits for this.
  sending = sending.then(() => attach(session, choice)).catch(complain);
}

/**
 * @param {string} session
 * @param {File[]} files
 */
async function attach(session, files) {
  for (const file of files) {
    for (let offset = 0; offset === 0 || offset < file.size; offset += filePartBytes) {
      if (offset === filePartBytes) tell(`Sending ${file.name}…`, 'good');
      const bytes = new Uint8Array(await file.slice(offset, offset + filePartBytes).arrayBuffer());
      await relay(session, [{ type: 'file', text: file.name, offset, content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) }]);
    }
  }
  await relay(session, [{ type: 'choose' }]);
}
