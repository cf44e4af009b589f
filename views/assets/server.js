// Every request to the server goes through here, and fails with words for a person.
import { keyHeader } from './key.js';

const readTimeoutMs = 30_000;

/**
 * @param {string} url
 * @param {RequestInit & { headers?: Record<string, string> }} [options]
 */
export async function request(url, options) {
  const reply = await fetch(url, { ...options, headers: { ...options?.headers, ...keyHeader() } }).catch(() => {
    throw new Error(options?.method ? "The server can't be reached, so that may not have been done." : "The server can't be reached.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) throw new Error('The server no longer knows this page.', { cause: reply.status });
  const type = reply.headers.get('Content-Type') ?? '';
  // Anything else is a proxy's page.
  const cause = type.includes('json') ? (await reply.json()).detail : type.startsWith('text/plain') ? await reply.text() : '';
  throw new Error(cause?.trim() || `The server answered ${reply.status}.`);
}

/**
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
export async function read(url, signal) {
  const reply = await request(url, { signal: AbortSignal.any([AbortSignal.timeout(readTimeoutMs), ...(signal ? [signal] : [])]) });
  return reply.text();
}

/**
 * @param {string} url
 * @param {BodyInit} [body]
 * @param {string} [type]
 * @returns {Promise<any>}
 */
export async function post(url, body, type) {
  const reply = await request(url, { method: 'POST', body, headers: type ? { 'Content-Type': type } : {} });
  return reply.json();
}

/**
 * Returns a function that fetches the address of the moment. It has one request at a time, and never shows the reply to an address that was left.
 * @param {() => string} address
 * @param {(address: string, html: string) => void} show
 * @param {(address: string, error: unknown) => void} fail
 */
export function loader(address, show, fail) {
  /** @type {{ url: string, stop: AbortController, again: boolean } | undefined} */
  let loading;
  return async function load() {
    const url = address();
    if (loading?.url === url) return void (loading.again = true);
    loading?.stop.abort();
    const mine = (loading = { url, stop: new AbortController(), again: false });
    const reply = await read(url, mine.stop.signal).then((html) => ({ html }), (error) => ({ error }));
    if (loading !== mine) return;
    loading = undefined;
    if (url !== address()) return void load();
    if ('html' in reply) show(url, reply.html);
    else fail(url, reply.error);
    if (mine.again) void load();
  };
}

/**
 * Reads server-sent events until the returned function is called. Unlike EventSource, it can
 * send the page's key, and doesn't give up on an error status, as a proxy sends during a restart.
 * @param {string} url
 * @param {{ message(name: string, data: any): void, connected(up: boolean): void }} reader
 */
export function listen(url, reader) {
  const stop = new AbortController();
  let retry = 0;
  const connect = async () => {
    try {
      const reply = await request(url, { headers: { Accept: 'text/event-stream' }, signal: stop.signal });
      reader.connected(true);
      let before = '';
      for await (const line of lines(/** @type {NonNullable<Response['body']>} */ (reply.body))) {
        if (stop.signal.aborted) return;
        const name = /^event: (.*)/.exec(before)?.[1] ?? '';
        // A reader that throws is then reported, and doesn't break the stream.
        if (line.startsWith('data: ')) queueMicrotask(() => reader.message(name, JSON.parse(line.slice('data: '.length))));
        before = line;
      }
    } catch {
      // However the stream ended, the cure is to connect again.
    }
    if (stop.signal.aborted) return;
    reader.connected(false);
    retry = setTimeout(connect, 1000);
  };
  void connect();
  return () => {
    clearTimeout(retry);
    stop.abort();
  };
}

/** @param {NonNullable<Response['body']>} body */
async function* lines(body) {
  const chunks = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await chunks.read(); !chunk.done; chunk = await chunks.read()) {
    const found = (unfinished + chunk.value).split('\n');
    unfinished = found.pop() ?? '';
    yield* found;
  }
}

/**
 * Gives a file an address that the browser can use. Its own needs the page's key.
 * @param {string} url
 */
export async function localCopy(url) {
  const reply = await request(url);
  return URL.createObjectURL(await reply.blob());
}
