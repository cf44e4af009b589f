// What state.js uses, so that it can be checked without installing anything.
declare module 'playwright-core' {
  export const chromium: any
}
declare const process: { argv: string[] }
