// Tells when the page has stopped changing.

/** A node that has changed this often, without a long pause, is a clock or an animation. */
const RESTLESS = 4
const LONG_PAUSE = 1500
const LONGEST_TRANSITION = 700
const MOVING_PROPERTY = /opacity|transform|translate|scale|height|width|visibility|top|left|right|bottom|margin/i

/** @type {WeakMap<Node, {count: number, at: number}>} */
const churn = new WeakMap()
/** @type {WeakSet<Node>} */
const observed = new WeakSet()
let lastChange = 0
let lastStir = 0
let lastRead = 0
/** @type {(() => void) | undefined} */
let onChange

const mutations = new MutationObserver(records => {
  const now = (lastStir = performance.now())
  for (const { target, attributeName, oldValue } of records) {
    if (attributeName === 'type' && oldValue === 'password' && target instanceof HTMLInputElement) passwordFields.add(target)
    const seen = churn.get(target) ?? { count: 0, at: 0 }
    if (seen.at === now) continue
    churn.set(target, { count: now - seen.at > LONG_PAUSE ? 1 : seen.count + 1, at: now })
    if (now - seen.at > LONG_PAUSE || seen.count < RESTLESS) lastChange = now
  }
  if (lastChange === now) onChange?.()
})

/** @param {Node} root */
function observe(root) {
  if (observed.has(root)) return
  observed.add(root)
  mutations.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true })
}

/** @param {number} ms @returns {Promise<void>} */
const after = ms => new Promise(resolve => setTimeout(resolve, ms))

/** A frame that is off screen gets no animation frames, hence the timer. */
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), after(50)])

/** The short animations that are bringing something in, or taking it away. */
function transitions() {
  return document.getAnimations().filter(animation => {
    if (animation.playState !== 'running' || !(animation.effect instanceof KeyframeEffect) || animation.effect.pseudoElement) return false
    const { endTime } = animation.effect.getComputedTiming()
    return Number(endTime) <= LONGEST_TRANSITION && animation.effect.getKeyframes().some(frame => Object.keys(frame).some(key => MOVING_PROPERTY.test(key)))
  })
}

/**
 * Resolves when a frame has been drawn and `calm` ms have passed with no change, or after `limit` ms.
 * @param {number} calm @param {number} limit
 */
async function quiet(calm, limit) {
  const start = performance.now()
  const left = () => start + limit - performance.now()
  for (let seen = -1; left() > 0; ) {
    const moving = transitions()
    if (moving.length) {
      await Promise.race([Promise.allSettled(moving.map(animation => animation.finished)), after(left())])
      lastChange = performance.now()
    } else if (seen === lastChange) {
      return true
    }
    seen = lastChange
    await Promise.all([nextFrame(), after(Math.max(lastChange, start) + calm - performance.now())])
    await after(0)
  }
  return false
}

/** Resolves once the page has changed since it was last read, or with false after `limit` ms. @param {number} limit @returns {Promise<boolean>} */
function nextChange(limit) {
  return new Promise(resolve => {
    if (lastChange > lastRead) resolve(true)
    lastRead = performance.now()
    onChange = () => resolve(true)
    setTimeout(resolve, limit, false)
  })
}
