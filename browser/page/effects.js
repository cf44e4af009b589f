// Notes what input does that a snapshot's lines don't show: a tick, a colour, a selection, a move.

/**
 * @typedef {{about?: Control, says: string}} Effect
 * @typedef {object} Journal
 * @property {number} since When the first input came.
 * @property {number} at When the last did.
 * @property {Map<Element, Map<string, string | null>>} attributes Each changed attribute's first value.
 * @property {Set<Element>} added
 * @property {Set<Element>} emptied Those that lost a child.
 * @property {Map<Element, boolean>} icons Those in what was pressed, and whether each showed.
 * @property {Set<Element>} invalid
 * @property {Map<string, EventTarget | null>} events
 * @property {string} selection
 * @property {Element | null} focus
 * @property {{host: Element, markup: string}} [editing]
 */

const MAX_NOTED = 200
const MAX_EFFECTS = 3
/** Input this long after the last is another action's, or a person's. */
const JOURNAL_LIFE = 5000
/** Classes that only follow the pointer, the focus or an animation. */
const PASSING_CLASS = /focus|hover|ripple|mouse|pointer|touch|keyboard|anim|transition|dirty|pristine|blink|drag|ghost|:/i

/** @type {Journal | undefined} */
let journal

function openJournal() {
  if (journal && performance.now() - journal.at < JOURNAL_LIFE) return Object.assign(journal, { at: performance.now() })
  const focus = focused()
  return (journal = {
    since: performance.now(), at: performance.now(), attributes: new Map(), added: new Set(), emptied: new Set(), icons: new Map(), invalid: new Set(), events: new Map(),
    selection: selectedText(), focus, editing: focus instanceof HTMLElement && focus.isContentEditable ? { host: focus, markup: focus.innerHTML } : undefined,
  })
}

for (const type of ['pointermove', 'pointerdown', 'keydown', 'dragenter']) {
  addEventListener(type, event => {
    if (!event.isTrusted) return
    const notes = openJournal()
    if (type === 'keydown') notes.events.set(type, null)
    if (type !== 'pointerdown' || !(event instanceof MouseEvent)) return
    const pressed = [...upFrom(elementAt(event.clientX, event.clientY))].slice(0, 6).find(isControl)
    for (const icon of [...(pressed?.querySelectorAll('svg,img,i') ?? [])].slice(0, 10)) notes.icons.set(icon, isVisible(icon))
  }, true)
}

for (const type of ['beforeprint', 'scroll', 'play', 'pause', 'submit', 'click', 'invalid']) {
  addEventListener(type, event => {
    if (!journal || !event.isTrusted) return
    const target = event.composedPath()[0]
    if (type === 'invalid' && target instanceof Element) journal.invalid.add(target)
    else if (type !== 'click') journal.events.set(type, target)
    else if (event.composedPath().some(el => el instanceof Element && isSubmitButton(el))) journal.events.set('submitting', target)
  }, true)
}

/** @param {MutationRecord} record */
function noteMutation({ target, attributeName, oldValue, addedNodes, removedNodes }) {
  if (!journal || !(target instanceof Element) || journal.attributes.size + journal.added.size > MAX_NOTED) return
  if (attributeName) {
    const known = journal.attributes.get(target) ?? new Map()
    if (!known.has(attributeName)) journal.attributes.set(target, known.set(attributeName, oldValue))
    return
  }
  for (const node of addedNodes) if (node instanceof Element) journal.added.add(node)
  for (const node of removedNodes) if (node instanceof Element && !journal.added.delete(node) && !node.textContent.trim() && !addedNodes.length) journal.emptied.add(target)
}

function selectedText() {
  const el = focused()
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) return String(getSelection() ?? '')
  return isPassword(el) ? '' : el.value.slice(el.selectionStart ?? 0, el.selectionEnd ?? 0)
}

/** The control that an element is part of, or else itself. @param {Element} el */
const aboutOf = el => describe([...upFrom(el)].slice(0, 4).find(isControl) ?? el)

/** @param {Journal} notes @returns {Effect[]} */
function formattingEffects({ editing }) {
  if (!editing?.host.isConnected || editing.host.innerHTML === editing.markup) return []
  const styles = ['bold', 'italic', 'underline', 'strikethrough'].filter(style => document.queryCommandState(style))
  const selected = selectedText() && `: ${JSON.stringify(shorten(squeeze(selectedText()), 60))} is ${styles.join(', ') || 'not bold, italic or underlined'}`
  return [{ about: describe(editing.host), says: `has new formatting${selected}` }]
}

/** @param {Journal} notes @returns {Effect[]} */
function iconEffects({ icons, added, emptied }) {
  /** @param {Element} icon @param {string} verb */
  const effect = (icon, verb) => ({ about: aboutOf(parentOf(icon) ?? icon), says: `${verb} ${iconName(icon) ? `the icon ${JSON.stringify(iconName(icon))}` : 'a mark'}` })
  const drawn = [...added].filter(el => el.isConnected && !el.textContent.trim() && !PASSING_CLASS.test(el.getAttribute('class') ?? '') && isVisible(el) && hasArea(el))
  return [
    ...[...icons].filter(([icon, showed]) => icon.isConnected && isVisible(icon) !== showed).map(([icon, showed]) => effect(icon, showed ? 'no longer shows' : 'now shows')),
    ...drawn.map(el => effect(el, 'now shows')),
    ...[...emptied].filter(el => el.isConnected && !isWholePage(el) && isVisible(el)).map(el => ({ about: aboutOf(el), says: 'has lost a mark' })),
  ]
}

/** What one changed attribute does to an element's looks, if anything. @param {Element} el @param {string} name @param {string} was @param {string} now */
function attributeEffect(el, name, was, now) {
  if (name === 'class') {
    const [before, after] = [was, now].map(classes => classes.split(/\s+/).filter(word => word && !PASSING_CLASS.test(word)))
    const gained = after.filter(word => !before.includes(word)), lost = before.filter(word => !after.includes(word))
    const marks = JSON.stringify(shorten((gained.length ? gained : lost).join(' '), 40))
    return gained.length ? `is now styled as ${marks}` : lost.length ? `is no longer styled as ${marks}` : ''
  }
  const declarations = [was, now].map(style => style.split(/;\s*/))
  const changed = name === 'style' ? declarations.flat().filter(one => !declarations.every(all => all.includes(one))).map(one => one.split(':')[0]) : [name]
  /** @param {RegExp} names */
  const touches = names => changed.some(property => names.test(property))
  const { x, y, width, height } = el.getBoundingClientRect()
  if (touches(/^(width|height|r)$/)) return `is now ${Math.round(width)} by ${Math.round(height)} pixels`
  if (touches(/^(left|top|right|bottom|inset|transform|translate|c?[xy][12]?|d|points)$/)) return `has moved to ${Math.round(x)}, ${Math.round(y)}`
  if (name === 'src') return 'shows another picture'
  if (/^data-(state|selected|active|checked|theme)$/.test(name)) return `now has ${name} ${JSON.stringify(shorten(now, 40))}`
  return touches(/color|background|fill|stroke|border|font|text-|opacity|shadow|filter|visibility/) ? 'has changed its looks' : ''
}

/** @param {Journal} notes @returns {Effect[]} */
function attributeEffects({ attributes }) {
  return [...attributes].flatMap(([el, old]) => {
    if (!el.isConnected || !isVisible(el) || [...upFrom(el)].some(outer => drawnEditors.has(outer) || outer.matches('.cm-cursorLayer'))) return []
    const says = [...old].map(([name, was]) => (was === el.getAttribute(name) ? '' : attributeEffect(el, name, was ?? '', el.getAttribute(name) ?? ''))).find(Boolean)
    return says ? [isWholePage(el) ? { says: `The page ${says}` } : { about: aboutOf(el), says }] : []
  })
}

/** @param {Journal} notes @returns {Effect[]} */
function passingEffects({ events, selection, focus }) {
  const effects = [], selected = selectsSecret() || holdsCredential(focused() ?? document.body) ? '' : squeeze(selectedText()), now = focused(), scrolled = events.get('scroll')
  if (selected !== squeeze(selection) && (selected || !selectedText())) effects.push({ says: selected ? `The selection is ${JSON.stringify(shorten(selected, 80))}` : 'Nothing is selected now' })
  if (events.has('play') || events.has('pause')) effects.push({ says: events.has('play') ? 'Playing has begun' : 'Playing has paused' })
  if (scrolled instanceof Element) effects.push({ about: aboutOf(scrolled), says: `is scrolled ${Math.round(scrolled.scrollTop)} px down` })
  else if (scrolled && scrollY !== pressedAtScroll) effects.push({ says: `The page is scrolled ${Math.round(scrollY)} px down` })
  if (events.has('keydown') && now && now !== focus && !isWholePage(now)) effects.push({ about: describe(editorBoxes.get(now) ?? now), says: 'has the focus' })
  return effects
}

/** Our own scrolling, to reach an element, is reported a frame late. */
let pressedAtScroll = 0
for (const type of ['pointermove', 'keydown']) addEventListener(type, () => void (pressedAtScroll = scrollY), true)

/** Ends the journal, and says what is in it. @param {boolean} withLooks Whether to go into what changed on the page. */
function takeEffects(withLooks) {
  const notes = journal
  journal = undefined
  if (!notes) return {}
  // A page may also check its form as it is filled, and then the browser neither refuses nor moves the focus.
  const refused = notes.events.has('submitting') ? !notes.events.has('submit') : focused() !== notes.focus && [...notes.invalid].some(field => field === focused()) && !notes.events.has('keydown')
  /** @type {Effect[]} */
  let looks = []
  for (const find of withLooks ? [formattingEffects, iconEffects, attributeEffects] : []) if (!looks.length) looks = find(notes)
  return {
    printed: notes.events.has('beforeprint'),
    invalid: [...notes.invalid].filter(field => refused && field.isConnected).slice(0, 5).map(field => ({ about: describe(field), says: /** @type {HTMLInputElement} */ (field).validationMessage })),
    looks: [...looks.slice(0, MAX_EFFECTS), ...(withLooks ? passingEffects(notes) : [])],
  }
}
