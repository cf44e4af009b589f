package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

// person looks at a dashboard in real Chromium, which a second Spyglass drives.
type person struct {
	*harness.Server
	t *testing.T
}

func startWatched(t *testing.T, settings harness.Settings) *harness.Server {
	t.Helper()
	settings["ALLOW_PRIVATE_NETWORK"] = "true"
	return harness.Start(t, settings)
}

func openDashboard(t *testing.T, watched *harness.Server) person {
	t.Helper()
	p := person{harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ACTION_TIMEOUT_MS": "60000", "LOG_FILE_LEVEL": "error"}), t}
	address := watched.URL
	if watched.Token != "" {
		address += "/?token=" + watched.Token
	}
	p.Call("browser_navigate", harness.Args{"url": address})
	p.sees("Connected")
	return p
}

func (p person) sees(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.Call("browser_wait_for_text", harness.Args{"text": text, "timeout_ms": 60000})
	}
}

func (p person) seesNo(text string) {
	p.t.Helper()
	p.Call("browser_wait_for_text", harness.Args{"text": text, "gone": true, "timeout_ms": 60000})
}

func (p person) clicks(selector string) {
	p.t.Helper()
	p.Call("browser_click", harness.Args{"selector": selector})
}

func (p person) presses(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		p.Call("browser_press_key", harness.Args{"key": key})
	}
}

func (p person) evaluates(expression string) any {
	p.t.Helper()
	return p.Call("browser_evaluate", harness.Args{"expression": expression}).Field("value")
}

// seesColour waits for the middle of the live view to be red or blue.
func (p person) seesColour(colour string) {
	p.t.Helper()
	harness.Eventually(p.t, "a "+colour+" frame", func() bool {
		return p.evaluates(`(() => {
			const pixel = new OffscreenCanvas(1, 1).getContext('2d'), frame = document.getElementById('frame')
			pixel.drawImage(frame, frame.width / 2, frame.height / 2, 1, 1, 0, 0, 1, 1)
			const [red, , blue] = pixel.getImageData(0, 0, 1, 1).data
			return frame.hidden || Math.abs(red - blue) < 200 ? '' : red > blue ? 'red' : 'blue'
		})()`) == colour
	})
}

// clicksInPage clicks the live view where it shows this point of the page.
func (p person) clicksInPage(x, y int) {
	p.t.Helper()
	point := p.evaluates(fmt.Sprintf(`(() => {
		const frame = document.getElementById('frame'), box = frame.getBoundingClientRect()
		const scale = Math.min(box.width / frame.width, box.height / frame.height)
		return { x: box.x + box.width / 2 + (%d - frame.width / 2) * scale, y: box.y + %d * scale }
	})()`, x, y))
	p.Call("browser_click", point.(harness.Args))
}

const signInForm = `<!doctype html><title>Sign in</title><body style="background: #00f">
<style>input, button { position: fixed; left: 200px; width: 200px; height: 30px }</style>
<form method="post" action="/sign-in">
<input name="user" aria-label="User" style="top: 100px"><input name="p" type="password" aria-label="Password" style="top: 150px">
<button style="top: 200px" onclick="return confirm('Sign in now?')">Sign in</button></form>`

// startSignIn serves a form that lets in ann, with this password.
func startSignIn(t *testing.T, password string) (address string) {
	t.Helper()
	web := site.Start(t)
	web.HandleFunc("POST /sign-in", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("user") != "ann" || r.FormValue("p") != password {
			http.Error(w, "Wrong: "+r.Form.Encode(), http.StatusForbidden)
			return
		}
		fmt.Fprint(w, `<!doctype html><title>Account</title><body style="background: #f00">Welcome back, ann`)
	})
	return web.Page(signInForm)
}

func TestAPersonWatchesAndStepsIn(t *testing.T) {
	t.Parallel()
	for name, token := range map[string]string{"open": "", "with a token": "a-token-for-the-dashboard"} {
		t.Run(name, func(t *testing.T) {
			const password = "Tr0ub4dor&3"
			settings := harness.Settings{}
			if token != "" {
				settings["AUTH_TOKEN"] = token
			}
			s := startWatched(t, settings)
			p := openDashboard(t, s)
			p.sees("No calls yet", "No page is open")

			s.Call("browser_navigate", harness.Args{"session": "shop", "url": startSignIn(t, password)})
			s.Fails("browser_click", harness.Args{"session": "shop", "ref": "e999"}, "stale_ref")
			p.sees("Sign in · http", "stale_ref", "Following: shop")
			p.seesColour("blue")

			p.Call("browser_check", harness.Args{"selector": "#filter-failed"})
			p.seesNo("Sign in · http")
			p.clicks("#content summary")
			p.sees(`"ref": "e999"`)

			// The name is copied here, to be pasted into the page.
			p.clicks(`a[href="#logs"]`)
			p.Call("browser_fill", harness.Args{"selector": "#filter-contains", "value": "ann"})
			p.presses("Control+a", "Control+c")

			waited := make(chan string, 1)
			go func() {
				reply, err := s.Try("browser_wait_for_human", harness.Args{"session": "shop", "reason": "Please sign in as ann."})
				if err != nil {
					waited <- err.Error()
					return
				}
				waited <- reply.Text
			}()
			p.sees("Please sign in as ann.", "Running browser_wait_for_human")
			p.clicks("text=Step in")
			p.clicksInPage(300, 115)
			p.presses("Control+v", "Tab")
			p.Call("browser_type", harness.Args{"text": password + "x"})
			p.presses("Backspace")
			p.clicksInPage(300, 215)
			p.sees("Sign in now?")
			p.clicks(`[data-answer="accept"]`)
			p.seesColour("red")
			p.clicks(`role=button[name="Done"]`)
			harness.Contains(t, <-waited, "A person pressed Done.", "Welcome back, ann")
			p.seesNo("Please sign in as ann.")
			s.Call("browser_steps", harness.Args{"session": "shop", "format": "script"}).Lacks(password[:4]).
				Has(`fill('role=textbox[name="User"s]', 'ann'`, `fill('role=textbox[name="Password"s]', password`, `click('role=button[name="Sign in"s]'`, "dialog(true")

			s.Call("browser_close", harness.Args{"session": "shop"})
			p.sees("This is its last frame")
			p.seesColour("red")
			harness.Lacks(t, p.Call("browser_console_messages", harness.Args{"level": "error"}).Text, "Uncaught", "Content Security Policy")
			s.Stop()
			harness.Lacks(t, everythingWritten(t, s), password, url.QueryEscape(password))
		})
	}
}

func TestTheLogsPaneOpensWithoutDebugEntries(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, nil)
	s.Call("script_list", nil)
	const debugEntry = "script_list started"
	harness.Eventually(t, "a debug entry at any level", func() bool {
		return strings.Contains(s.HTTP(http.MethodGet, "/ui/panes/logs?level=", "").Body, debugEntry)
	})
	opened := s.HTTP(http.MethodGet, "/ui/panes/logs", "").Body
	harness.Contains(t, opened, "<option selected>info</option>", "listening on")
	harness.Lacks(t, opened, debugEntry)
}

func TestTheDashboardShowsHostileTextAsTextAndOutlivesARestart(t *testing.T) {
	const hostile = `<img src=x id=injected><b hx-get=/v1/log hx-trigger=load>`
	model := scripted.Start(scripted.Options{})
	t.Cleanup(model.Close)
	s := startWatched(t, harness.Settings{"AGENT_LLM_URL": model.URL})
	p := openDashboard(t, s)
	showsAsText := func(pane string) {
		t.Helper()
		p.clicks(`.rail a[href="#` + pane + `"]`)
		harness.Eventually(t, "the text in "+pane, func() bool {
			return strings.Contains(p.evaluates(`document.querySelector('#pane h1').textContent.toLowerCase() == '`+pane+`' ? content.textContent : ''`).(string), hostile)
		})
		if p.evaluates(`document.querySelector('#injected, b') != null`) == true {
			t.Errorf("%s made elements of a page's text", pane)
		}
	}

	quoted, _ := json.Marshal(hostile)
	s.Call("browser_navigate", harness.Args{"url": site.Start(t).Page(`<title>` + hostile + `</title><script>console.error(` + string(quoted) + `)</script>`)})
	showsAsText("activity")
	showsAsText("console")

	hold := scripted.NewHold()
	thinking := scripted.Finish("done")
	thinking.Reasoning = "I wonder " + hostile + " aloud"
	model.Play("Ponder", thinking.Held(hold))
	s.Call("agent_run", harness.Args{"task": "Ponder", "wait_seconds": 0})
	showsAsText("agents")
	p.sees(scripted.ModelID)
	p.clicks("#content a.row")
	p.clicks("#cancel")
	p.sees("cancelled")

	s.Call("script_save", harness.Args{
		"name": "echo", "description": hostile, "source": "async function run({ times }) { return 'ha'.repeat(times) }",
		"parameters": []harness.Args{{"name": "times", "type": "integer"}},
	})
	showsAsText("scripts")
	p.clicks("#content a.row")
	p.Call("browser_fill", harness.Args{"selector": "input[name=times]", "value": "3", "submit": true})
	p.sees("hahaha")

	p.clicks(`.rail a[href="#activity"]`)
	address, _ := url.Parse(s.URL)
	s.Settings["HTTP_PORT"] = address.Port()
	s.Stop()
	p.sees("Reconnecting")
	s = harness.Start(t, s.Settings)
	s.Call("browser_navigate", harness.Args{"url": startSignIn(t, "")})
	p.sees("Connected", "Sign in · http")
	p.seesColour("blue")
}
