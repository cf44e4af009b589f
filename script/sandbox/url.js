// URL and URLSearchParams, which QuickJS lacks. url.go does the parsing.

/** @param {string} text */
const encodeForm = (text) =>
  encodeURIComponent(text.toWellFormed())
    .replace(/[!'()~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll('%20', '+');

/** @param {string} text */
const decodeForm = (text) =>
  text.replaceAll('+', ' ').replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return '\ufffd';
    }
  });

/** @param {string} query @returns {[string, string][]} */
const parseQuery = (query) =>
  query.replace(/^\?/, '').split('&').filter(Boolean).map((pair) => {
    const [name, ...value] = pair.split('=');
    return [decodeForm(name), decodeForm(value.join('='))];
  });

class URLSearchParams {
  /** @type {{search: string}} The URL that holds the query, or a stand-in for one. */
  #owner = { search: '' };

  /** @param {string | Iterable<[string, unknown]> | Record<string, unknown>} [init] */
  constructor(init = '') {
    if (typeof init === 'string') this.#owner.search = init;
    else this.#pairs = Symbol.iterator in init ? [...init] : Object.entries(init);
  }

  /** @param {{search: string}} url */
  static of(url) {
    const params = new URLSearchParams();
    params.#owner = url;
    return params;
  }

  /** @returns {[string, string][]} */
  get #pairs() { return parseQuery(this.#owner.search); }
  /** @param {[string, unknown][]} pairs */
  set #pairs(pairs) { this.#owner.search = URLSearchParams.#format(pairs); }
  /** @param {[string, unknown][]} pairs */
  static #format(pairs) { return pairs.map((pair) => pair.map(String).map(encodeForm).join('=')).join('&'); }

  get size() { return this.#pairs.length; }
  /** @param {string} name */
  getAll(name) { return this.#pairs.filter(([key]) => key === name).map(([, value]) => value); }
  /** @param {string} name */
  get(name) { return this.getAll(name)[0] ?? null; }
  /** @param {string} name */
  has(name) { return this.get(name) !== null; }
  /** @param {string} name @param {unknown} value */
  append(name, value) { this.#pairs = [...this.#pairs, [name, value]]; }
  /** @param {string} name */
  delete(name) { this.#pairs = this.#pairs.filter(([key]) => key !== name); }
  /** @param {string} name @param {unknown} value */
  set(name, value) {
    const first = this.#pairs.findIndex(([key]) => key === name);
    const others = this.#pairs.filter(([key]) => key !== name);
    this.#pairs = others.toSpliced(first < 0 ? others.length : first, 0, [name, String(value)]);
  }
  sort() { this.#pairs = this.#pairs.sort(([a], [b]) => Number(a > b) - Number(a < b)); }
  /** @param {(value: string, name: string) => void} visit */
  forEach(visit) { for (const [name, value] of this.#pairs) visit(value, name); }
  keys() { return this.#pairs.map(([name]) => name).values(); }
  values() { return this.#pairs.map(([, value]) => value).values(); }
  entries() { return this.#pairs.values(); }
  [Symbol.iterator]() { return this.entries(); }
  toString() { return URLSearchParams.#format(this.#pairs); }
}

class URL {
  /** @type {Record<string, string>} */
  #parts;

  /** @param {string | URL} input @param {string | URL} [base] */
  constructor(input, base = '') {
    this.#parts = send('url', { input: String(input), base: String(base) });
    if (!this.#parts) throw new TypeError(`Invalid URL: ${input}`);
  }

  /** @param {string | URL} input @param {string | URL} [base] */
  static canParse(input, base = '') { return send('url', { input: String(input), base: String(base) }) !== null; }

  static {
    for (const part of ['protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash']) {
      Object.defineProperty(this.prototype, part, {
        /** @this {URL} */
        get() { return this.#parts[part]; },
        /** @this {URL} @param {unknown} value */
        set(value) { this.#parts = send('url', { input: this.href, part, value: String(value) }); },
      });
    }
  }

  get href() { return this.#parts.href; }
  set href(value) { this.#parts = new URL(value).#parts; }
  get origin() { return this.#parts.origin; }
  get searchParams() { return URLSearchParams.of(/** @type {any} */ (this)); }
  toString() { return this.href; }
  toJSON() { return this.href; }
}
