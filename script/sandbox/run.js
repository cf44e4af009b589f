// Sets up the script's globals, runs it, and tells the parent how it ended.

const globals = /** @type {Record<string, any>} */ (globalThis);
const { host } = globals;
const { parse, stringify } = JSON;

/**
 * @param {'ask' | 'tell' | 'url'} verb Only `tell` has no answer.
 * @param {object} body
 */
const send = (verb, body) => parse(host(`${verb} ${stringify(body)}`));

/** @type {'loading' | 'running' | 'ended'} */
let phase = 'loading';

/** @type {{output: unknown} | {error: unknown} | undefined} */
let outcome;

/** @type {Set<Error>} Failures that would pass in silence, were they not reported at the end. */
const unnoticed = new Set();

/**
 * The promise of a failed call. `await` calls `then` only on a subclass.
 * @extends {Promise<any>}
 */
class FailedCall extends Promise {
  /** @type {Error | undefined} */
  error;

  /** @type {Promise<any>['then']} */
  then(onValue, onError) {
    if (this.error) unnoticed.delete(this.error);
    return super.then(onValue, onError);
  }
}

/** @param {unknown} value */
function describe(value) {
  if (typeof value === 'string' || value instanceof Error) return String(value);
  try {
    return stringify(value) ?? String(value);
  } catch {
    return String(value);
  }
}

/** @param {keyof Browser} name @param {unknown[]} args */
function callMethod(name, args) {
  const shown = args.map((value) => (typeof value === 'string' ? stringify(value) : describe(value)));
  const written = `browser.${name}(${shown.join(', ').slice(0, 300)})`;
  try {
    if (phase !== 'running') {
      throw new Error(`${written} came ${phase === 'loading' ? 'before run was called' : 'after run had returned'}`);
    }
    /** @type {Call} */
    const call = (operation, args = {}) => {
      const answer = send('ask', { call: { operation, arguments: args, written, stack: new Error().stack } });
      if (!answer.code) return answer.reply;
      throw Object.assign(new Error(answer.detail), { code: answer.code, call: written });
    };
    return Promise.resolve(methods[name](call, ...args));
  } catch (thrown) {
    const error = /** @type {Error} */ (thrown);
    unnoticed.add(error);
    const failed = Object.assign(new FailedCall((_, reject) => reject(error)), { error });
    return phase === 'running' ? failed : new Promise(() => {});
  }
}

/**
 * Refuses what JSON.stringify would quietly turn into null or {}.
 * @param {string} key @param {any} value
 */
function onlyJSON(key, value) {
  let kind;
  if (['function', 'symbol', 'bigint'].includes(typeof value)) kind = `a ${typeof value}`;
  else if (typeof value === 'number' && !Number.isFinite(value)) kind = String(value);
  else if (value instanceof Promise) kind = 'a promise that lacks its await';
  else if ([Map, Set, RegExp, Error].some((type) => value instanceof type)) kind = `a ${value.constructor.name}`;
  if (kind) throw new TypeError(`${key ? stringify(key) : 'it'} is ${kind}`);
  return value;
}

/** @param {any} error @param {string} [advice] */
function fail(error, advice = '') {
  const message = error?.call ? `${error.call} failed with ${error.code}: ${error.message}` : describe(error);
  const call = error?.call ? { call: String(error.call), code: String(error.code) } : {};
  send('tell', { failure: { message: message + advice, stack: String(error?.stack ?? ''), ...call } });
}

/** @param {(params: object) => unknown} run @param {string} params */
async function start(run, params) {
  phase = 'running';
  try {
    if (unnoticed.size === 0) outcome = { output: await run(parse(params)) };
  } catch (error) {
    outcome = { error };
  }
  phase = 'ended';
}

function finish() {
  if (outcome && 'error' in outcome) return fail(outcome.error);
  for (const error of unnoticed) return fail(error, '\nNothing awaited this call. Await each one, inside run.');
  if (!outcome) return fail('run waits for a promise that nothing will ever settle. To pause, use browser.wait(seconds).');
  try {
    host(`tell {"output":${stringify(outcome.output ?? null, onlyJSON)}}`);
  } catch (error) {
    fail(`its output is not JSON: ${/** @type {Error} */ (error).message}. Return plain objects, lists, text and numbers.`);
  }
}

/** @param {unknown[]} values */
const writeLog = (...values) => void send('tell', { log: values.map(describe).join(' ') });

/** @param {unknown} value */
function quoteValue(value) {
  if (['string', 'number', 'boolean'].includes(typeof value)) return stringify(String(value));
  throw new TypeError(`quote takes a text, a number or a boolean, and got ${describe(value)}`);
}

for (const name of [
  'host', 'std', 'os', 'bjson', 'print', 'gc', 'navigator', 'scriptArgs', 'QJS_PROXY_VALUE',
  'setTimeout', 'setInterval', 'clearTimeout', 'clearInterval',
]) delete globals[name];

Object.assign(globals, {
  browser: Object.fromEntries(
    /** @type {(keyof Browser)[]} */ (Object.keys(methods)).map((name) => [
      name, (/** @type {unknown[]} */ ...args) => callMethod(name, args),
    ]),
  ),
  quote: quoteValue,
  log: writeLog,
  console: { log: writeLog, info: writeLog, warn: writeLog, error: writeLog, debug: writeLog },
  URL,
  URLSearchParams,
});
Object.defineProperty(globals, 'spyglass$', { value: Object.freeze({ start, finish }) });
