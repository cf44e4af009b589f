// Taking over: a person's mouse, keys and paste go to the page. They are caught
// by an invisible text area over the frame, which also brings up input methods.
import { keyHeader } from './key.js';
import { describe, placement, togglePause, view } from './live.js';
import { byId, complain } from './page.js';

/** @typedef {{ type: string } & Record<string, unknown>} Input */

const catcher = /** @type {HTMLTextAreaElement} */ (byId('catcher'));
const buttons = ['left', 'middle', 'right'];
const maxPerRequest = 100;
const doubleEscapeMs = 500;

/** @type {Input[]} */
const waiting = [];
let sending = false;
let lastEscape = -Infinity;
let held = '';

/** @param {boolean} driving */
export function takeOver(driving) {
  if (driving && view.paused) togglePause();
  view.driving = driving;
  catcher.hidden = !driving;
  byId('take-over').ariaPressed = String(driving);
  describe();
  if (driving) catcher.focus();
}

/**
 * One request at a time keeps the order.
 * @param {Input} input
 */
async function send(input) {
  if (input.type === 'move' && waiting.at(-1)?.type === 'move') waiting.pop();
  waiting.push(input);
  if (sending) return;
  sending = true;
  try {
    while (waiting.length > 0) {
      const reply = await fetch(`/v1/sessions/${encodeURIComponent(view.session)}/input`, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json', ...keyHeader() },
        body: JSON.stringify({ events: waiting.splice(0, maxPerRequest) }),
      });
      if (!reply.ok) throw new Error((await reply.json()).detail);
    }
  } catch (error) {
    waiting.length = 0;
    if (input.type !== 'move') complain(`Your input didn't reach the page: ${error instanceof Error ? error.message : error}`);
  } finally {
    sending = false;
  }
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiers(event) {
  return ['Alt', 'Control', 'Meta', 'Shift'].filter((key) => event.getModifierState(key));
}

/**
 * @param {string} type
 * @param {MouseEvent} event
 * @param {object} [more]
 */
function sendPointer(type, event, more) {
  if (view.width === 0) return;
  const { box, scale, left } = placement();
  const x = (event.clientX - box.left - left) / scale;
  const y = (event.clientY - box.top) / scale;
  void send({ type, x, y, button: held || undefined, modifiers: modifiers(event), ...more });
}

/** @param {KeyboardEvent} event */
function sendKey(event) {
  const pastes = ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 'v') || (event.shiftKey && event.key === 'Insert');
  if (pastes || event.isComposing || ['Dead', 'Process', 'Unidentified'].includes(event.key)) return;
  event.preventDefault();
  if (event.type === 'keydown' && event.key === 'Escape') {
    if (event.timeStamp - lastEscape < doubleEscapeMs) {
      takeOver(false);
      return byId('take-over').focus();
    }
    lastEscape = event.timeStamp;
  }
  // AltGr arrives as Control and Alt, and types a character.
  const command = event.metaKey || (event.ctrlKey && !event.altKey);
  const text = event.type === 'keydown' && !command && [...event.key].length === 1 ? event.key : undefined;
  void send({ type: event.type, key: event.key, code: event.code, key_code: event.keyCode, text, modifiers: modifiers(event) });
}

// Pasted and composed text lands in the text area first.
function sendText() {
  if (catcher.value) void send({ type: 'text', text: catcher.value });
  catcher.value = '';
}

catcher.onmousedown = (event) => {
  event.preventDefault();
  catcher.focus();
  held = buttons[event.button] ?? '';
  if (held) sendPointer('down', event, { count: event.detail });
};
// A drag may end outside the frame.
addEventListener('mouseup', (event) => {
  if (held) sendPointer('up', event, { count: event.detail });
  held = '';
});
addEventListener('mousemove', (event) => {
  if (held || event.target === catcher) sendPointer('move', event);
});
catcher.onwheel = (event) => {
  event.preventDefault();
  sendPointer('wheel', event, { delta_x: event.deltaX, delta_y: event.deltaY });
};
catcher.oncontextmenu = (event) => event.preventDefault();
catcher.onkeydown = catcher.onkeyup = sendKey;
catcher.oninput = (event) => {
  if (!(event instanceof InputEvent && event.isComposing)) sendText();
};
catcher.addEventListener('compositionend', sendText);
byId('asks').onclick = ({ target }) => {
  const type = target instanceof HTMLElement && target.dataset.answer;
  if (type) void send({ type, text: /** @type {HTMLInputElement | null} */ (byId('answer'))?.value });
};
byId('take-over').onclick = () => takeOver(!view.driving);
