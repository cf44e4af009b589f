// The script's browser object. docs/script.d.ts says what each method is for.

/**
 * Calls an operation, and blocks until it has replied.
 * @typedef {(operation: string, args?: object) => any} Call
 */

/**
 * Follows the cursor of a bounded text, as a script wants all of it. It is null when there is none.
 * @param {Call} call @param {string} operation @param {object} args @param {string} field
 */
function whole(call, operation, args, field) {
  let text = '';
  let cursor;
  do {
    const reply = call(operation, { ...args, max_chars: 500_000, cursor });
    if (typeof reply[field] !== 'string') return null;
    text += reply[field];
    cursor = reply.cursor;
  } while (cursor);
  return text;
}

/** @param {{url: string, title: string}} reply */
const page = ({ url, title }) => ({ url, title });

/** @param {unknown} value */
const asText = (value) => (typeof value === 'number' ? String(value) : value);

/** @type {Record<keyof Browser, (call: Call, ...args: any[]) => unknown>} */
const methods = {
  goto: (call, url, options) => page(call('browser_navigate', { ...options, url })),
  back: (call, options) => page(call('browser_back', { ...options })),
  click: (call, selector, options) => page(call('browser_click', { ...options, selector })),
  fill: (call, selector, value, options) => page(call('browser_fill', { ...options, selector, value: asText(value) })),
  type: (call, selector, text, options) => page(call('browser_type', { ...options, selector, text: asText(text) })),
  press: (call, key, selector, options) => page(call('browser_press_key', { ...options, key, selector })),
  select: (call, selector, values, options) => page(call('browser_select_option', { ...options, selector, values: [values].flat().map(asText) })),
  check: (call, selector, checked, options) => page(call('browser_check', { ...options, selector, checked })),
  hover: (call, selector, options) => page(call('browser_hover', { ...options, selector })),
  scroll: (call, direction, options) => page(call('browser_scroll', { ...options, direction })),
  waitFor: (call, selector, options) => void call('browser_wait_for', { ...options, selector }),
  waitForText: (call, text, options) => void call('browser_wait_for_text', { ...options, text }),
  wait: (call, seconds) => void call('browser_wait', { seconds }),
  text: (call, selector) => whole(call, 'browser_get_text', { selector }, 'content'),
  attribute: (call, selector, name) => whole(call, 'browser_get_attribute', { selector, name }, 'value'),
  count: (call, selector) => call('browser_count', { selector }).count,
  links(call, selector, options) {
    /** @type {{links: Link[], total: number}} */
    const { links, total } = call('browser_links', { ...options, selector, limit: 10_000 });
    if (total > links.length) throw new RangeError(`there are ${total} links, and browser.links gives ${links.length} at most. Narrow it with a selector.`);
    return links.map(({ text, url }) => ({ text, url }));
  },
  markdown: (call, selector, options) => whole(call, 'browser_markdown', { ...options, selector }, 'markdown'),
  extract(call, fields, options) {
    const { data } = call('browser_extract', { ...options, fields });
    // The reply's keys are sorted. The script's own order makes better columns.
    const order = Object.fromEntries(Object.keys(fields).map((key) => [key.replace(/\[\]$/, ''), null]));
    return Array.isArray(data) ? data.map((record) => ({ ...order, ...record })) : { ...order, ...data };
  },
  evaluate(call, code, ...args) {
    const isCalled = typeof code === 'function' || args.length > 0;
    return call('browser_evaluate', { expression: isCalled ? `(${code})(...${JSON.stringify(args)})` : code }).value;
  },
  url: (call) => call('browser_tab_list').tabs.find((/** @type {{active: boolean}} */ tab) => tab.active)?.url ?? 'about:blank',
  call: (call, operation, args) => call(String(operation), { ...args }),
};
