// The job of bench/replay.go, written for the Playwright library. It prints the milliseconds that all took.
import { chromium } from 'playwright-core';

const [executablePath, site, jobs, lanes] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });

/** @param {string} code */
async function job(code) {
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(site);
  await page.getByRole('textbox', { name: 'Postcode' }).fill(code);
  await page.locator('select').selectOption('Garden');
  await page.getByRole('button', { name: 'Find' }).click();
  await page.waitForURL('**/found*');
  const names = await page.locator('h2').allTextContents();
  await context.close();
  if (names[19] !== `${code} 19`) throw new Error('wrong result');
}

/** @param {number} count */
async function batch(count) {
  let next = 0;
  await Promise.all(Array.from({ length: Number(lanes) }, async () => {
    while (next < count) await job(`c${next++}`);
  }));
}

await batch(Number(lanes));
const start = performance.now();
await batch(Number(jobs));
console.log(performance.now() - start);
await browser.close();
