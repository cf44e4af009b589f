package tests

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/process"
)

// browserProcesses lists a server's browsers and their helpers whose command line holds text.
func browserProcesses(server *harness.Server, text string) []process.ID {
	return slices.DeleteFunc(process.Descendants(server.Process.Pid), func(p process.ID) bool {
		return !p.IsBrowser() || !strings.Contains(p.Command(), text)
	})
}

// browser is the main process of the browser that the session is in.
func (v visitor) browser(t *testing.T) process.ID {
	t.Helper()
	mains := browserProcesses(v.Server, "--remote-debugging-pipe")
	i := slices.IndexFunc(mains, func(p process.ID) bool {
		return !strings.Contains(p.Command(), "--type=") && strings.Contains(p.Command(), v.DataDir) == (v.session == "default")
	})
	if i < 0 {
		t.Fatalf("no browser runs for %s", v.session)
	}
	return mains[i]
}

func (v visitor) killBrowser(t *testing.T) {
	t.Helper()
	v.browser(t).Kill()
}

func TestAKilledBrowserIsReportedAndSparesTheOther(t *testing.T) {
	t.Parallel()
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		other := v.in(map[string]string{"default": "private", "private": "default"}[v.session])
		other.goTo(members.Page("<input>"))
		other.do("browser_fill", harness.Args{"selector": "input", "value": "still here"})

		v.goTo(members.URL + "/account")
		v.killBrowser(t)
		harness.Eventually(t, "the tabs to go", func() bool { return v.tabCount() == 0 })
		v.fails("browser_snapshot", nil, "browser_crashed", "reset", "avigate")
		v.goTo(members.URL + "/account").Has(signedInAs("nobody"))

		asked := make(chan struct{}, 1)
		members.HandleFunc("/never/"+v.session, func(_ http.ResponseWriter, r *http.Request) {
			asked <- struct{}{}
			<-r.Context().Done()
		})
		failure := make(chan error)
		go func() {
			_, err := v.Try("browser_navigate", v.with(harness.Args{"url": members.URL + "/never/" + v.session}))
			failure <- err
		}()
		<-asked
		v.killBrowser(t)
		if err := <-failure; err == nil || !strings.Contains(err.Error(), "The browser stopped") {
			t.Errorf("the call in progress got %v", err)
		}
		v.goTo(members.URL + "/account").Has(signedInAs("nobody"))
		other.do("browser_snapshot", nil).Has("still here").Lacks("reset")
	})
}

func TestAFrozenBrowserIsReportedAndReplaced(t *testing.T) {
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	owner, guest := visit(t, server, "default"), visit(t, server, "guest")
	for _, v := range []visitor{owner, guest} {
		v.goTo(members.URL + "/sign-in?user=ann")
	}
	for _, v := range []visitor{owner, guest} {
		frozen := v.browser(t)
		frozen.Signal(syscall.SIGSTOP)
		t.Cleanup(func() {
			if frozen.IsBrowser() {
				frozen.Signal(syscall.SIGCONT)
			}
		})
	}
	failure := make(chan error)
	go func() {
		// It is longer than a pipe holds, so even sending it blocks.
		_, err := owner.Try("browser_evaluate", harness.Args{"expression": strings.Repeat(" ", 200_000) + "1", "timeout_ms": 100_000})
		failure <- err
	}()
	health := func() int { return server.HTTP(http.MethodGet, "/healthz", "").Status }
	harness.Eventually(t, "the server to be unhealthy", func() bool { return health() == http.StatusServiceUnavailable })

	visit(t, server, "newcomer").goTo(members.URL + "/account").Has(signedInAs("nobody"))
	if err := <-failure; err == nil || !strings.Contains(err.Error(), "The browser stopped") {
		t.Errorf("the call in progress got %v", err)
	}
	guest.goTo(members.URL+"/account").Has(signedInAs("nobody"), "reset")
	owner.goTo(members.URL + "/account").Has("visit ann, remembered ann")
	if status := health(); status != http.StatusOK {
		t.Errorf("the new browsers' health is %d", status)
	}
}

func TestLoginsOutliveAKilledServer(t *testing.T) {
	t.Parallel()
	server, members := harness.Start(t, onLoopback(nil)), startMembersSite(t)
	var visits atomic.Int32
	members.HandleFunc("/left-open", func(w http.ResponseWriter, _ *http.Request) {
		visits.Add(1)
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write([]byte("left open"))
	})
	v := visit(t, server, "default")
	v.goTo(members.URL + "/sign-in?user=ann")
	v.goTo(members.URL + "/left-open")
	visit(t, server, "private").goTo(members.URL + "/sign-in?user=bob")
	browsers := browserProcesses(server, "")
	if len(browsers) == 0 {
		t.Fatal("found no browser")
	}
	server.Kill()

	v.Server = harness.Start(t, server.Settings)
	v.goTo(members.URL + "/account").Has(signedInAs("ann"))
	if tabs := v.tabCount(); tabs != 1 || visits.Load() != 1 {
		t.Errorf("%d tabs are open, and the old one was loaded %d times", tabs, visits.Load())
	}
	v.in("private").goTo(members.URL + "/account").Has(signedInAs("nobody"))
	harness.Eventually(t, "the old browsers to exit", func() bool { return !slices.ContainsFunc(browsers, process.ID.IsBrowser) })
}

func TestAnIdleSessionExpiresAndItsBrowserStops(t *testing.T) {
	server, members := harness.Start(t, onLoopback(harness.Settings{"SESSION_IDLE_MS": "500"})), startMembersSite(t)
	owner, guest := visit(t, server, "default"), visit(t, server, "guest")
	owner.goTo(members.URL + "/account")
	guest.goTo(members.URL + "/sign-in?user=ann&delay=1500").Has("Welcome")
	// Listing tabs only observes, so it must not put the expiry off.
	harness.Eventually(t, "the session to expire", func() bool { return guest.tabCount() == 0 })
	harness.Eventually(t, "its browser to stop", func() bool { return len(browserProcesses(server, os.TempDir()+"/spyglass-browser-")) == 0 })
	guest.fails("browser_snapshot", nil, "not_found", "browser_navigate")
	guest.goTo(members.URL + "/account").Has(signedInAs("nobody"))
	owner.do("browser_snapshot", nil).Has(signedInAs("nobody"))
}
