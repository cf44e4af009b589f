package repair

import (
	"fmt"
	"strings"
	"testing"

	"spyglass/internal/shape"
)

const order = `async function run({ item, pin }) {
  await browser.goto('https://shop.example/');
  await browser.click('#cookies', { expect: { request: 'POST' } });
  await browser.fill('[name="item"]', item);
  await browser.fill('#pin', pin);
  await browser.click('#order', { expect: { text: 'Ordered' } });
  const status = await browser.text('h1');
  return { status, count: await browser.count('li') };
}
`

var effects = Effects{
	"click": Commit, "browser_click": Commit, "press": Commit, "fill": Entry, "browser_fill": Entry,
	"text": Read, "browser_get_text": Read, "count": Read, "waitForText": Check,
}

func TestReview(t *testing.T) {
	const output = `{"status":"Sent","count":3}`
	b := &Input{Effects: effects, Source: order, Values: map[string]any{"item": "saw", "pin": "1234"}, Passwords: []string{"pin"}, GoodShape: shape.Of([]byte(output), strings.Clone)}
	for _, c := range []struct {
		line       int
		code, want string
	}{
		{3, "", ""},
		{6, "await browser.click('#buy', { expect: { text: 'Sent' } });", ""},
		{6, "await browser.press('Enter');\nawait browser.waitForText('Sent');", ""},
		{3, "if (await browser.count('#cookies')) await browser.click('#cookies', { expect: { request: 'POST' } });", ""},
		{6, "// await browser.click('#order', { expect: { text: 'Ordered' } });", "final step"},
		{6, "await browser.fill('#note', item, { expect: { text: 'x' } });", "final step"},
		{6, "await browser.click('#buy');", "drops a check"},
		{6, "await browser.click('#order', { expect: { text: 'Ordered' } }).catch(() => {});", "hides a failure"},
		{6, "if (await browser.count('#order')) await browser.click('#order', { expect: { text: 'Ordered' } });", "can skip"},
		{6, "await browser.call('browser_click', { selector: '#buy', expect: { text: 'Sent' } });", ""},
		{6, "await browser['click']('#buy', { expect: { text: 'Sent' } });", ""},
		{6, "await browser.call('browser_fill', { selector: '#note', value: item, expect: { text: 'x' } });", "final step"},
		{7, "const status = (await browser.call('browser_get_text', { selector: 'h2' })).content;", ""},
		{7, "const status = (await browser.call('browser_click', { selector: 'h2', expect: { text: 'x' } })).title;", "drops a read"},
		{4, `await browser.fill('[name="item"]', 'saw');`, "from its parameter"},
		{5, "log(pin); await browser.fill('#pin', pin);", "one more place"},
		{7, "const status = (await browser.text('h2')) || 'Sent';", "written in the source"},
		{7, "const status = 'Se' + 'nt';", "drops a read"},
		{8, "await browser.count('li'); return { status, count: 3 };", "written in the source"},
	} {
		repaired := Source(order).Replace(Lines{c.line, c.line}, c.code)
		_, err := b.Review(repaired)
		if err == nil {
			err = b.ReviewOutput(repaired, []byte(output), strings.Clone)
		}
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s\ngot %v, want %q", c.code, err, c.want)
		}
	}
}

func TestAnActionThroughCallMayNotBeDropped(t *testing.T) {
	for _, call := range []string{"browser.call('browser_click', { selector: '#order' })", "browser.call(operation, { selector: '#order' })"} {
		in := &Input{Effects: effects, Source: "async function run() {\n  await " + call + ";\n}\n"}
		_, err := in.Review(Source(in.Source).Replace(Lines{2, 2}, "await browser.call('browser_get_text', { selector: '#order' });"))
		if !strings.Contains(fmt.Sprint(err), "final step") {
			t.Errorf("%s: got %v", call, err)
		}
	}
}

func TestASplicedReadGoesWhereTheOldOneWent(t *testing.T) {
	f := Fragment{Steps: []string{"act();"}, Whole: []string{"act();", "return read();"}, Reads: 1, Read: "await read()"}
	for at, want := range map[Lines]string{{6, 6}: "act();", {6, 7}: "act();\nconst status = await read();", {6, 8}: "act();\nreturn read();"} {
		if got, err := Source(order).Splice(at, f, effects); got != want {
			t.Errorf("%v: got %q, %v", at, got, err)
		}
	}
}
