// Prints a page's text, with every request answered from a HAR file. Usage: har.js BROWSER FILE URL
import { chromium } from 'playwright-core'

const [executablePath, file, url] = process.argv.slice(2)
const browser = await chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] })
const page = await browser.newPage()
await page.routeFromHAR(file, { notFound: 'abort' })
await page.goto(url)
await page.getByRole('button').click()
await page.getByText('Ordered').waitFor()
console.log(await page.innerText('body'))
await browser.close()
