package tests

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// With -firefox, the tests whose names start with TestTakingOver open the dashboard in that.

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

func TestTakingOverToSignIn(t *testing.T) {
	t.Parallel()
	for name, token := range map[string]string{"open": "", "with a token": "a-token-for-the-dashboard"} {
		t.Run(name, func(t *testing.T) {
			const password = "Tr0ub4dor&3"
			settings := harness.Settings{}
			if token != "" {
				settings["AUTH_TOKEN"] = token
			}
			s := startWatched(t, settings)
			p := openToTakeOver(t, s)
			p.sees("No calls yet", "No page is open")

			s.Call("browser_navigate", harness.Args{"session": "shop", "url": startSignIn(t, password)})
			s.Fails("browser_click", harness.Args{"session": "shop", "ref": "e999"}, "stale_ref")
			p.sees("Sign in · http", "stale_ref")
			p.follows("shop")
			p.seesColour("blue")

			p.clicks("#filter-failed")
			p.seesNo("Sign in · http")
			p.clicks("#content summary")
			p.sees(`"ref": "e999"`)

			// The name is copied here, to be pasted into the page.
			p.clicks(`a[href="#logs"]`)
			p.fills("#filter-contains", "ann")
			p.presses("Control+a", "Control+c")

			waited := askForPerson(s, harness.Args{"session": "shop", "reason": "Please sign in as ann."})
			p.sees("Please sign in as ann.", "Running browser_wait_for_human")
			p.clicks(`"Step in"`)
			p.clicksInPage(300, 115)
			p.presses("Control+v", "Tab")
			p.types(password + "x")
			p.presses("Backspace")
			p.clicksInPage(300, 215)
			p.sees("Sign in now?")
			p.clicks(`[data-answer="accept"]`)
			p.seesColour("red")
			p.clicks(`"Done"`)
			harness.Contains(t, <-waited, "A person pressed Done.", "Welcome back, ann")
			p.seesNo("Please sign in as ann.")
			s.Call("browser_steps", harness.Args{"session": "shop", "format": "script"}).Lacks(password[:4]).
				Has(`fill('role=textbox[name="User"s]', 'ann'`, `fill('role=textbox[name="Password"s]', password`, `click('role=button[name="Sign in"s]'`, "dialog(true")

			s.Call("browser_close", harness.Args{"session": "shop"})
			p.sees("This is its last frame")
			p.seesColour("red")
			s.Stop()
			harness.Lacks(t, everythingWritten(t, s), password, url.QueryEscape(password))
		})
	}
}

func TestTakingOverGivesTheWholeBrowser(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	p, h := openToTakeOver(t, s), newHand(visit(t, s, "shop"))
	popup := h.site.Page(`<title>Provider</title><body style="background: #f00">You can close this window`)
	first := h.site.Page(`<title>Shop</title><body style="background: #00f"><button onclick="window.open('` + popup + `')">Sign in</button>` + h.eyes)
	second := h.site.Page(`<title>Account</title><script>document.write('Visit ' + (sessionStorage.visits = +(sessionStorage.visits ?? 0) + 1))</script>`)
	h.goTo(first)
	waited := askForPerson(s, harness.Args{"session": "shop", "reason": "Please sign in."})

	p.clicks(`"Step in"`)
	p.seesColour("blue")
	p.clicksOn(h, "button")
	p.seesColour("red")
	p.clicks(`"Shop"`)
	p.seesColour("blue")
	p.clicks(`"Close Provider"`)
	p.seesNo("Provider")
	p.clicks(`"Close Shop"`)
	p.sees("The last tab stays open")
	p.clicks(`"Close the message"`)

	p.entersAddress("file:///etc/passwd")
	p.seesIn("#messages", "http")
	p.entersAddress(second)
	p.seesIn("#tabs", "Account")
	p.clicks(`"Go back"`)
	p.seesAddress(first)
	p.clicks(`"Go forward"`)
	p.seesAddress(second)
	p.clicks(`"Reload the page"`, `"New tab"`)
	p.seesAddress("")
	p.clicks(`"Account"`)
	p.seesAddress(second)
	p.clicks(`"Close the message"`)

	p.clicksTimes(`"Done"`, 2)
	harness.Contains(t, <-waited, "A person pressed Done.", "Account", "Visit")
	p.follows("shop")
	p.seesNo("Please sign in.")
	if shown := p.evaluates(`messages.innerText.trim() + catcher.hidden`); shown != "true" {
		t.Errorf("after Done: %v", shown)
	}
	h.do("browser_steps", harness.Args{"format": "script"}).Has("closeTab('t2'", "goto('"+second, "browser.back(", "browser.forward(", "browser.reload(", "browser.newTab(")
	h.do("script_record", harness.Args{"name": "round", "verify": true})
}

func TestTakingOverChoosesAndCopies(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	p, h := openToTakeOver(t, s), newHand(visit(t, s, "default"))
	received := make(chan string, 1)
	h.site.HandleFunc("POST /order", func(_ http.ResponseWriter, r *http.Request) {
		sum := sha256.New()
		file, header, err := r.FormFile("plan")
		if err != nil {
			received <- err.Error()
			return
		}
		_, _ = io.Copy(sum, file)
		received <- fmt.Sprintf("%s %s %s %s %x", r.FormValue("wood"), r.FormValue("day"), r.FormValue("heard"), header.Filename, sum.Sum(nil))
	})
	h.goTo(h.site.Page(`<style>* { font-size: 24px }</style><form method=post action=/order enctype=multipart/form-data
		onchange="heard.value += event.target.name" onkeydown="heard.value += event.key"><input type=hidden name=heard>
		<p><label>Wood <select name=wood><option>Ash<optgroup label=Dark><option disabled>Ebony<option value=w>Walnut &lt;b></optgroup></select></label>
		<p><label>Day <input name=day type=date></label> <p><input name=plan type=file hidden><button type=button id=browse onclick="setTimeout(() => plan.click(), 300)">Plan</button> <p><button>Order</button></form>
		<button id=copy onclick="navigator.clipboard.writeText('order 4711')">Copy the number</button>` + h.eyes))
	p.clicks(`"Take over"`)

	p.clicksOn(h, "select")
	p.seesIn("#picker", "Wood")
	p.clicks(`"Walnut <b>"`)
	day := h.sees("[name=day]")
	p.clicksInPage(day.X+day.Width-15, day.Y+day.Height/2)
	p.sets("#picker [type=date]", "2031-03-04")
	p.clicks("#picker-choose")

	// It is over the limit on a request's body.
	plan, path := []byte(strings.Repeat("{\x00\xff plan\n", 300_000)), filepath.Join(p.files, "my plan.json")
	if err := os.WriteFile(path, plan, 0o600); err != nil {
		t.Fatal(err)
	}
	p.clicksOn(h, "#browse")
	p.sees("The page asks for a file")
	p.attaches("#picker-field", path)

	p.clicksOn(h, "#copy")
	p.sees("Copied to your clipboard")
	p.clicksOn(h, `"Order"`)
	harness.Contains(t, <-received, fmt.Sprintf("w 2031-03-04 wooddayplan my plan.json %x", sha256.Sum256(plan)))
	h.do("browser_steps", nil).Has(`select_option role=combobox[name="Wood"s] {"values":["Walnut <b>"]}`, `{"value":"2031-03-04"}`, "the person chose a file")
	p.clicks(`a[href="#logs"]`, "#filter-contains")
	p.presses("Control+v")
	p.waitsFor(`document.getElementById('filter-contains').value == 'order 4711'`)
}

func TestTakingOverAnswersDialogsAndEndsWithItsHandoff(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	p, h := openToTakeOver(t, s), newHand(visit(t, s, "default"))
	h.goTo(h.site.Page(`<style>* { font-size: 30px }</style><input id=note oninput="out.textContent = value"><p id=out></p>
		<button id=warn onclick="note.focus(); alert('Mind the gap')">Warn</button> <button id=ask onclick="out.textContent = prompt('How many?', 'twelve')">Ask</button>` + h.eyes))
	p.clicks("#full-screen", `"Take over"`)
	p.waitsFor(`document.fullscreenElement`)

	p.clicksOn(h, "#warn")
	p.clicks(`[data-answer="accept"]`)
	p.seesNo("Mind the gap")
	p.types("pf")
	h.sees(`"pf"`)
	p.clicksOn(h, "#ask")
	p.waitsFor(`document.activeElement.value == 'twelve'`)
	p.presses("Enter")
	h.sees(`"twelve"`)
	p.clicks("#full-screen")

	// A caller that hangs up ends the wait as its time would, and at a known moment.
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { _, _ = s.Client.Call(ctx, "browser_wait_for_human", harness.Args{"reason": "Have a look."}) }()
	p.clicks(`"Step in"`)
	hangUp()
	p.sees("no longer waits for you")
	p.follows("default")
	p.waitsFor(`catcher.hidden`)
}

func TestASwipeOnAPhoneScrollsThePage(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	p, v := inChromium(t), visit(t, s, "default")
	v.goTo(v.site.Page(`<body style="height: 5000px; background: #00f">`))
	p.browser().Call("browser_emulate", harness.Args{"device": "phone"})
	p.visits(s).waitsFor(`pane.getBoundingClientRect().top < 50`)
	p.clicks(`a[href="#live"]`, `"Take over"`)
	p.sees("Your taps and swipes")
	p.evaluates(`(() => {
		const { x, y } = catcher.getBoundingClientRect(), at = down => ({ touches: [new Touch({ identifier: 1, target: catcher, clientX: x + 100, clientY: y + down })] })
		catcher.dispatchEvent(new TouchEvent('touchstart', at(150)))
		catcher.dispatchEvent(new TouchEvent('touchmove', at(50)))
	})()`)
	harness.Eventually(t, "the page to scroll", func() bool {
		return v.do("browser_evaluate", harness.Args{"expression": "scrollY > 200"}).Field("value") == true
	})
}
