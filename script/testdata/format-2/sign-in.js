async function run({ kennwort }) {
  await browser.goto('https://shop.example/');
  await browser.fill('#kennwort', kennwort);
}
