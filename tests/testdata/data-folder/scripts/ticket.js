async function run({ site, title }) {
  await browser.goto(`${site}/new`);
  await browser.fill('role=textbox[name="Title"s]', title);
  await browser.click('role=button[name="Send now"s]', { expect: { request: 'POST' } });
  return browser.text('h1');
}
