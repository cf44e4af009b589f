// Which elements are controls, and of what kind.

const WIDGETS = new Set([
  'button', 'link', 'checkbox', 'radio', 'switch', 'tab', 'option', 'treeitem', 'menuitem', 'menuitemcheckbox',
  'menuitemradio', 'textbox', 'searchbox', 'combobox', 'spinbutton', 'slider',
])
const FIELDS = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider', 'date', 'editable', 'color', 'file'])
const TOGGLES = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio'])

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', checkbox: 'checkbox', radio: 'radio',
  range: 'slider', number: 'spinbutton', search: 'searchbox', file: 'file', color: 'color', hidden: '',
  date: 'date', time: 'date', 'datetime-local': 'date', month: 'date', week: 'date',
}

/** @type {Record<string, string>} */
const STRUCTURE_ROLES = {
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading', li: 'listitem', ul: 'list',
  ol: 'list', table: 'table', tr: 'row', td: 'cell', th: 'columnheader', nav: 'navigation', dialog: 'dialog', img: 'img',
  main: 'main', form: 'form', article: 'article', output: 'status', p: 'paragraph', option: 'option', progress: 'progressbar',
  meter: 'meter',
}

const CONTROLS = `a[href],button,input:not([type=hidden]),select,textarea,summary,iframe,[contenteditable],${[...WIDGETS].map(role => `[role=${role}]`)}`

/** Elements that listen for the pointer, which the server finds for us. @type {WeakSet<Node>} */
const listeners = new WeakSet()
/** Those that listen for drops. @type {WeakSet<Node>} */
const dropListeners = new WeakSet()

/** Whether things may be dropped into an element. Libraries that go by the pointer alone mark theirs. @param {Element} el */
function takesDrops(el) {
  if (!dropListeners.has(el) && !sortsByPointer(el) && !el.matches('.ui-sortable,.ui-droppable,.cdk-drop-list,[data-rbd-droppable-id],[data-rfd-droppable-id]')) return false
  return !isWholePage(el) && !widgetRole(el) && el.getAttribute('draggable') !== 'true'
}

/** A list that listens for the pointer and whose items show a grip, or an empty one like it. @param {Element} el */
function sortsByPointer(el) {
  if (!listeners.has(el) || !(el instanceof HTMLElement) || !el.classList.length) return false
  /** @param {Element} list */
  const holdsItems = list => list.firstElementChild !== null && showsGrip(list.firstElementChild) && !showsGrip(list) && (list.childElementCount === 1 || isListOfItems(list))
  if (el.firstElementChild || el.textContent.trim()) return holdsItems(el) && (el.childElementCount > 1 || twinsOf(el).length > 1)
  return el.offsetWidth > 100 && twinsOf(el).some(holdsItems)
}

/** The first few elements of an element's class that listen. @param {Element} el */
const twinsOf = el => Array.prototype.slice.call(document.getElementsByClassName(el.classList[0]), 0, 20).filter(twin => listeners.has(twin))

/** @param {Element} el */
const explicitRole = el => el.getAttribute('role')?.trim().split(' ')[0] ?? ''

/** The role of an element that its markup makes a control. @param {Element} el @returns {string} */
function widgetRole(el) {
  const explicit = explicitRole(el)
  // The older combobox pattern puts the role on a wrapper of the real field.
  if (WIDGETS.has(explicit)) return explicit === 'combobox' && !el.hasAttribute('tabindex') && el.querySelector('input') ? '' : explicit
  switch (el.localName) {
    case 'a': case 'area': return el.hasAttribute('href') ? 'link' : ''
    case 'button': case 'summary': return 'button'
    case 'select': return 'combobox'
    case 'textarea': return 'textbox'
    case 'input': return explicit === 'presentation' && el.closest('[role=radio],[role=checkbox]') ? '' : INPUT_ROLES[/** @type {HTMLInputElement} */ (el).type] ?? 'textbox'
    case 'span': if (isDrawnCheckbox(el)) return 'checkbox'; break
    case 'body': if (document.designMode === 'on') return 'editable'
  }
  return el.hasAttribute('contenteditable') && /** @type {HTMLElement} */ (el).isContentEditable ? 'editable' : ''
}

/** A box to tick that has only its class to say so, and no input anywhere near. @param {Element} el */
function isDrawnCheckbox(el) {
  if (!el.className.includes('checkbox') || !/checkbox(\s|$)/.test(el.className) || el.textContent.trim() || el.closest('label,[role$=checkbox],[role=option]')) return false
  return !el.parentElement?.querySelector('input,[role=checkbox]') && getComputedStyle(el).cursor === 'pointer'
}

/** What is drawn under, or beside, a styled control's own input. @param {Element} el */
const isFaceOfInput = el => el.previousElementSibling?.matches('input[type=checkbox],input[type=radio]') === true && !el.textContent.trim()

/** @param {Element} el */
const roleOf = el => widgetRole(el) || explicitRole(el) || STRUCTURE_ROLES[el.localName] || ''

/**
 * How an element without a role invites the pointer, if it does.
 * @param {Element} el @param {string} cursor @param {string} outerCursor
 */
function pointerRole(el, cursor, outerCursor) {
  const ownCursor = cursor === outerCursor ? '' : cursor
  const draggable = ownCursor === 'grab' || ownCursor === 'move' || el.getAttribute('draggable') === 'true'
  if (!(draggable || ownCursor === 'pointer' || listeners.has(el)) || isWholePage(el)) return ''
  if (draggable) return 'draggable'
  return el instanceof HTMLLabelElement && (el.control || ownCursor !== 'pointer') ? '' : 'clickable'
}

/** An item of a menu, or of a list that is an application's furniture and no prose, whose clicks an ancestor hears. @param {Element} el @param {CSSStyleDeclaration} style */
function isDelegatedItem(el, style) {
  return el.localName === 'li' && (style.getPropertyValue('user-select') === 'none' || /^(menu|menubar|listbox|tree|tablist)$/.test(explicitRole(el.parentElement ?? el)))
}

/** Whether an element with no words draws something itself. @param {Element} el @param {CSSStyleDeclaration} style */
function isDrawn(el, style) {
  if (el instanceof SVGElement || el.matches('img,:has(> img,> svg)')) return true
  const { width, height } = el.getBoundingClientRect()
  // A backdrop or a splitter listens too.
  if (Math.max(width, height) > 300) return false
  if (style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.backgroundImage !== 'none' || style.maskImage !== 'none' || style.content !== 'normal' || parseFloat(style.borderWidth) > 0) return true
  return [el, el.firstElementChild].some(part => part && getComputedStyle(part, '::before').content !== 'none')
}

/** A list that takes the pointer does so for its items. @param {Element} el */
function isListOfItems(el) {
  if (/^(ul|ol|table|tbody)$/.test(el.localName)) return true
  const first = el.firstElementChild
  if (!first?.classList.length || el.childElementCount < 2) return false
  return childElements(el).every(child => child.localName === first.localName && child.classList[0] === first.classList[0])
}

/** @param {Element} el @returns {boolean} */
function holdsControl(el) {
  if (!el.firstElementChild && !shadowOf(el) && el.localName !== 'slot') return false
  return childrenOf(el).some(child => child instanceof Element && ((child.matches(CONTROLS) && child.checkVisibility() && !child.matches('input[role=presentation]')) || holdsControl(child)))
}

/** @param {Element} el */
function isDisabled(el) {
  return el.matches(':disabled') || el.closest('[aria-disabled=true]') !== null
}

/** @param {Element} el @returns {boolean | 'mixed'} */
function isChecked(el) {
  if (el instanceof HTMLInputElement) return el.indeterminate ? 'mixed' : el.checked
  const state = el.ariaChecked ?? el.ariaPressed ?? el.ariaSelected
  if (state === null) return /indeterminate(\s|$)/.test(el.className) ? 'mixed' : /(^|[\s_-])(checked|selected|active|on)(\s|$)/.test(el.className)
  return state === 'mixed' ? state : state === 'true'
}
