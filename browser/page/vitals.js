// Measures the Web Vitals by their published definitions, and finds what to blame for each.

/** @typedef {PerformanceEntry & Record<string, any>} Timing */

const LONG_TASK = 50, WORST_KEPT = 10

/** The longest event of each of the slowest interactions, slowest first. @type {Timing[]} */
let slowest = []
/** The run of layout shifts that goes on, and the worst so far. @type {{score: number, first: number, last: number, largest?: Timing}} */
let shiftRun = { score: 0, first: 0, last: 0 }, worstRun = shiftRun
/** When our own calls held the page's thread for long. @type {[number, number][]} */
const ownWork = []

/** @param {Timing} entry */
function noteTiming(entry) {
  if (entry.entryType !== 'layout-shift') {
    if (!entry.interactionId && entry.entryType !== 'first-input') return
    const same = slowest.find(other => other.interactionId === entry.interactionId)
    const work = (/** @type {Timing} */ event) => event.processingEnd - event.processingStart
    if (same && (same.duration > entry.duration || (same.duration === entry.duration && work(same) >= work(entry)))) return
    slowest = [...slowest.filter(other => other !== same), entry].sort((a, b) => b.duration - a.duration).slice(0, WORST_KEPT)
  } else if (!entry.hadRecentInput) {
    if (!shiftRun.largest || entry.startTime - shiftRun.last >= 1000 || entry.startTime - shiftRun.first >= 5000) shiftRun = { score: 0, first: entry.startTime, last: 0 }
    shiftRun.score += entry.value
    shiftRun.last = entry.startTime
    if (entry.value > (shiftRun.largest?.value ?? -1)) shiftRun.largest = entry
    if (shiftRun.score > worstRun.score) worstRun = shiftRun
  }
}

// The browser's own buffers miss quick interactions, and hold only the first shifts.
const timingObserver = new PerformanceObserver(list => list.getEntries().forEach(noteTiming))
if (window === top) {
  for (const type of ['layout-shift', 'event', 'first-input']) timingObserver.observe(/** @type {PerformanceObserverInit} */ ({ type, buffered: true, durationThreshold: 40 }))
}

/** @param {string} type @returns {Timing[]} */
function bufferedTimings(type) {
  const observer = new PerformanceObserver(() => {})
  observer.observe({ type, buffered: true })
  const entries = observer.takeRecords()
  observer.disconnect()
  return entries
}

/** Names an element as its author would look for it. @param {Node | null | undefined} node */
function culprit(node) {
  const el = node instanceof Element ? node : node?.parentElement
  if (!el) return ''
  const text = shorten(squeeze(veiled(describe(el).name ?? '').replace(/\0+/g, '…')), 40)
  return el.localName + shorten(el.id ? '#' + el.id : el.classList[0] ? '.' + el.classList[0] : '', 40) + (text && ' ' + JSON.stringify(text))
}

/** @param {Timing} frame A long animation frame. */
function slowestScript(frame) {
  const [script] = [...frame.scripts].sort((a, b) => b.duration - a.duration)
  return script && { url: script.sourceURL, note: shorten(script.sourceFunctionName || (script.invoker === script.sourceURL ? '' : script.invoker), 60) }
}

/** @param {Timing} entry @param {Timing[]} frames */
const scriptDuring = (entry, frames) =>
  frames.filter(frame => frame.startTime < entry.startTime + entry.duration && entry.startTime < frame.startTime + frame.duration).map(slowestScript).find(Boolean)

/** @param {Timing} shift */
function blameShift(shift) {
  const area = (/** @type {any} */ source) => source.previousRect.width * source.previousRect.height
  const [source] = [...shift.sources].filter(({ node }) => node).sort((a, b) => area(b) - area(a))
  if (!source) return {}
  const down = Math.round(source.currentRect.top - source.previousRect.top), right = Math.round(source.currentRect.left - source.previousRect.left)
  const way = Math.abs(down) >= Math.abs(right) ? `${Math.abs(down)} px ${down > 0 ? 'down' : 'up'}` : `${Math.abs(right)} px ${right > 0 ? 'right' : 'left'}`
  const moved = source.node instanceof Element ? source.node : source.node.parentElement
  // What pushed it is most likely what now takes up that much room before it.
  const before = [...upFrom(moved)].flatMap(el => (parentOf(el) ? childElements(/** @type {Element} */ (parentOf(el))).filter(other => other.compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING).reverse() : []))
  const pusher = down > 0 ? before.slice(0, 200).find(el => el.getBoundingClientRect().height >= down * 0.7 && getComputedStyle(el).position !== 'fixed') : undefined
  return { element: culprit(moved), note: `moved ${source.currentRect.height ? way : 'out of view'} at ${Math.round(shift.startTime)} ms` + (pusher ? `, probably for ${culprit(pusher)}` : '') }
}

async function vitals() {
  // An interaction is timed only once the frame after it has been shown.
  await nextFrame()
  await nextFrame()
  await after(LONG_TASK)
  timingObserver.takeRecords().forEach(noteTiming)
  const [navigation] = bufferedTimings('navigation'), frames = bufferedTimings('long-animation-frame')
  const fcp = bufferedTimings('paint').find(paint => paint.name === 'first-contentful-paint'), lcp = bufferedTimings('largest-contentful-paint').at(-1)
  const [blocker] = bufferedTimings('resource').filter(file => file.renderBlockingStatus === 'blocking').sort((a, b) => b.responseEnd - a.responseEnd)
  const inp = slowest[Math.min(slowest.length - 1, Math.floor((/** @type {any} */ (performance).interactionCount ?? 0) / 50))]
  const tasks = bufferedTimings('longtask').filter(task => !ownWork.some(([start, end]) => start < task.startTime + task.duration / 2 && task.startTime + task.duration / 2 < end))
  return {
    ttfb: navigation && { value: navigation.responseStart, url: navigation.name, note: navigation.redirectCount ? `after ${Math.round(navigation.redirectEnd)} ms of redirects` : '' },
    fcp: fcp && { value: fcp.startTime, ...(blocker && { url: blocker.name, note: `held it until ${Math.round(blocker.responseEnd)} ms` }) },
    lcp: lcp && { value: lcp.startTime, element: culprit(lcp.element), url: lcp.url.startsWith('data:') ? '' : lcp.url },
    cls: fcp && { value: worstRun.score, ...(worstRun.largest && blameShift(worstRun.largest)) },
    inp: inp && { value: inp.duration, element: culprit(inp.target), ...scriptDuring(inp, frames) },
    long_tasks: tasks.sort((a, b) => b.duration - a.duration).map(task => ({ value: task.duration, ...scriptDuring(task, frames) })),
  }
}
