package tests

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func openSessions(server *harness.Server) (names []string) {
	var list struct{ Sessions []struct{ Name string } }
	server.Call("browser_session_list", nil).Decode(&list)
	for _, s := range list.Sessions {
		names = append(names, s.Name)
	}
	return names
}

func TestASlowCloseOfDefaultSparesTheNextOne(t *testing.T) {
	t.Parallel()
	server, relay := startRelayed(t)
	v, page := visit(t, server, "default"), site.Start(t).Page("<h1>Fine</h1>")
	visit(t, server, "other").goTo(page)
	v.goTo(page)
	closing, proceed := make(chan struct{}), make(chan struct{})
	delay := sync.OnceFunc(func() { close(closing); <-proceed })
	relay.onCommand(func(method string) string {
		if method == "Target.closeTarget" {
			delay()
		}
		return ""
	})
	failures := make(chan error, 2)
	try := func(name string, args harness.Args) {
		_, err := v.Try(name, args)
		failures <- err
	}
	go try("browser_close", nil)
	<-closing
	go try("browser_navigate", harness.Args{"url": page})
	harness.Eventually(t, "the next session", func() bool { return len(openSessions(server)) == 2 })
	close(proceed)
	for range 2 {
		if err := <-failures; err != nil {
			t.Fatal(err)
		}
	}
	v.do("browser_tab_new", harness.Args{"url": page}).Has("# Fine")
}

func TestABatchGoesOnAfterItClosesItsSession(t *testing.T) {
	t.Parallel()
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	open := func(path string) harness.Args {
		return harness.Args{"tool": "navigate", "arguments": harness.Args{"url": members.URL + path}}
	}
	closeIt := harness.Args{"tool": "close"}
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		user := map[string]string{"default": "ann", "private": "nobody"}[v.session]
		v.do("browser_batch", harness.Args{"confirm": true, "steps": []any{open("/sign-in?user=ann"), closeIt, open("/account")}}).Has(signedInAs(user))
		v.do("browser_snapshot", nil).Has(signedInAs(user))
		v.do("browser_batch", harness.Args{"confirm": true, "steps": []any{closeIt, closeIt, open("/account"), closeIt}})
		if left := openSessions(v.Server); len(left) > 0 {
			t.Errorf("still open: %v", left)
		}
	})
}

func TestAnotherCallersCloseEndsABatch(t *testing.T) {
	t.Parallel()
	v, web := visit(t, harness.Start(t, onLoopback(nil)), "private"), site.Start(t)
	asked := make(chan struct{}, 1)
	web.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	})
	failure := make(chan error)
	go func() {
		step := harness.Args{"tool": "navigate", "arguments": harness.Args{"url": web.URL + "/never"}}
		_, err := v.Try("browser_batch", v.with(harness.Args{"steps": []any{step, step}}))
		failure <- err
	}()
	<-asked
	v.do("browser_close", nil)
	if err, left := <-failure, openSessions(v.Server); err == nil || !strings.Contains(err.Error(), "session was closed") || len(left) > 0 {
		t.Errorf("the batch got %v, and left %v", err, left)
	}
}

func TestTheBrowsersRefusalsAreExplainedAndMasked(t *testing.T) {
	t.Parallel()
	server, relay := startRelayed(t)
	v := visit(t, server, "private")
	v.goTo(site.Start(t).Page(`<input id=p type=password><input id=n><button>Go</button>`))
	v.do("browser_fill", harness.Args{"selector": "#p", "value": "zq7-Horse!91"})
	refuseAfter := func(prefix string) {
		var seen atomic.Bool
		relay.onCommand(func(method string) string {
			if strings.HasPrefix(method, prefix) {
				seen.Store(true)
			}
			if seen.Load() && method == "Runtime.callFunctionOn" {
				return "Not with zq7-Horse!91"
			}
			return ""
		})
	}
	t.Run("while a form is filled", func(t *testing.T) {
		refuseAfter("Input.insertText")
		fields := []any{harness.Args{"selector": "#n", "value": "Ann"}}
		v.For(t).Fails("browser_fill_form", v.with(harness.Args{"fields": fields}), "not_actionable", "Field 1 of 1", "The browser refused: Not with (hidden)")
	})
	t.Run("after an action", func(t *testing.T) {
		refuseAfter("Emulation.setDeviceMetricsOverride")
		v.For(t).Fails("browser_set_viewport", v.with(harness.Args{"width": 800, "height": 600}), "not_actionable", "Then: The browser refused: Not with (hidden)")
	})
}

func TestAnEndlessAlertLoopCanBeClosed(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(nil)), site.Start(t)
	connected, gone := make(chan struct{}, 1), make(chan struct{}, 1)
	web.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) {
		connected <- struct{}{}
		<-r.Context().Done()
		gone <- struct{}{}
	})
	page := web.Page(`<script>new EventSource('/held')</script><button onclick="for (;;) alert('Again')">Go</button>`)
	inBothBrowsers(t, server, func(_ *testing.T, v visitor) {
		getStuck := func() any {
			tab := v.goTo(page).Field("tab")
			<-connected
			v.click("button").Has("A dialog")
			return tab
		}
		v.do("browser_tab_close", harness.Args{"tab": getStuck()})
		<-gone
		getStuck()
		v.do("browser_tab_new", harness.Args{"url": web.Page("<h1>Fine</h1>")}).Has("# Fine")
		v.do("browser_close", nil)
		<-gone
		v.goTo(web.Page("<h1>Fine</h1>")).Has("# Fine")
	})
}
