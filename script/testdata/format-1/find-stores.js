async function run({ postcode, limit }) {
  await browser.goto('https://shop.example/stores');
  await browser.fill('role=textbox[name="Postcode"]', postcode, { submit: true });
  const stores = await browser.extract({ name: 'h2' }, { each: '.store' });
  return stores.slice(0, limit);
}
