package tests

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"spyglass/tests/harness"
)

const busyPage = `<!doctype html><title>Busy</title>
	<input id=name aria-label=Name style="position: fixed; top: 0; left: 0; width: 200px; height: 40px">
	<p style="margin-top: 60px"><button id=count onclick="console.log(++clicks); fetch('/echo?text=' + clicks)">Count</button>
	<button id=popup onclick="window.open('/echo?text=popup')">Popup</button>
	<button id=ask onclick="confirm('Sure?')">Ask</button>
	<iframe src="OTHER/echo?text=frame"></iframe><script>var clicks = 0</script>`

// together runs subtests all at once, which t.Parallel does only up to the number of cores.
func (v visitor) together(tests map[string]func(visitor)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { v.run(name, test) })
	}
	running.Wait()
}

// TestConcurrentUse overlaps what the other tests do one at a time. It is mainly for `make test-race`.
func TestConcurrentUse(t *testing.T) {
	v := newVisitor(t, harness.Settings{"ACTION_TIMEOUT_MS": "60000", "NAVIGATION_TIMEOUT_MS": "60000"})
	page := v.site.Page(strings.ReplaceAll(busyPage, "OTHER", v.site.Other))
	for _, path := range []string{"/v1/events?level=debug", "/v1/sessions/default/live", "/v1/sessions/tabs/live"} {
		stream := v.Open(t.Context(), http.MethodGet, path, "")
		go func() { _, _ = io.Copy(io.Discard, stream.Body) }()
	}

	ctx, cancel := context.WithCancel(t.Context())
	var observer sync.WaitGroup
	observer.Go(func() { v.run("observer", func(v visitor) { observe(ctx, v) }) })
	defer observer.Wait()
	defer cancel()

	v.together(map[string]func(visitor){
		"a form":                     func(v visitor) { useForm(v.in("form"), page) },
		"two callers in one session": func(v visitor) { shareSession(v.in("shared"), page) },
		"tabs closing":               func(v visitor) { closeTabs(v.in("tabs"), page) },
		"a person's input":           func(v visitor) { typeBesideAnAgent(v, page) },
	})
	v.together(map[string]func(visitor){
		"a session closing": func(v visitor) { closeUnderACaller(v.in("closing"), page) },
		"a script's batch":  func(v visitor) { runScriptBatch(v, page) },
	})
	v.Call("browser_close_all", nil)
}

// observe polls as the dashboard does, until ctx ends.
func observe(ctx context.Context, v visitor) {
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	for ; ctx.Err() == nil; <-ticker.C {
		v.Call("browser_session_list", nil)
		v.Call("activity_list", nil)
		v.in("tabs").do("browser_tab_list", nil)
		v.HTTP(http.MethodGet, "/metrics", "")
	}
}

func useForm(v visitor, page string) {
	v.goTo(page)
	v.do("browser_fill", at("#name", "value", "Ann"))
	v.click("#ask").Has("Sure?")
	v.do("browser_dialog", harness.Args{"accept": true})
	v.do("browser_snapshot", nil).Has("Ann", "frame")
	v.do("browser_screenshot", nil)
}

func shareSession(v visitor, page string) {
	v.goTo(page)
	step := harness.Args{"tool": "browser_click", "arguments": at("#count")}
	v.together(map[string]func(visitor){
		"batch": func(v visitor) { v.do("browser_batch", harness.Args{"steps": []harness.Args{step, step, step}}) },
		"calls": func(v visitor) {
			for range 3 {
				v.click("#count")
			}
		},
	})
	v.expect("clicks", 6.0)
}

func closeTabs(v visitor, page string) {
	v.goTo(page)
	for range 2 {
		v.click("#popup")
		harness.Eventually(v.t, "the popup", func() bool { return v.tabCount() == 2 })
		v.do("browser_tab_new", harness.Args{"url": page})
		var list struct{ Tabs []struct{ ID string } }
		v.do("browser_tab_list", nil).Decode(&list)
		closers := map[string]func(visitor){}
		for _, tab := range list.Tabs[1:] {
			closers[tab.ID] = func(v visitor) { v.do("browser_tab_close", harness.Args{"tab": tab.ID}) }
		}
		v.together(closers)
		if open := v.tabCount(); open != 1 {
			v.t.Fatalf("%d tabs are open", open)
		}
	}
}

func typeBesideAnAgent(v visitor, page string) {
	v.goTo(page)
	v.together(map[string]func(visitor){
		"person": func(v visitor) {
			v.do("browser_input", harness.Args{"events": []harness.Args{{"type": "down", "x": 20, "y": 20}, {"type": "up", "x": 20, "y": 20}}})
			for _, key := range []string{"a", "b", "c"} {
				v.do("browser_input", harness.Args{"events": []harness.Args{{"type": "keydown", "key": key, "text": key}, {"type": "keyup", "key": key}}})
			}
		},
		"agent": func(v visitor) {
			for range 3 {
				v.do("browser_snapshot", nil)
			}
		},
	})
	harness.Eventually(v.t, "the keys", func() bool { return v.evaluate("document.querySelector('#name').value") == "abc" })
}

func closeUnderACaller(v visitor, page string) {
	v.goTo(page)
	arrived := make(chan struct{}, 1)
	v.site.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	})
	outcome := make(chan error, 1)
	go func() {
		_, err := v.Try("browser_navigate", v.with(harness.Args{"url": v.site.URL + "/held"}))
		outcome <- err
	}()
	select {
	case <-arrived:
	case err := <-outcome:
		v.t.Fatalf("the navigation ended early: %v", err)
	}
	v.do("browser_close", nil)
	if err := <-outcome; err == nil {
		v.t.Error("a navigation succeeded in a closed session")
	}
	v.goTo(page).Has("Count")
}

func runScriptBatch(v visitor, page string) {
	v.Call("script_save", harness.Args{"name": "count", "source": fmt.Sprintf("async function run() { await browser.goto(%q); await browser.click('#count') }", page)})
	id := v.Call("script_batch_start", harness.Args{"name": "count", "params": []harness.Args{{}, {}, {}}}).Field("batch_id")
	v.Call("script_batch_get", harness.Args{"batch_id": id, "wait_seconds": 100}).Has("3 completed")
}
