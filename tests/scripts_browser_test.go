package tests

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// storeFinder serves a form, and for any postcode three stores on two pages.
func storeFinder(t testing.TB) string {
	t.Helper()
	web := site.Start(t)
	web.HandleFunc("/stores", func(w http.ResponseWriter, r *http.Request) {
		page := `<form><label>Postcode <input name="postcode"></label><button>Find a store</button></form>`
		store := func(name string) string {
			return fmt.Sprintf(`<div class="store"><h2>%s %s</h2><ul class="hours"><li>Mon<li>Tue</ul></div>`,
				name, html.EscapeString(r.FormValue("postcode")))
		}
		if r.FormValue("page") != "" {
			page += store("West")
		} else if r.FormValue("postcode") != "" {
			page += store("North") + store("South") + `<a rel="next" href="?postcode=01067&page=2">Next</a>`
		}
		fmt.Fprint(w, site.Shop("Stores", page))
	})
	return web.URL + "/stores"
}

func startForScripts(t testing.TB) *harness.Server {
	t.Helper()
	return harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"})
}

func wantScriptOutput(t testing.TB, reply harness.Reply, want string) {
	t.Helper()
	var got struct{ Output json.RawMessage }
	if reply.Decode(&got); string(got.Output) != want {
		t.Errorf("got  %s\nwant %s", got.Output, want)
	}
}

func TestTheExamplesInTheScriptsPageRun(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "scripts.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := func(language string) [][]string {
		return regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	}
	outputs := []string{
		`[{"name":"North 01067","hours":["Mon","Tue"]},{"name":"South 01067","hours":["Mon","Tue"]}]`,
		`"Hardware shop"`,
		`["North 01067","South 01067","West 01067"]`,
		`"Stores 01067"`,
	}
	if len(blocks("js")) != len(outputs) {
		t.Fatalf("the page has %d examples, and this test the outputs of %d", len(blocks("js")), len(outputs))
	}

	server, address := startForScripts(t), storeFinder(t)
	dir := filepath.Join(server.DataDir, "scripts")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for i, example := range slices.Backward(blocks("js")) {
		for name, text := range map[string]string{"find-stores.js": example[1], "find-stores.json": blocks("json")[0][1]} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		wantScriptOutput(t, server.Call("script_run", harness.Args{
			"name": "find-stores", "params": harness.Args{"site": address, "postcode": "01067"},
		}), outputs[i])
	}

	server.Stop()
	command := strings.Fields(strings.Replace(blocks("sh")[0][1], "shop.example", address, 1))
	alone := harness.Run(t, server.Settings, command[1:]...)
	harness.Contains(t, alone.Stdout+alone.Stderr, `"name": "South 01067"`)
}

func TestEveryMethodOfAScriptsBrowser(t *testing.T) {
	t.Parallel()
	server, web := startForScripts(t), site.Start(t)
	address := web.Page(`<title>All</title><h1 onmouseover="out.textContent = 'hovered'">Order</h1>
		<input id="name" onkeydown="if (event.key === 'Escape') out.textContent = 'escaped'">
		<select id="size"><option>S<option value="40">M</select> <input type="checkbox" id="gift">
		<button onclick="setTimeout(() => out.innerHTML = '<b>sent</b>', 100)">Send</button>
		<nav><a href="/received?a=1">Away</a></nav><p id="out"></p><div style="height: 5000px"></div>`)
	long := web.Page("<title>Long</title>" + strings.Repeat(`<p class="row">Twenty letters a row <a href="/echo">link</a></p>`, 3000))
	many := web.Page(`<script>for (let i = 0; i < 1500; i++) document.write('<p><a href="/echo?text=' + i + '">link ' + i + '</a>')</script>`)

	for _, test := range []struct{ statements, want string }{
		{`await browser.fill('#name', 7); await browser.type('#name', '0"'); return browser.evaluate('document.querySelector("#name").value');`, `"70\""`},
		{`await browser.press('Escape', '#name'); return browser.text('#out');`, `"escaped"`},
		{`await browser.hover('h1'); return browser.text('#out');`, `"hovered"`},
		{`await browser.select('#size', 40); await browser.check('#gift'); return browser.evaluate(() => [size.value, gift.checked]);`, `["40",true]`},
		{`await browser.check('#gift'); await browser.check('#gift', false); return browser.count('#gift:checked');`, `0`},
		{`await browser.click('text=Send'); await browser.waitFor('#out b'); await browser.waitForText('sent'); await browser.wait(0.01);`, `null`},
		{`await browser.scroll('down', { pixels: 300 }); return browser.evaluate('scrollY');`, `300`},
		{`return [await browser.attribute('a', 'href'), await browser.attribute('a', 'title')];`, `["/received?a=1",null]`},
		{`return browser.links('nav');`, `[{"text":"Away","url":"` + web.URL + `/received?a=1"}]`},
		{`return browser.extract({ title: 'h1', missing: 'h6' });`, `{"title":"Order","missing":null}`},
		{`return [(await browser.click('a')).title, (await browser.back()).title, await browser.url()];`, `["Received","All","` + address + `"]`},
		{`await browser.goto('` + long + `'); return [
			(await browser.text()).match(/Twenty letters a row/g).length, (await browser.markdown()).match(/Twenty letters a row/g).length,
			(await browser.extract({ link: 'a@href' }, { each: '.row' })).length, (await browser.extract({ 'rows[]': '.row' })).rows.length];`,
			`[3000,3000,3000,3000]`},
		{`await browser.goto('` + many + `'); return (await browser.links()).length;`, `1500`},
	} {
		t.Run(test.want, func(t *testing.T) {
			wantScriptOutput(t, server.For(t).Call("script_trial", trial("await browser.goto('"+address+"');\n"+test.statements)), test.want)
		})
	}
}

func TestAScriptsFailureSaysWhereItWas(t *testing.T) {
	t.Parallel()
	server, address := startForScripts(t), storeFinder(t)
	server.Fails("script_trial", trial("await browser.goto('"+address+"');\nlog('opened');\nawait browser.click('text=Buy', { timeout_ms: 100 });"),
		"script_failed", "at line 4", `browser.click("text=Buy"`, "not_found", "Page: "+address, "Log:\n  opened")
	server.Call("browser_session_list", nil).Lacks("script-")
}

func TestAScriptStaysInItsOwnGuardedSession(t *testing.T) {
	t.Parallel()
	web := site.Start(t)
	server := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOW_EVAL": "false", "BLOCKED_DOMAINS": "localhost"})
	server.Call("browser_navigate", harness.Args{"url": web.Page(`<title>Mine</title><script>document.cookie = 'login=1; path=/'</script>`)})
	cookies := web.Page(`<p id="out"></p><script>out.textContent = 'cookies: ' + (document.cookie || 'none')</script>`)
	wantScriptOutput(t, server.Call("script_trial", trial(`await browser.goto('`+cookies+`'); return browser.text('#out');`)), `"cookies: none"`)

	for call, code := range map[string]string{
		`browser.call('browser_snapshot', { session: 'default' })`:                                                    "forbidden",
		`browser.call('browser_close', { session: 'default' })`:                                                       "forbidden",
		`browser.call('browser_batch', { steps: [{ tool: 'browser_snapshot', arguments: { session: 'default' } }] })`: "",
		`browser.call('browser_session_list')`:                                                                        "forbidden",
		`browser.call('browser_close_all')`:                                                                           "forbidden",
		`browser.call('script_list')`:                                                                                 "forbidden",
		`browser.call('http_request', { url: '` + web.URL + `' })`:                                                    "forbidden",
		`browser.goto('` + web.Other + `')`:                                                                           "blocked",
		`browser.evaluate('1')`:                                                                                       "",
	} {
		problem := server.Fails("script_trial", trial("return "+call+";"), "script_failed", "failed with "+code)
		harness.Lacks(t, problem.Detail, "Mine")
	}
	server.Call("browser_snapshot", nil).Has("Mine")
}
