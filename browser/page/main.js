// The server's way in.

/** @param {number} id */
const describeId = id => describe(element(id))

/** Takes the nodes that the server found, which a script can't. @param {number} listening 1 if they listen for the pointer, plus 2 if for drops. @param {Node[]} nodes */
function learn(listening, ...nodes) {
  for (const node of nodes) {
    adoptRoots(node)
    if (listening & 1) listeners.add(node)
    if (listening & 2) dropListeners.add(node)
  }
}

/** Runs one of this folder's functions. The answer is a JSON text, which crosses the protocol much faster than an object. @param {Function} run @param {unknown[]} args */
async function answer(run, args) {
  observe(document)
  let reply
  try {
    const began = performance.now(), value = run(...args), ended = performance.now()
    if (ended - began > LONG_TASK / 2 && ownWork.length < 500) ownWork.push([began, ended])
    reply = { value: await value }
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    reply = { code: error.code, detail: error.message }
  }
  return JSON.stringify({ ...reply, ...newCredentials() })
}

const takeSuspects = () => suspects.splice(0)
const isShowing = (/** @type {number} */ id) => faceOf(element(id)) !== undefined
