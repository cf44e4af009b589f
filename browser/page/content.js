// Reads parts of a page for the content operations. An id of 0 means the whole document.

const VOID_ELEMENTS = new Set(['area', 'br', 'col', 'embed', 'hr', 'img', 'input', 'link', 'meta', 'source', 'track', 'wbr'])

/** @param {number} id @returns {Element} */
const elementOrPage = id => (id ? element(id) : document.documentElement)

const pageTitle = () => shorten(document.title, 1000)
const hasScripts = () => document.scripts.length > 0
const whereabouts = () => ({ title: pageTitle(), url: location.href })
/** @param {number} most */
const outerHTML = most => document.documentElement?.outerHTML.slice(0, most) ?? ''

/** @param {string} text */
const escapeHTML = text => text.replace(/[&<>"]/g, character => `&#${character.charCodeAt(0)};`)

/** @param {number} id */
function markupOf(id) {
  // Frameworks mirror a password into its value attribute, and a short one can't be masked by its text.
  const top = elementOrPage(id), fields = [top, ...top.querySelectorAll('input[value]')].filter(el => el.getAttribute('value') && holdsCredential(el))
  const hidden = new Set(fields.map(field => field.outerHTML))
  return top.outerHTML.replace(/<input\b(?:[^">]|"[^"]*")*>/g, tag => (hidden.has(tag) ? tag.replace(/ value="[^"]+"/, ' value="(hidden)"') : tag))
}

/** @param {Element} el @param {string} name */
function attribute(el, name) {
  const value = el.getAttribute(name)
  return value && name.toLowerCase() === 'value' && holdsCredential(el) ? '(hidden)' : value
}

/** @param {number} id @param {string} name */
const attributeOf = (id, name) => attribute(element(id), name)

/** An attribute, with an address made absolute. @param {Element} el @param {string} name */
function resolvedAttribute(el, name) {
  const value = attribute(el, name)
  return value !== null && /^(href|src|action|poster)$/.test(name) && URL.canParse(value, el.baseURI) ? new URL(value, el.baseURI).href : value
}

function linkAddresses() {
  return Object.fromEntries([...elements].flatMap(([id, held]) => {
    const el = held.deref()
    return el?.matches('a[href],area[href]') ? [[id, resolvedAttribute(el, 'href')]] : []
  }))
}

/**
 * The markup of what is rendered, in pieces: the server puts each frame's own after the piece that names it.
 * @param {number} id @param {boolean} inFrame
 */
function renderedHTML(id, inFrame) {
  const pieces = [{ html: '', frame: 0 }]
  /** @param {string} html */
  const write = html => void (pieces[pieces.length - 1].html += html)
  /** @param {Node} node */
  const visit = node => {
    if (node instanceof Text) return write(escapeHTML(node.data))
    if (!(node instanceof Element)) return
    if (node === document.head) {
      const about = node.querySelectorAll('title,meta,script[type="application/ld+json"]')
      return write(`<head>${[...about].map(el => el.outerHTML).join('')}</head>`)
    }
    const style = getComputedStyle(node)
    if (UNRENDERED.has(node.localName) || style.display === 'none' || isConcealed(node, style, style.display)) return
    const formula = formulaOf(node, node.localName)
    if (formula) return write(formula.outerHTML)
    if (node.matches('iframe,frame')) {
      if (hasArea(node)) pieces[pieces.length - 1].frame = idOf(node)
      return void pieces.push({ html: '', frame: 0 })
    }
    const tag = node.localName === 'slot' ? 'span' : node === document.body && inFrame ? 'div' : node.localName
    const names = node.getAttributeNames().filter(name => /^[\w:-]+$/.test(name))
    // Of two attributes with one name, the first counts.
    const drawn = isStruck(style) ? ' style="text-decoration:line-through"' : scriptSign(node, '', style) ? ' style="vertical-align:super"' : ''
    write(`<${tag}${drawn}${names.map(name => ` ${name}="${escapeHTML(resolvedAttribute(node, name) ?? '')}"`).join('')}>`)
    if (VOID_ELEMENTS.has(tag)) return
    childrenOf(node).forEach(visit)
    write(`</${tag}>`)
  }
  visit(inFrame ? (document.body ?? document.documentElement) : elementOrPage(id))
  return pieces
}
