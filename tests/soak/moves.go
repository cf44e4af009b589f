//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// move is a few operations that belong together. Its weight is how often it is chosen.
type move struct {
	name   string
	weight int
	play   func(*worker, context.Context) error
}

var moves = []move{
	{"navigate", 8, (*worker).navigate},
	{"click", 24, (*worker).click},
	{"fill", 14, (*worker).fill},
	{"snapshot", 14, read("browser_snapshot")},
	{"markdown", 4, read("browser_markdown")},
	{"tab list", 4, (*worker).tabList},
	{"network", 2, read("browser_network_requests")},
	{"evaluate", 4, (*worker).evaluate},
	{"screenshot", 2, (*worker).screenshot},
	{"dialog", 3, (*worker).dialog},
	{"batch", 3, (*worker).batch},
	{"tab", 2, (*worker).tab},
	{"fetch", 4, (*worker).fetch},
	{"render", 1, (*worker).render},
	{"script", 1, (*worker).script},
	{"record", 1, (*worker).record},
	{"login", 1, (*worker).login},
	{"route", 2, (*worker).route},
	{"trace", 1, (*worker).trace},
	{"schedule", 1, (*worker).schedule},
	{"hang up", 3, (*worker).hangUp},
	{"close", 1, (*worker).close},
}

var tabID = regexp.MustCompile(`\bt\d+\b`)

// servePage shows a worker's mark, and the one in its cookie: another's there means a shared profile.
func servePage(w http.ResponseWriter, r *http.Request) {
	mark := html.EscapeString(r.PathValue("owner"))
	var earlier string
	if cookie, err := r.Cookie("owner"); err == nil {
		earlier = html.EscapeString(cookie.Value)
	}
	http.SetCookie(w, &http.Cookie{Name: "owner", Value: mark})
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, site.Shop(mark, `<p>This is the page of `+mark+`. Last here: `+earlier+`</p>
<button id="count" value="0" onclick="say(document.title + ' has ' + ++this.value + ' clicks')">Count</button>
<label>Note <input id="note" oninput="say('Noted ' + this.value)"></label>
<button id="ask" onclick="say(document.title + ' answered ' + prompt('Who is there?'))">Ask</button>`))
}

func (w *worker) page() string { return w.site.URL + "/soak/" + w.mark }

func read(operation string) func(*worker, context.Context) error {
	return func(w *worker, ctx context.Context) error { return w.call(ctx, operation, harness.Args{}, w.mark) }
}

func (w *worker) navigate(ctx context.Context) error {
	w.calm = w.chaos.calm()
	w.onPage, w.clicks = true, 0
	return w.call(ctx, "browser_navigate", harness.Args{"url": w.page()}, "the page of "+w.mark)
}

// click compares the page's count of clicks with its own, to detect one that was lost or doubled.
func (w *worker) click(ctx context.Context) error {
	w.clicks++
	return w.call(ctx, "browser_click", harness.Args{"selector": "#count"}, fmt.Sprintf("%s has %d clicks", w.mark, w.clicks))
}

func (w *worker) note() string { return fmt.Sprint(w.mark, " ", w.random.Int64()) }

func (w *worker) fill(ctx context.Context) error {
	note := w.note()
	return w.call(ctx, "browser_fill", harness.Args{"selector": "#note", "value": note}, "Noted "+note)
}

func (w *worker) evaluate(ctx context.Context) error {
	return w.call(ctx, "browser_evaluate", harness.Args{"expression": "document.title"}, w.mark)
}

func (w *worker) screenshot(ctx context.Context) error {
	return w.call(ctx, "browser_screenshot", harness.Args{})
}

func (w *worker) dialog(ctx context.Context) error {
	if err := w.call(ctx, "browser_click", harness.Args{"selector": "#ask"}, "Who is there?"); err != nil {
		return err
	}
	note := w.note()
	return w.call(ctx, "browser_dialog", harness.Args{"accept": true, "text": note}, "answered "+note)
}

func (w *worker) batch(ctx context.Context) error {
	note := w.note()
	w.clicks++
	return w.call(ctx, "browser_batch", harness.Args{"steps": []harness.Args{
		{"tool": "browser_fill", "arguments": harness.Args{"selector": "#note", "value": note}},
		{"tool": "browser_click", "arguments": harness.Args{"selector": "#count"}},
	}}, note, fmt.Sprintf("has %d clicks", w.clicks))
}

// tab leaves its tab behind if a kill comes in between. Closing the session clears those.
func (w *worker) tab(ctx context.Context) error {
	if err := w.call(ctx, "browser_tab_new", harness.Args{"url": w.page()}, w.mark); err != nil {
		return err
	}
	ids, err := w.tabs(ctx, 2)
	if err != nil {
		return err
	}
	w.onPage = false
	return w.call(ctx, "browser_tab_close", harness.Args{"tab": ids[len(ids)-1]})
}

func (w *worker) tabList(ctx context.Context) error {
	_, err := w.tabs(ctx, 1)
	return err
}

// tabs lists at least so many. Fewer is a true reply about a tab that was lost, which only a kill may cause.
func (w *worker) tabs(ctx context.Context, wanted int) ([]string, error) {
	listed, code := w.send(ctx, "browser_tab_list", harness.Args{"session": w.session})
	w.done.Add(1)
	ids := tabID.FindAllString(listed, -1)
	switch {
	case w.showsAnothers(listed):
		code = wrongSession
	case code == "" && len(ids) < wanted:
		code = tabLost
	case code == "":
		return ids, nil
	}
	return nil, &failure{"browser_tab_list", code, listed}
}

func (w *worker) fetch(ctx context.Context) error {
	return w.call(ctx, "fetch_url", harness.Args{"url": w.page(), "render": "never", "full": true}, w.mark)
}

func (w *worker) render(ctx context.Context) error {
	return w.call(ctx, "render_page", harness.Args{"url": w.page(), "full": true}, w.mark)
}

func (w *worker) script(ctx context.Context) error {
	note := w.note()
	source := fmt.Sprintf("async function run() { await browser.goto(%q); await browser.fill('#note', %q); return browser.text('#out') }", w.page(), note)
	if err := w.call(ctx, "script_save", harness.Args{"name": w.mark, "source": source}); err != nil {
		return err
	}
	w.saved = source
	return w.call(ctx, "script_run", harness.Args{"name": w.mark}, "Noted "+note)
}

// hangUp leaves in the middle of a slow operation. The session must then serve the next one.
func (w *worker) hangUp(ctx context.Context) error {
	impatient, cancel := context.WithTimeout(ctx, time.Duration(w.random.IntN(300))*time.Millisecond)
	defer cancel()
	slow := w.site.URL + "/received?" + url.Values{"delay": {"600000"}, "owner": {w.mark}}.Encode()
	name, args := "browser_navigate", harness.Args{"url": slow}
	switch w.random.IntN(3) {
	case 0:
		name, args = "browser_wait_for_text", harness.Args{"text": "never shown"}
	case 1:
		name = "fetch_url"
	}
	w.onPage = false
	if err := w.call(impatient, name, args); impatient.Err() == nil {
		return errors.Join(err, &failure{name, wrongReply, "it ended before the page answered"})
	}
	return nil
}

func (w *worker) close(ctx context.Context) error {
	w.onPage = false
	return w.call(ctx, "browser_close", harness.Args{})
}

// logIn leaves a cookie in the default session's profile, to be found again at the very end.
func (s *soak) logIn() {
	s.site.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("login"); err == nil {
			fmt.Fprint(w, "Welcome back")
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "login", Value: "yes", MaxAge: 24 * 60 * 60})
		fmt.Fprint(w, "Logged in")
	})
	s.server.Call("browser_navigate", harness.Args{"url": s.site.URL + "/login"}).Has("Logged in")
}

func (s *soak) checkStored(workers []*worker) {
	if page := s.server.Call("browser_navigate", harness.Args{"url": s.site.URL + "/login"}).Text; !strings.Contains(page, "Welcome back") {
		s.fail("lost login", "%s", page)
	}
	for _, w := range workers {
		for operation, stored := range map[string]bool{"login_check": w.hasLogin, "schedule_get": w.hasSchedule} {
			if _, err := s.server.Try(operation, harness.Args{"name": w.mark}); stored && err != nil {
				s.fail("lost at "+operation, "%v", err)
			}
		}
		if w.saved == "" {
			continue
		}
		if reply, err := s.server.Try("script_get", harness.Args{"name": w.mark}); err != nil || reply.Field("source") != w.saved {
			s.fail("lost script", "%s is not as it was last saved: %v", w.mark, err)
		}
	}
}
