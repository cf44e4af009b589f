// Taking over: a person's mouse, keys and paste go to the page. They are caught
// by an invisible text area over the frame, which also brings up input methods.
import { send as sendTo } from './input.js';
import { describe, placement, togglePause, view } from './live.js';
import { byId } from './page.js';
import { closePicker } from './picker.js';

const catcher = /** @type {HTMLTextAreaElement} */ (byId('catcher'));
const buttons = ['left', 'middle', 'right'];
const doubleEscapeMs = 500;
const lateEffectsMs = [500, 1500];

let lastEscape = -Infinity;
let held = '';
/** @type {Touch | undefined} */
let lastTouch;
/** @type {MouseEvent | undefined} */
let lastPointer;

/** @param {boolean} driving */
export function takeOver(driving) {
  if (driving && view.paused) togglePause();
  view.driving = driving;
  catcher.hidden = !driving;
  byId('take-over').ariaPressed = String(driving);
  describe();
  if (driving) catcher.focus();
  else closePicker();
}

/** @param {import('./input.js').Input} input */
const send = (input) => sendTo(view.session, input);

/** @param {{ clientX: number, clientY: number }} pointer */
function pointInPage({ clientX, clientY }) {
  const { box, scale, left } = placement();
  return { x: (clientX - box.left - left) / scale, y: (clientY - box.top) / scale };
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
  if (view.width > 0) send({ type, ...pointInPage(event), button: held || undefined, modifiers: modifiers(event), ...more });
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
  send({ type: event.type, key: event.key, code: event.code, key_code: event.keyCode, text, modifiers: modifiers(event) });
}

// Pasted and composed text lands in the text area first.
function sendText() {
  if (catcher.value) send({ type: 'text', text: catcher.value });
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
  if (!held) return;
  sendPointer('up', event, { count: event.detail });
  held = '';
  lastPointer = event;
  // A page may open a file chooser or copy a moment later, and only the reply to an input tells of that.
  for (const delay of lateEffectsMs) setTimeout(() => view.driving && !held && lastPointer && sendPointer('move', lastPointer), delay);
});
addEventListener('mousemove', (event) => {
  if (event.target === catcher) lastPointer = event;
  if (held || event.target === catcher) sendPointer('move', event);
});
catcher.onwheel = (event) => {
  event.preventDefault();
  sendPointer('wheel', event, { delta_x: event.deltaX, delta_y: event.deltaY });
};
// A tap arrives as a click, but a swipe must be made into scrolling.
catcher.addEventListener('touchstart', (event) => (lastTouch = event.touches[0]), { passive: true });
catcher.addEventListener('touchmove', (event) => {
  const [touch] = event.touches;
  if (view.width === 0) return;
  const from = pointInPage(lastTouch ?? touch), to = pointInPage(touch);
  send({ type: 'wheel', ...from, delta_x: from.x - to.x, delta_y: from.y - to.y });
  lastTouch = touch;
}, { passive: true });
catcher.oncontextmenu = (event) => event.preventDefault();
catcher.onkeydown = catcher.onkeyup = sendKey;
catcher.oninput = (event) => {
  if (!(event instanceof InputEvent && event.isComposing)) sendText();
};
catcher.addEventListener('compositionend', sendText);
byId('take-over').onclick = () => takeOver(!view.driving);
