// Tells when the page has stopped changing.

/** A node that has changed this often, without a long pause, is a clock or an animation. */
const RESTLESS = 4
const LONG_PAUSE = 1500
const MAX_TRANSITION = 700
const FADE_SLACK = 50
/** The colour of a border's top, as on a field that gets the focus, moves nothing. */
const MOVING_PROPERTY = /^(?!border|outline|stroke).*(opacity|transform|translate|scale|height|width|visibility|top|left|right|bottom|margin)/i

/** @type {WeakMap<Node, {count: number, since: number, at: number}>} */
const churn = new WeakMap()
/** @type {WeakSet<Node>} */
const observed = new WeakSet()
/** The shadow roots that have changed lately. A document doesn't list their animations. @type {Set<ShadowRoot>} */
const changedRoots = new Set()
/** The elements whose class has changed since the page was last at rest, and whether each has been animated. @type {Map<Element, boolean>} */
const restyled = new Map()
let lastChange = 0
let lastMutation = 0
let lastRead = 0
/** The last change before the page last came to rest. */
let calmSince = 0
/** When a script last began to restyle something, in answer to input. */
let slideBegan = -Infinity
/** The page asks for frames without end, so its asking tells nothing. */
let drawsAlways = false
let drawnAfterInput = 0
let timersWhenCalm = 0
/** @type {(() => void) | undefined} */
let onChange

const mutations = new MutationObserver(records => {
  const now = (lastMutation = performance.now())
  for (const record of records) {
    const { target, attributeName, oldValue } = record
    if (attributeName === 'type' && oldValue === 'password' && target instanceof HTMLInputElement) passwordFields.add(target)
    const root = target.getRootNode()
    if (root instanceof ShadowRoot && changedRoots.size < 200) changedRoots.add(root)
    if (attributeName === 'class' && target instanceof Element && restyled.size < 50 && !restyled.has(target)) restyled.set(target, false)
    let run = churn.get(target)
    // What was busy before the input came is no effect of it.
    if (journal && !(run && run.count > RESTLESS && run.since < journal.since && now - run.at < LONG_PAUSE)) noteMutation(record)
    if (run?.at === now) continue
    const slides = attributeName === 'style' && (!run || run.at <= calmSince) && journal && now - journal.at < MAX_TRANSITION
    if (slides) slideBegan = now
    if (!run || now - run.at > LONG_PAUSE || slides) churn.set(target, (run = { count: 0, since: now, at: now }))
    run.at = now
    // A script's slide or fade is waited for as a transition is.
    if (run.count++ < RESTLESS || (attributeName === 'style' && now - run.since < MAX_TRANSITION)) lastChange = now
  }
  if (lastChange === now) onChange?.()
})

/** @param {Node} root */
function observe(root) {
  if (observed.has(root)) return
  observed.add(root)
  mutations.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true })
}

// Input gets a frame at once, often before the server asks for quiet, which would then wait a whole frame more.
for (const type of ['pointermove', 'pointerup', 'keydown', 'keyup', 'input']) {
  addEventListener(type, async () => {
    drawnAfterInput = 0
    await nextFrame()
    drawnAfterInput = performance.now()
  }, true)
}

/** The short animations that are bringing something in, or taking it away. */
function transitions() {
  return [document, ...changedRoots].flatMap(root => root.getAnimations()).filter(animation => {
    if (animation.playState !== 'running' || !(animation.effect instanceof KeyframeEffect) || animation.effect.pseudoElement) return false
    const { endTime } = animation.effect.getComputedTiming()
    return Number(endTime) <= MAX_TRANSITION && animation.effect.getKeyframes().some(frame => Object.keys(frame).some(key => MOVING_PROPERTY.test(key)))
  })
}

/** The longest fade, in ms, of a text that has been laid out unseen. A timer of that length often comes before it, as in Bootstrap's tabs. */
function fadeDue() {
  const unseen = [...restyled].filter(([element, animated]) => !animated && element.checkVisibility({ visibilityProperty: true }) && element.textContent?.trim())
  restyled.clear()
  const fades = unseen.map(([element]) => getComputedStyle(element)).filter(style => style.opacity === '0' && /opacity|all/.test(style.transitionProperty))
  return Math.min(MAX_TRANSITION, Math.max(0, ...fades.map(style => parseFloat(style.transitionDuration) * 1000)))
}

/** An eased slide may not move a whole pixel for several frames, but it asks for each. */
function isSliding() {
  const drawing = wantsFrames(), isOver = performance.now() - slideBegan > MAX_TRANSITION
  drawsAlways = drawing && (drawsAlways || isOver)
  if (!drawing || drawsAlways) slideBegan = -Infinity
  return drawing && !drawsAlways
}

let hasDatabase = false

/** Its answer is not waited for, and serves the next time. A sandboxed page may not ask. */
const lookForDatabase = () => indexedDB.databases().then(found => (hasDatabase = found.length > 0), () => {})

/** A page that has no timer, database or other frame to hear from is done once its tasks are. */
const mayBeWaiting = () => hasDatabase || window.length > 0 || window !== parent || keepsTime()

/**
 * Resolves when a frame has been drawn and `calm` ms have passed with no change, or after `limit` ms.
 * @param {number} calm @param {number} limit @param {boolean} expecting The server knows of something that may yet answer the page.
 */
async function quiet(calm, limit, expecting) {
  if (!mayBeWaiting()) lookForDatabase()
  const start = performance.now()
  const left = () => start + limit - performance.now()
  for (let seen = -1; left() > 0; ) {
    const moving = transitions()
    if (moving.length) {
      await Promise.race([Promise.allSettled(moving.map(animation => animation.finished)), after(left())])
      for (const { effect } of moving) if (effect instanceof KeyframeEffect && effect.target) restyled.set(effect.target, true)
      lastChange = performance.now()
    } else if (seen === lastChange && !(slideBegan > 0 && isSliding())) {
      const timers = pageTimers(), due = timers > timersWhenCalm ? fadeDue() : 0
      if (!due || !(await changeWithin(Math.min(due + FADE_SLACK, left())))) {
        changedRoots.clear()
        restyled.clear()
        calmSince = lastChange
        timersWhenCalm = timers
        return true
      }
    }
    seen = lastChange
    if (slideBegan > 0) wantsFrames()
    if (mayBeWaiting() || drawnAfterInput <= Math.max(lastMutation, lastRead)) await nextFrame(slideBegan > 0 ? 250 : undefined)
    drawnAfterInput = 0
    await tasksDone()
    const rest = Math.max(seen, start) + calm - performance.now()
    if (rest > 0 && (expecting || mayBeWaiting())) await after(rest)
  }
  return false
}

/** @param {number} limit @returns {Promise<boolean>} */
function changeWithin(limit) {
  return new Promise(resolve => {
    onChange = () => resolve(true)
    after(limit).then(() => resolve(false))
  })
}

/** Resolves once the page has changed since it was last read, or with false after `limit` ms. @param {number} limit */
function nextChange(limit) {
  const changed = lastChange > lastRead
  lastRead = performance.now()
  return changed || changeWithin(limit)
}
