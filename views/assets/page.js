// What every part of the dashboard needs from the page and the server.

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
 * Reads server-sent events until the returned function is called. EventSource
 * gives up on an error status, as a proxy sends during a restart; this does not.
 * @param {string} url
 * @param {{ message(data: any): void, connected?(up: boolean): void }} reader
 */
export function listen(url, reader) {
  /** @type {EventSource} */
  let source;
  let retry = 0;
  const connect = () => {
    source = new EventSource(url);
    source.onopen = () => reader.connected?.(true);
    source.onmessage = (event) => reader.message(JSON.parse(event.data));
    source.onerror = () => {
      source.close();
      reader.connected?.(false);
      retry = setTimeout(connect, 1000);
    };
  };
  connect();
  return () => {
    clearTimeout(retry);
    source.close();
  };
}
