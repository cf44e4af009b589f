/**
 * Runs in the page's own world, before its scripts. Nothing outside that world shows a page's writes to the clipboard,
 * and only the first listener can keep the browser's shared clipboard from the page.
 * @param {string} channel The start of the names of the events that it sends to the isolated world.
 * @param {boolean} unattended No person has a window on the session, so no paste is ever theirs.
 */
function watchClipboard(channel, unattended) {
  const { apply } = Reflect, Signal = CustomEvent, send = dispatchEvent
  const { preventDefault, stopImmediatePropagation } = Event.prototype
  /** @param {string} name @param {unknown} [detail] */
  const tell = (name, detail) => apply(send, window, [new Signal(channel + name, { detail, cancelable: true })])

  addEventListener('paste', event => {
    if (!event.isTrusted || (tell('paste') && !unattended)) return
    apply(preventDefault, event, [])
    apply(stopImmediatePropagation, event, [])
  }, true)

  const readers = {
    /** @param {unknown} text */
    writeText: text => tell('write', [['text/plain', `${text}`]]),
    /** @param {ClipboardItem[]} items */
    write: async ([item]) => tell('write', await Promise.all(item.types.map(async type => [type, await item.getType(type)]))),
  }
  /** @type {any} */
  const methods = globalThis.Clipboard?.prototype
  for (const [name, read] of Object.entries(methods ? readers : {})) {
    methods[name] = new Proxy(methods[name], {
      apply(native, clipboard, args) {
        const written = apply(native, clipboard, args)
        // After a click it is sure to be allowed, and the page may leave before it hears so.
        const report = async () => (navigator.userActivation.isActive ? read(args[0]) : written.then(() => read(args[0])))
        report().catch(() => {})
        return written
      },
    })
  }
}
