// Reads a JSON list of texts, and prints how many o200k tokens each holds.
import { readFileSync } from 'node:fs'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'

/** @type {string[]} */
const texts = JSON.parse(readFileSync(0, 'utf8'))
console.log(JSON.stringify(texts.map(text => countTokens(text, { disallowedSpecial: new Set() }))))
