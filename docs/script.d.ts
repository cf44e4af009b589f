// What a Spyglass script can use, beside standard JavaScript. See scripts.md.

/** CSS, `text=Sign in` or `role=button[name="Sign in"]`. It reaches into frames and shadow roots. */
type Selector = string;

/** Where the tab is after an action. */
interface Page {
  url: string;
  title: string;
}

interface Link {
  text: string;
  url: string;
}

interface Patience {
  timeout_ms?: number;
}

interface ActionOptions extends Patience {
  /** What would otherwise throw, and is then only a warning of the run. */
  allow?: ('altered_value' | 'invalid_form' | 'http_error' | 'failed_write')[];
}

/** What a failed call throws. */
interface BrowserError extends Error {
  /** The operation's error code, such as `not_found`, `ambiguous`, `timeout` or `blocked`. */
  code: string;
}

/** A key that ends in `[]` gives a list, under the key without it. A field that matches nothing is null. */
type Extracted<Fields> = {
  [Key in keyof Fields as Key extends `${infer Name}[]` ? Name : Key]: Key extends `${string}[]` ? string[] : string | null;
};

interface Browser {
  goto(url: string, options?: ActionOptions): Promise<Page>;
  back(options?: ActionOptions): Promise<Page>;
  click(
    selector: Selector,
    options?: ActionOptions & { button?: 'left' | 'middle' | 'right'; count?: number; modifiers?: string[]; hold_ms?: number },
  ): Promise<Page>;
  /** Replaces a field's value. `submit` presses Enter afterwards. */
  fill(selector: Selector, value: string | number, options?: ActionOptions & { submit?: boolean }): Promise<Page>;
  /** Types key by key, at the caret. */
  type(selector: Selector, text: string | number, options?: ActionOptions & { submit?: boolean }): Promise<Page>;
  /** Presses a key such as `Enter` or `Control+a`, on an element or wherever the focus is. */
  press(key: string, selector?: Selector, options?: ActionOptions): Promise<Page>;
  /** Picks options by label or by value. */
  select(selector: Selector, values: string | number | string[], options?: ActionOptions): Promise<Page>;
  check(selector: Selector, checked?: boolean, options?: ActionOptions): Promise<Page>;
  hover(selector: Selector, options?: ActionOptions): Promise<Page>;
  /** `bottom` follows an endless list, up to a limit. */
  scroll(
    direction?: 'down' | 'up' | 'left' | 'right' | 'top' | 'bottom',
    options?: { selector?: Selector; pixels?: number },
  ): Promise<Page>;

  waitFor(selector: Selector, options?: Patience & { state?: 'visible' | 'hidden' }): Promise<void>;
  waitForText(text: string, options?: Patience & { gone?: boolean }): Promise<void>;
  wait(seconds: number): Promise<void>;

  /** All the text of an element, or of the page. */
  text(selector?: Selector): Promise<string>;
  attribute(selector: Selector, name: string): Promise<string | null>;
  count(selector: Selector): Promise<number>;
  /** The links inside an element, or on the page. More than 10,000 is an error. */
  links(selector?: Selector, options?: { contains?: string }): Promise<Link[]>;
  /** An element, or the page's main content, as Markdown. */
  markdown(selector?: Selector, options?: { full?: boolean }): Promise<string>;
  /** Reads fields such as `{ title: 'h1', 'links[]': 'a@href' }`: one record for each match of `each`. */
  extract<Fields extends Record<string, string>>(fields: Fields, options: { each: Selector; limit?: number }): Promise<Extracted<Fields>[]>;
  /** Reads fields such as `{ title: 'h1', 'links[]': 'a@href' }` from the whole page. */
  extract<Fields extends Record<string, string>>(fields: Fields): Promise<Extracted<Fields>>;
  /** Runs an expression or a function in the page. A function sees its arguments, and none of the script's variables. */
  evaluate(code: string | ((...args: any[]) => unknown), ...args: unknown[]): Promise<any>;
  url(): Promise<string>;

  /** Calls an operation by its name, such as `browser_tab_new`, and returns its JSON reply. */
  call(operation: string, args?: Record<string, unknown>): Promise<any>;
}

declare const browser: Browser;

/** Adds a line to the run's log. Objects are written as JSON. */
declare function log(...values: unknown[]): void;
