// What the scripts use, so that they can be checked without installing anything.
declare module 'playwright-core' {
  export const chromium: any
}
declare const process: { argv: string[] }
