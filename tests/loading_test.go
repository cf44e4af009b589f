package tests

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
)

// serve answers a path with a fixed body. The headers are pairs.
func (v visitor) serve(path, mediaType, body string, headers ...string) {
	v.site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		_, _ = io.WriteString(w, body)
	})
}

func TestRequestsThatNeverEndAreNotWaitedFor(t *testing.T) {
	v := newVisitor(t, nil)
	v.serve("/worker.js", "text/javascript", `onconnect = () => {}`, "Cache-Control", "max-age=600")
	v.site.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	frame := `const frame = document.body.appendChild(document.createElement('iframe'))
		frame.src = '` + strings.Replace(v.site.Page(`<script>fetch('/never')</script>`), v.site.URL, v.site.Other, 1) + `'; `

	for _, c := range []struct{ name, script string }{
		{"a shared worker", `new SharedWorker('/worker.js')`},
		{"a shared worker from the cache", `new SharedWorker('/worker.js', 'second')`},
		{"a missing shared worker", `new SharedWorker('/absent.js')`},
		{"a worker", `new Worker('/worker.js')`},
		{"a missing worker", `new Worker('/absent.js')`},
		{"a worker that is stopped early", `const worker = new Worker('/never'); fetch('/echo').then(() => worker.terminate())`},
		{"an event source", `new EventSource('/never')`},
		{"an event stream by fetch", `fetch('/never', {headers: {Accept: 'text/event-stream'}})`},
		{"a prefetch", `document.head.insertAdjacentHTML('beforeend', '<link rel=prefetch href=/never?ahead>')`},
		{"a beacon", `navigator.sendBeacon('/never')`},
		{"a request of a frame that was removed", frame + `frame.onload = () => frame.remove()`},
		{"a request of a frame that went elsewhere", frame + `frame.onload = () => { frame.onload = null; frame.src = '/echo' }`},
	} {
		v.run(c.name, func(v visitor) {
			v.open(`<h1>Inbox</h1><script>` + c.script + `</script>`).Has("# Inbox").Lacks("Still loading")
			v.Call("browser_wait_for", harness.Args{"network_idle": true})
		})
	}
}

func TestAFramesetThatNeverLoadsCanBeUsed(t *testing.T) {
	v := newVisitor(t, nil)
	v.site.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	menu := v.site.Page(`<a href="` + v.site.Page(`Balance 312`) + `" target=content>Ledger</a>`)
	v.open(`<frameset cols="30%,*,1"><frame src="` + menu + `"><frame name=content src="/echo?text=Welcome"><frame src=/never></frameset>`)
	v.Call("browser_click", at("text=Ledger"))
	v.Call("browser_wait_for_text", harness.Args{"text": "Balance 312"})
}

func TestAServiceWorkersAnswerIsShownAndListed(t *testing.T) {
	v := newVisitor(t, nil)
	v.serve("/service.js", "text/javascript", `onactivate = e => e.waitUntil(clients.claim())
		onfetch = e => e.request.url.endsWith('/ask') && e.respondWith(fetch('/echo?text=rain+at+six'))`)
	v.open(`<button onclick="fetch('/ask').then(r => r.text()).then(text => this.after(text))">Forecast</button><script>
		navigator.serviceWorker.oncontrollerchange = () => document.body.append('Ready')
		navigator.serviceWorker.register('/service.js')</script>`).Lacks("Still loading")
	v.Call("browser_wait_for_text", harness.Args{"text": "Ready"})
	v.Call("browser_click", at("button")).Has("rain at six")
	v.Call("browser_network_requests", nil).Has("/ask 200")
}

// hangUp starts a navigation, and drops the connection when moment returns.
func (v visitor) hangUp(session, address string, moment func()) {
	ctx, cancel := context.WithCancel(v.t.Context())
	defer cancel()
	body := strings.NewReader(fmt.Sprintf(`{"url": %q}`, address))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, v.URL+"/v1/sessions/"+session+"/navigate", body)
	if err != nil {
		v.t.Fatal(err)
	}
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			response.Body.Close()
		}
	}()
	moment()
}

func TestANavigationRetriedAfterAHangUpArrives(t *testing.T) {
	v := newVisitor(t, nil)

	v.run("while the tab is being made", func(v visitor) {
		address := v.site.Page(`<p>Arrived`)
		v.Call("browser_navigate", harness.Args{"session": "first", "url": address})
		for i := range 6 {
			session := fmt.Sprint("retry-", i)
			v.hangUp(session, address, func() {
				// This polls without a pause, since making a tab takes little time.
				for listed := ""; !strings.Contains(listed, session); {
					listed = v.Call("browser_session_list", nil).Text
				}
			})
			v.Call("browser_navigate", harness.Args{"session": session, "url": address}).Has("Arrived", "tab t1").Lacks("new tab")
			v.Call("browser_close", harness.Args{"session": session})
		}
	})

	v.run("while the site has yet to answer", func(v visitor) {
		var asked atomic.Int32
		v.site.HandleFunc("/slow-once", func(w http.ResponseWriter, r *http.Request) {
			if asked.Add(1) == 1 {
				<-r.Context().Done()
			}
			_, _ = io.WriteString(w, "Arrived")
		})
		v.hangUp("default", v.site.URL+"/slow-once", func() {
			harness.Eventually(v.t, "the first request", func() bool { return asked.Load() > 0 })
		})
		v.goTo(v.site.URL + "/slow-once").Has("Arrived")
	})
}
