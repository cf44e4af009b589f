// What every part of the dashboard needs from the page and the server.
import { keyHeader } from './key.js';

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @returns {T}
 */
export function byId(id) {
  return /** @type {T} */ (document.getElementById(id));
}

let toastTimer = 0;

/** @param {string} message */
export function complain(message) {
  const toast = byId('toast');
  toast.textContent = message;
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), 8000);
}

/**
 * Reads server-sent events until the returned function is called. Unlike EventSource, it can
 * send the page's key, and doesn't give up on an error status, as a proxy sends during a restart.
 * @param {string} url
 * @param {{ message(data: any): void, connected?(up: boolean): void }} reader
 */
export function listen(url, reader) {
  const stop = new AbortController();
  let retry = 0;
  const connect = async () => {
    try {
      const reply = await fetch(url, { headers: { Accept: 'text/event-stream', ...keyHeader() }, signal: stop.signal });
      if (!reply.ok || !reply.body) throw new Error(reply.statusText);
      reader.connected?.(true);
      for await (const line of lines(reply.body)) {
        if (stop.signal.aborted) return;
        // A reader that throws is then reported, and doesn't break the stream.
        if (line.startsWith('data: ')) queueMicrotask(() => reader.message(JSON.parse(line.slice('data: '.length))));
      }
    } catch {
      // However the stream ended, the cure is to connect again.
    }
    if (stop.signal.aborted) return;
    reader.connected?.(false);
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
 * Saves what a link leads to. Following it would not send the page's key.
 * @param {HTMLAnchorElement} link
 */
export async function download({ href, download: name }) {
  const reply = await fetch(href, { headers: keyHeader() });
  if (!reply.ok) throw new Error((await reply.json()).detail);
  const file = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement('a'), { href: file, download: name }).click();
  URL.revokeObjectURL(file);
}
