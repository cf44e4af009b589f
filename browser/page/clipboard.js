// Tells the server what is copied, and pastes the session's own clipboard in place of the browser's.

/** @typedef {{type: string, text: string}} Clipping A picture's text is its bytes, in base64. */

const MAX_CLIPPING = 8 << 20
const OFFER_LIFE = 3000

/** @type {{clippings: Clipping[], at: number} | undefined} */
let offer

/** @param {Clipping[]} clippings */
const offerClipboard = clippings => void (offer = { clippings, at: performance.now() })

/** @param {{clippings?: Clipping[], withheld?: boolean}} report */
function reportCopy(report) {
  const tooLong = (report.clippings ?? []).reduce((sum, { text }) => sum + text.length, 0) > MAX_CLIPPING
  // The server puts this function in our world alone.
  Reflect.get(globalThis, 'copied')?.(JSON.stringify(tooLong ? { tooLong } : report))
}

/** Listens to what watchClipboard says from the page's own world. @param {string} channel */
function hearClipboard(channel) {
  addEventListener(`${channel}paste`, event => pasteOffer() && event.preventDefault())
  addEventListener(`${channel}write`, async event => {
    /** @type {[string, string | Blob][]} */
    const forms = /** @type {CustomEvent} */ (event).detail
    if (forms.every(([, data]) => typeof data === 'string')) return reportCopy({ clippings: forms.map(([type, text]) => ({ type, text: `${text}` })) })
    reportCopy({ clippings: await Promise.all(forms.map(async ([type, data]) => ({ type, text: await textOfBlob(type, /** @type {Blob} */ (data)) }))) })
  })
}

/** @param {string} type @param {Blob} blob @returns {Promise<string>} */
function textOfBlob(type, blob) {
  if (!type.startsWith('image/')) return blob.text()
  return new Promise(resolve => Object.assign(new FileReader(), {
    /** @this {FileReader} */
    onloadend() { resolve(`${this.result}`.replace(/^.*,/, '')) },
  }).readAsDataURL(blob))
}

/** What the browser itself would copy. @returns {Clipping[]} */
function selectedClippings() {
  const el = focused(), root = el?.getRootNode()
  const selection = root instanceof ShadowRoot ? /** @type {Selection | null} */ (Reflect.get(root, 'getSelection').call(root)) : getSelection()
  // An address or a number has no selectionStart.
  const text = selectedText() || String(selection ?? '')
  if (isTextField(el) || !selection?.rangeCount || selection.isCollapsed) return text ? [{ type: 'text/plain', text }] : []
  const range = selection.getRangeAt(0), holder = document.implementation.createHTMLDocument().body
  holder.append(range.cloneContents())
  // The formatting around the selection is part of it.
  for (let outer = range.commonAncestorContainer; outer.parentNode; outer = outer.parentNode) {
    if (!(outer instanceof Element) || !outer.matches('b,strong,i,em,u,s,code,a,sub,sup')) continue
    const wrapper = holder.ownerDocument.importNode(outer)
    wrapper.append(...holder.childNodes)
    holder.append(wrapper)
  }
  return [{ type: 'text/plain', text }, { type: 'text/html', text: holder.innerHTML }]
}

for (const type of ['copy', 'cut', 'dragstart']) {
  addEventListener(type, event => {
    if (!event.isTrusted) return
    if ((type !== 'dragstart' || !(event.target instanceof HTMLElement && event.target.draggable)) && selectsSecret()) {
      event.preventDefault()
      event.stopImmediatePropagation()
      if (type !== 'dragstart') reportCopy({ withheld: true })
    } else if (event instanceof ClipboardEvent) {
      followCopy(event)
    }
  }, true)
}

/** Reports a copy once the page's last handler has had its say. @param {ClipboardEvent} copy */
function followCopy(copy) {
  const following = new AbortController(), selected = selectedClippings(), data = copy.clipboardData
  /** @param {Event} event */
  const read = event => {
    if (event !== copy || !data || !(event.cancelBubble || event.currentTarget === window)) return
    const clippings = event.defaultPrevented ? data.types.filter(type => type !== 'Files').map(type => ({ type, text: data.getData(type) })) : selected
    if (clippings.length) reportCopy({ clippings })
  }
  for (const target of copy.composedPath()) target.addEventListener(copy.type, read, { signal: following.signal })
  after(0).then(() => following.abort())
}

/** Does what a paste of the offered clipboard would, and says whether there was an offer. */
function pasteOffer() {
  const clippings = offer && performance.now() - offer.at < OFFER_LIFE ? offer.clippings : undefined
  offer = undefined
  if (!clippings?.length) return clippings !== undefined
  const clipboardData = new DataTransfer(), target = focused() ?? document.body
  for (const { type, text } of clippings) {
    if (!type.startsWith('image/')) clipboardData.setData(type, text)
    else clipboardData.items.add(new File([Uint8Array.from(atob(text), byte => byte.charCodeAt(0))], `image.${type.slice(6)}`, { type }))
  }
  if (!target.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }))) return true
  const into = focused() ?? target, isRich = into instanceof HTMLElement && into.isContentEditable && into.contentEditable !== 'plaintext-only'
  const text = clipboardData.getData('text/plain'), html = isRich && clipboardData.getData('text/html')
  const input = { inputType: 'insertFromPaste', data: isRich ? null : text, dataTransfer: isRich ? clipboardData : null, bubbles: true, cancelable: true, composed: true }
  if (!into.dispatchEvent(new InputEvent('beforeinput', input))) return true
  if (!(html && insertMarkup(html)) && text) document.execCommand('insertText', false, text)
  return true
}

/** Inserts markup without what could run, as a paste does. @param {string} html */
function insertMarkup(html) {
  const holder = /** @type {HTMLElement & {setHTML?(html: string, options: object): void}} */ (document.createElement('div'))
  try {
    holder.setHTML?.(html, { sanitizer: {} }) // The default one also drops pictures and styles.
    return holder.firstChild !== null && document.execCommand('insertHTML', false, holder.innerHTML)
  } catch {
    return false // The page allows only Trusted Types.
  }
}

// document.open() takes watchClipboard's listener away.
addEventListener('paste', event => {
  if (!event.isTrusted || !pasteOffer()) return
  event.preventDefault()
  event.stopImmediatePropagation()
}, true)
