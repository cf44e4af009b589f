// Waiting. All of our timers are set here, so that the page's can be told from them.

let ownTimers = 0
let ownFrames = 0
let ownIdles = 0

/** @param {number} ms @returns {Promise<void>} */
function after(ms) {
  ownTimers++
  return new Promise(resolve => setTimeout(resolve, ms))
}

/** A frame that is off screen gets no animation frames, hence the timer. */
function nextFrame(limit = 50) {
  ownFrames++
  return Promise.race([new Promise(requestAnimationFrame), after(limit)])
}

/** Lets the tasks that are queued run, and those that they queue, as a framework does when it renders in slices. */
const tasksDone = () => Promise.race([scheduler.postTask(() => {}, { priority: 'background' }), after(50)])

/** How many timers the page has set. They are numbered in order, through all worlds, as frames and idle callbacks are. */
function pageTimers() {
  const timer = setTimeout(() => {})
  clearTimeout(timer)
  return timer - ++ownTimers
}

/** Whether the page has ever set a timer, or asked for a frame or for idle time. */
function keepsTime() {
  const frame = requestAnimationFrame(() => {}), idle = requestIdleCallback(() => {})
  cancelAnimationFrame(frame)
  cancelIdleCallback(idle)
  return [pageTimers() > 0, frame !== ++ownFrames, idle !== ++ownIdles].includes(true)
}

let pageFrames = 0

/** Whether the page has asked for a frame since this was last called. */
function wantsFrames() {
  const frame = requestAnimationFrame(() => {}), before = pageFrames
  cancelAnimationFrame(frame)
  pageFrames = frame - ++ownFrames
  return pageFrames !== before
}
