package tests

import (
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

var inFirefox = flag.Bool("firefox", false, "Open the dashboard in firefox-esr, in the tests of taking over.")

// window is a real browser with the dashboard open.
type window interface {
	open(address string)
	evaluates(expression string) any
	clicksAt(x, y float64, count int)
	// presses takes chords, such as Control+a.
	presses(chords ...string)
	types(text string)
	attaches(selector, path string)
}

// chromiumWindow is a window that a second Spyglass drives.
type chromiumWindow struct{ *harness.Server }

func (c chromiumWindow) open(address string) {
	c.Call("browser_navigate", harness.Args{"url": address})
}

func (c chromiumWindow) evaluates(expression string) any {
	return c.Call("browser_evaluate", harness.Args{"expression": expression}).Field("value")
}

func (c chromiumWindow) clicksAt(x, y float64, count int) {
	c.Call("browser_click", harness.Args{"x": x, "y": y, "count": count, "allow": anyProblem})
}

func (c chromiumWindow) presses(chords ...string) {
	for _, chord := range chords {
		c.Call("browser_press_key", harness.Args{"key": chord, "allow": anyProblem})
	}
}

func (c chromiumWindow) types(text string) {
	c.Call("browser_type", harness.Args{"text": text, "allow": anyProblem})
}

func (c chromiumWindow) attaches(selector, path string) {
	c.Call("browser_upload", harness.Args{"selector": selector, "paths": []string{path}, "allow": anyProblem})
}

// anyProblem leaves it to the test to judge what the dashboard did.
var anyProblem = []string{"altered_value", "invalid_form", "http_error", "failed_write"}

// person uses a dashboard.
type person struct {
	window
	t *testing.T
	// files is a folder that they can attach from.
	files string
}

func startWatched(t *testing.T, settings harness.Settings) *harness.Server {
	t.Helper()
	settings["ALLOW_PRIVATE_NETWORK"] = "true"
	return harness.Start(t, settings)
}

func inChromium(t *testing.T) person {
	t.Helper()
	files := t.TempDir()
	settings := harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ACTION_TIMEOUT_MS": "60000", "LOG_FILE_LEVEL": "error", "ALLOWED_FILE_ROOTS": files}
	return person{chromiumWindow{harness.Start(t, settings)}, t, files}
}

func openDashboard(t *testing.T, watched *harness.Server) person {
	t.Helper()
	return inChromium(t).visits(watched)
}

// openToTakeOver is openDashboard in the browser that the flag chooses.
func openToTakeOver(t *testing.T, watched *harness.Server) person {
	t.Helper()
	if *inFirefox {
		return person{startFirefox(t), t, t.TempDir()}.visits(watched)
	}
	return openDashboard(t, watched)
}

func (p person) visits(watched *harness.Server) person {
	p.t.Helper()
	address := watched.URL
	if watched.Token != "" {
		address += "/?token=" + watched.Token
	}
	p.open(address)
	p.isConnected()
	return p
}

func (p person) isConnected() {
	p.t.Helper()
	p.waitsFor(`connection.textContent == 'Connected'`)
}

func (p person) browser() *harness.Server { return p.window.(chromiumWindow).Server }

func quoted(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// waitsFor waits until an expression is truthy, and returns it. If that never comes, it tells what is on show.
func (p person) waitsFor(expression string) (value any) {
	p.t.Helper()
	came := false
	defer func() {
		if !came {
			p.t.Logf("the dashboard shows:\n%.1500s", p.evaluates(`[messages, asks, pane].map(part => part.innerText).join().replaceAll('\n', ' | ')`))
		}
	}()
	harness.Eventually(p.t, expression, func() bool {
		value = p.evaluates(`(async () => { try { return (` + expression + `) || null } catch { return null } })()`)
		return value != nil
	})
	came = true
	return value
}

func (p person) sees(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.waitsFor(`document.body.innerText.toLowerCase().includes(` + quoted(strings.ToLower(text)) + `)`)
	}
}

func (p person) seesNo(text string) {
	p.t.Helper()
	p.waitsFor(`!document.body.innerText.includes(` + quoted(text) + `)`)
}

func (p person) seesIn(selector, text string) {
	p.t.Helper()
	p.waitsFor(element(selector) + `.innerText.includes(` + quoted(text) + `)`)
}

// element finds what is visible by a CSS selector or, in quotes, the innermost control by the start of its text or its label.
func element(query string) string {
	if name, byName := strings.CutPrefix(query, `"`); byName {
		return `[...document.querySelectorAll('a, button, summary, label, option')].findLast(el => el.checkVisibility() && !el.disabled &&
			(el.ariaLabel || el.innerText).trim().startsWith(` + quoted(strings.TrimSuffix(name, `"`)) + `))`
	}
	return `[...document.querySelectorAll(` + quoted(query) + `)].find(el => el.checkVisibility() && !el.disabled)`
}

func (p person) clicks(queries ...string) {
	p.t.Helper()
	for _, query := range queries {
		p.clicksTimes(query, 1)
	}
}

func (p person) clicksTimes(query string, count int) {
	p.t.Helper()
	point := p.waitsFor(`await (async el => {
		if (document.querySelector('#pane [data-state=loading]')) return null // It would move what is below it.
		el.scrollIntoView({ block: 'nearest' })
		const middle = () => { const box = el.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2] }, before = middle()
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))
		return String(before) == String(middle()) && el.contains(document.elementFromPoint(...before)) && before
	})(` + element(query) + `)`).([]any)
	p.clicksAt(asNumber(point[0]), asNumber(point[1]), count)
}

func asNumber(value any) (number float64) {
	_ = json.Unmarshal([]byte(quoted(value)), &number)
	return number
}

func (p person) fills(selector, text string) {
	p.t.Helper()
	p.clicks(selector)
	p.presses("Control+a")
	p.types(text)
}

// sets gives a value to a field whose list or calendar is the browser's own.
func (p person) sets(selector, value string) {
	p.t.Helper()
	p.waitsFor(`(el => { el.value = ` + quoted(value) + `
		return el.value == ` + quoted(value) + ` && ['input', 'change'].every(type => el.dispatchEvent(new Event(type, { bubbles: true })))
	})(` + element(selector) + `)`)
}

func (p person) goes(pane string) {
	p.t.Helper()
	p.evaluates(`void (location.hash = ` + quoted(pane) + `)`)
}

func (p person) reloads() {
	p.t.Helper()
	p.browser().Call("browser_reload", nil)
	p.isConnected()
}

// seesColour waits for the middle of the live view to be red or blue.
func (p person) seesColour(colour string) {
	p.t.Helper()
	p.waitsFor(`(() => {
		const pixel = new OffscreenCanvas(1, 1).getContext('2d'), frame = document.getElementById('frame')
		pixel.drawImage(frame, frame.width / 2, frame.height / 2, 1, 1, 0, 0, 1, 1)
		const [red, , blue] = pixel.getImageData(0, 0, 1, 1).data
		return frame.hidden || Math.abs(red - blue) < 200 ? '' : red > blue ? 'red' : 'blue'
	})() == '` + colour + `'`)
}

// clicksInPage clicks the live view where it shows this point of the page.
func (p person) clicksInPage(x, y float64) {
	p.t.Helper()
	point := p.waitsFor(fmt.Sprintf(`(() => {
		const frame = document.getElementById('frame'), box = frame.getBoundingClientRect()
		const scale = Math.min(box.width / frame.width, box.height / frame.height)
		return !frame.hidden && !catcher.hidden && [box.x + box.width / 2 + (%f - frame.width / 2) * scale, box.y + %f * scale]
	})()`, x, y)).([]any)
	p.clicksAt(asNumber(point[0]), asNumber(point[1]), 1)
}

// clicksOn clicks the live view where a hand's eyes see something in the page.
func (p person) clicksOn(h *hand, query string) {
	p.t.Helper()
	b := h.sees(query)
	p.clicksInPage(b.X+b.Width/2, b.Y+b.Height/2)
}

func (p person) entersAddress(address string) {
	p.t.Helper()
	p.fills("#url", address)
	p.presses("Enter")
}

func (p person) follows(session string) {
	p.t.Helper()
	p.waitsFor(`sessions.selectedOptions[0].text == ` + quoted("Following: "+session))
}

func (p person) seesAddress(address string) {
	p.t.Helper()
	p.waitsFor(`url.value == ` + quoted(address))
}

// drops lets go of a file over an element. No browser lets a test drag from the desktop.
func (p person) drops(selector, name, content string) {
	p.t.Helper()
	p.waitsFor(`(el => {
		const dataTransfer = new DataTransfer()
		dataTransfer.items.add(new File([` + quoted(content) + `], ` + quoted(name) + `))
		return !el.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))
	})(` + element(selector) + `)`)
}

// downloads clicks a link, and returns what the browser saved.
func (p person) downloads(selector string) string {
	p.t.Helper()
	var saved struct{ File struct{ URL string } }
	p.browser().Call("browser_download", harness.Args{"selector": selector}).Decode(&saved)
	return p.browser().HTTP("GET", saved.File.URL, "").Body
}

// confirms clicks a button that asks first.
func (p person) confirms(query string) {
	p.t.Helper()
	p.clicks(query)
	p.browser().Call("browser_dialog", harness.Args{"accept": true})
}

func (p person) countsRows(want int) {
	p.t.Helper()
	p.waitsFor(fmt.Sprint(`content.querySelectorAll(':scope > .row').length == `, want))
}

// askForPerson starts a handoff, and returns where its reply will come.
func askForPerson(s *harness.Server, args harness.Args) <-chan string {
	waited := make(chan string, 1)
	go func() {
		reply, err := s.Try("browser_wait_for_human", args)
		if err != nil {
			waited <- err.Error()
			return
		}
		waited <- reply.Text
	}()
	return waited
}
