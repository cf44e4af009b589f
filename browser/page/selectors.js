// Finds elements by CSS, by text or by role, through shadow roots.

/** @typedef {{kind: 'css' | 'text' | 'role', value: string, name?: string, exact?: boolean, nth?: number}} Selector */

/** @param {Selector} selector @param {Element} top @returns {Element[]} */
function select(selector, top) {
  if (selector.nth !== undefined) return select({ ...selector, nth: undefined }, top).slice(selector.nth, selector.nth + 1)
  const all = top === document.documentElement ? [top, ...descendantsOf(top)] : descendantsOf(top)
  switch (selector.kind) {
    case 'css':
      return byCSS(selector.value, all)
    case 'text':
      return byText(selector, all)
    case 'role': {
      const found = all.filter(el => (roleOf(el) || shownAs.get(el)?.role) === selector.value)
      const { name } = selector
      const named = name === undefined ? found : bestNamed(found, el => nameOf(el, selector.value), name, false)
      return named.length ? named : found.filter(el => el.getAttribute('name') === name)
    }
  }
}

/** @param {string} css @param {Element[]} all */
function byCSS(css, all) {
  try {
    document.createDocumentFragment().querySelector(css)
    css = blindToSecrets(css)
  } catch {
    throw new Fault('invalid_argument', `${JSON.stringify(css)} is not a valid selector. Use CSS, text=Sign in, or role=button[name="Sign in"].`)
  }
  return all.filter(el => el.matches(css))
}

/** The innermost elements that hold the text, or the controls around them. @param {Selector} selector @param {Element[]} all */
function byText({ value, exact }, all) {
  const wanted = value.toLowerCase()
  /** @param {Element} el */
  const textOf = el => squeeze(veiled(el instanceof HTMLInputElement ? (widgetRole(el) === 'button' ? el.value : '') : el.textContent))
  /** @type {Set<Element>} */
  const holders = new Set()
  for (const el of all) {
    // What a parent doesn't hold, its child can't: this keeps the search linear.
    const parent = el.parentElement
    const worthReading = !parent || el === all[0] || holders.has(parent) || parent === all[0].parentElement || el instanceof HTMLInputElement
    if (worthReading && textOf(el).toLowerCase().includes(wanted)) holders.add(el)
  }
  const innermost = [...holders].filter(el => !el.closest('head,script,style,noscript') && !childElements(el).some(child => holders.has(child)))
  const best = bestNamed(innermost, textOf, value, exact ?? false)
  return [...new Set(best.map(el => el.closest('a[href],button,summary,[role=button],[role=link],[role=option],[role=tab],[role=menuitem]') ?? el))]
}

/** Exact matches win over those that only contain the name. @param {Element[]} found @param {(el: Element) => string} read @param {string} name @param {boolean} exact */
function bestNamed(found, read, name, exact) {
  const names = new Map(found.map(el => [el, veiled(read(el))]))
  const same = found.filter(el => names.get(el) === name)
  if (exact || same.some(faceOf)) return same
  return found.filter(el => names.get(el)?.toLowerCase().includes(name.toLowerCase()))
}

/** The visible frames in this document, whose own documents the server asks. */
function frameIds() {
  return descendantsOf(document.documentElement).filter(el => el.matches('iframe,frame') && isVisible(el) && hasArea(el)).map(idOf)
}

/** @param {Selector} selector @param {number} most */
function find(selector, most) {
  const found = select(selector, document.documentElement)
  const visible = found.filter(faceOf)
  return {
    total: found.length,
    visible: visible.length,
    matches: (visible.length ? visible : found).slice(0, most).map(describe),
  }
}

/** A selector that should still find an element on another day. @param {number} id */
function durableSelector(id) {
  const el = element(id)
  /** @param {Selector} selector */
  const findsIt = selector => {
    const found = select(selector, document.documentElement).filter(other => other === el || faceOf(other))
    return found.length === 1 && found[0] === el
  }
  for (const attribute of ['data-testid', 'data-test', 'id', 'name']) {
    const value = el.getAttribute(attribute)
    if (!value || /\d{3}|[:«]/.test(value)) continue // Generated, so it will differ next time.
    const css = attribute === 'id' ? `#${CSS.escape(value)}` : `${el.localName}[${attribute}=${JSON.stringify(value)}]`
    if (findsIt({ kind: 'css', value: css })) return css
  }
  const role = roleOf(el), name = nameOf(el, role)
  if (name && name.length <= CONTAINER_NAME) {
    if (role && findsIt({ kind: 'role', value: role, name })) return `role=${role}[name=${JSON.stringify(name)}]`
    if (findsIt({ kind: 'text', value: name, exact: true })) return `text=${JSON.stringify(name)}`
  }
  let path = ''
  for (let step = /** @type {Element | null} */ (el); step; step = step.parentElement) {
    const tag = step.localName
    const twins = [...(step.parentNode?.children ?? [])].filter(other => other.localName === tag)
    path = `${CSS.escape(tag)}${twins.length > 1 ? `:nth-of-type(${twins.indexOf(step) + 1})` : ''}${path && ' > '}${path}`
    if (findsIt({ kind: 'css', value: path })) return path
  }
  // No CSS tells twins in different shadow roots apart.
  const twins = select({ kind: 'css', value: path }, document.documentElement)
  return `${path} >> nth=${twins.indexOf(el)}`
}
