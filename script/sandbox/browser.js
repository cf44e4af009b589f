// The helpers of the script's browser object, and the methods that do more than pass their arguments on.
// methods.js has the rest. Declare a method that is added here in ../binding/script.d.ts.tmpl.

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

/** @typedef {(call: Call, ...args: any[]) => unknown} Method */

/** @satisfies {Partial<Record<keyof Browser, Method>>} */
const customMethods = {
  links(call, selector, options) {
    /** @type {{links: Link[], total: number}} */
    const { links, total } = call('browser_links', { ...options, selector, limit: 10_000 });
    if (total > links.length) throw new RangeError(`there are ${total} links, and browser.links gives ${links.length} at most. Narrow it with a selector.`);
    return links.map(({ text, url }) => ({ text, url }));
  },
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
  expect: (call, what, options) => void call('browser_expect', { ...(typeof what === 'string' ? { text: what } : what), ...options }),
  console: (call, options) => call('browser_console_messages', { limit: 500, ...options }).messages,
  requests(call, options) {
    const ask = (cursor = undefined) => call('browser_network_requests', { limit: 500, ...options, max_chars: 500_000, cursor });
    let reply = ask();
    if (!reply.exchange) return reply.requests;
    const detail = { ...reply.requests[0], response_body: '', ...reply.exchange };
    while (reply.cursor) {
      reply = ask(reply.cursor);
      detail.response_body += reply.exchange.response_body;
    }
    return detail;
  },
  call: (call, operation, args) => call(String(operation), { ...args }),
};
