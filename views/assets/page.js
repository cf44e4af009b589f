// What every part of the dashboard needs from the page.

const dateParts = /** @type {const} */ ({ month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' });
const thisYear = new Intl.DateTimeFormat(undefined, dateParts);
const otherYear = new Intl.DateTimeFormat(undefined, { ...dateParts, year: 'numeric' });
const inUse = `input:focus, textarea:focus, select:${CSS.supports('selector(:open)') ? 'open' : 'focus'}`;
const refreshGapMs = 250;

let refreshTimer = 0;

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @returns {T}
 */
export function byId(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/**
 * Handles an event for the elements that match a selector, present and future.
 * @template {keyof DocumentEventMap} Type
 * @param {Type} type
 * @param {string} selector
 * @param {(element: any, event: DocumentEventMap[Type]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element) handle(element, event);
  }, true);
}

/** Has every part fetch what it shows, soon. */
export function refresh() {
  refreshTimer ||= setTimeout(() => {
    refreshTimer = 0;
    if (!document.hidden) document.dispatchEvent(new Event('refresh'));
  }, refreshGapMs);
}

/** @param {string} html from the server's templates */
export function parse(html) {
  const template = document.createElement('template');
  template.innerHTML = html;
  const parsed = document.importNode(template.content, true);
  for (const time of parsed.querySelectorAll('time')) {
    const date = new Date(time.dateTime);
    time.textContent = (date.getFullYear() === new Date().getFullYear() ? thisYear : otherYear).format(date);
  }
  return parsed;
}

/**
 * Makes an element like a fresh one, but for what the person has opened or is using, and what was loaded apart.
 * Only an element with an id can be kept: one without may be about to become another.
 * @param {Element} old
 * @param {Node} fresh
 * @param {'innerHTML' | 'outerHTML'} morphStyle
 */
export function morph(old, fresh, morphStyle) {
  Idiomorph.morph(old, fresh, {
    morphStyle,
    callbacks: {
      beforeNodeMorphed: (node) => !(node instanceof Element && node.id && node.matches(`[data-keep], ${inUse}`)),
      beforeAttributeUpdated: (name) => name !== 'open' && name !== 'aria-busy',
    },
  });
}

// What is cut short shows in full under the pointer.
on('pointerover', '.clip, .tag, .two-lines', (/** @type {HTMLElement} */ text) => {
  if (text.scrollWidth > text.clientWidth || text.scrollHeight > text.clientHeight) text.title ||= text.textContent ?? '';
});
