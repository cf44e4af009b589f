// Tells whether the last walk of the whole page still holds, as far as a script can.
// A new style or layout leaves no trace here, so the server asks the browser about those.

/** @type {{at: number, stateful: [Element, string][], state: string} | undefined} */
let lastWalk

/** What a snapshot shows that can change with no mutation, style or layout. @param {[Element, string][]} stateful Controls, with their roles. */
function unobservedState(stateful) {
  return JSON.stringify([location.href, scrollX, scrollY, stateful.map(([el, role]) => [FIELDS.has(role) && valueOf(el), statesOf(el, role)])])
}

/** @param {[Element, string][]} stateful */
function noteWalk(stateful) {
  lastWalk = { at: performance.now(), stateful, state: unobservedState(stateful) }
}

function isAsWalked() {
  document.documentElement?.getBoundingClientRect() // Any style or layout that is due must be counted now.
  return lastWalk !== undefined && lastMutation < lastWalk.at && unobservedState(lastWalk.stateful) === lastWalk.state
}
