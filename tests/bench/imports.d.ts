// What tokens.js imports, so that it can be checked without installing the peers.
declare module 'node:fs' {
  export function readFileSync(descriptor: number, encoding: 'utf8'): string
}
declare module 'gpt-tokenizer/encoding/o200k_base' {
  export function countTokens(text: string, options: { disallowedSpecial: Set<string> }): number
}
