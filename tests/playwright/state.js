// Usage: state.js BROWSER save|load FILE URL
// Opens URL and prints its text once its body is not aria-busy, with the storage state saved to FILE afterwards, or loaded from it first.
import { chromium } from 'playwright-core'

const [executablePath, action, file, url] = process.argv.slice(2)
const browser = await chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] })
const context = await browser.newContext(action === 'load' ? { storageState: file } : {})
const page = await context.newPage()
await page.goto(url)
await page.waitForFunction('!document.body.ariaBusy')
console.log(await page.innerText('body'))
if (action === 'save') await context.storageState({ path: file, indexedDB: true })
await browser.close()
