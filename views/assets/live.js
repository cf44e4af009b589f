// The live view: frames, the mark of each action, and the toolbar.
import { complain } from './messages.js';
import { byId } from './page.js';

/** @typedef {{ jpeg?: string, width: number, height: number, ended?: boolean }} Frame */

const canvas = /** @type {HTMLCanvasElement} */ (byId('frame'));
const context = /** @type {ImageBitmapRenderingContext} */ (canvas.getContext('bitmaprenderer'));

/** The session on show, and its page's size in CSS pixels. */
export const view = { session: '', width: 0, height: 0, paused: false, ended: false, driving: false };

let latestFrame = 0;

/** @param {string} session */
export function watch(session) {
  Object.assign(view, { session, width: 0, height: 0, paused: false, ended: false });
  tune();
}

function tune() {
  latestFrame++;
  document.dispatchEvent(new Event('tuned'));
  describe();
}

/** @param {Frame} frame */
export async function draw(frame) {
  const number = ++latestFrame;
  if (frame.jpeg) {
    const bytes = Uint8Array.from(atob(frame.jpeg), (c) => c.charCodeAt(0));
    const bitmap = await createImageBitmap(new Blob([bytes]));
    if (number !== latestFrame) return bitmap.close();
    canvas.width = bitmap.width;
    canvas.height = bitmap.height;
    context.transferFromImageBitmap(bitmap);
  }
  Object.assign(view, { width: frame.width, height: frame.height, ended: Boolean(frame.ended) });
  describe();
}

export function describe() {
  const showing = view.width > 0;
  canvas.hidden = !showing;
  byId('nothing-open').hidden = showing;
  byId('screenshot').toggleAttribute('disabled', !showing);
  byId('take-over').toggleAttribute('disabled', (!showing || view.ended) && !view.driving);
  byId('pause').ariaPressed = String(view.paused);
  byId('caption').textContent = caption();
}

function caption() {
  if (view.paused) return 'The view is paused; the browser carries on. Press P to resume.';
  if (view.ended && view.width > 0) return 'This session has ended. This is its last frame.';
  if (!view.driving) return '';
  return matchMedia('(pointer: coarse)').matches ? 'Your taps and swipes go to the page.' : 'You are in control. Esc twice stops.';
}

/** Where the page lies within the screen, which it may not fill. */
export function placement() {
  const box = canvas.getBoundingClientRect();
  const scale = Math.min(box.width / view.width, box.height / view.height);
  return { box, scale, left: (box.width - view.width * scale) / 2 };
}

/** @param {{ x: number, y: number }} point in the page's CSS pixels */
export function mark({ x, y }) {
  if (canvas.hidden || view.paused) return;
  const { scale, left } = placement();
  const ring = document.createElement('span');
  ring.className = 'mark';
  ring.style.left = `${left + x * scale}px`;
  ring.style.top = `${y * scale}px`;
  ring.onanimationend = () => ring.remove();
  byId('screen').append(ring);
}

export function togglePause() {
  view.paused = !view.paused;
  tune();
}

// The whole document fills the screen, so that dialogs and messages are there too.
async function toggleFullScreen() {
  try {
    await (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  } catch {
    complain("This browser won't let the page fill the screen.");
  }
}

// The frame on show is saved, because browser_screenshot would wait its turn.
function saveFrame() {
  const link = document.createElement('a');
  link.href = canvas.toDataURL();
  link.download = `spyglass-${view.session}-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}.png`;
  link.click();
}

byId('pause').onclick = togglePause;
byId('full-screen').onclick = toggleFullScreen;
byId('screenshot').onclick = saveFrame;
document.addEventListener('keydown', (event) => {
  const typing = event.target instanceof Element && event.target.matches('input:not([type=checkbox]), textarea, select');
  if (typing || view.driving || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.toLowerCase() === 'p') togglePause();
  if (event.key.toLowerCase() === 'f') void toggleFullScreen();
});
