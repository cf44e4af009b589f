package tests

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// bystander is a server that the policy forbids under one name, and allows under another.
type bystander struct {
	allowed, forbidden string
	connections        atomic.Int32
	asked              chan string
}

func startBystander(t *testing.T) *bystander {
	t.Helper()
	b := &bystander{asked: make(chan string, 100)}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.asked <- r.URL.Path
		fmt.Fprint(w, "reached")
	}))
	server.Config.ConnState = func(net.Conn, http.ConnState) { b.connections.Add(1) }
	server.Start()
	t.Cleanup(func() { _ = server.Config.Close() })
	b.allowed, b.forbidden = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return b
}

func redirecting(web *site.Site) {
	web.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	})
}

// pageRequests are functions of an address that each settle once their request has ended.
var pageRequests = map[string]string{
	"image":     `url => new Promise(done => Object.assign(new Image, {onload: done, onerror: done, src: url}))`,
	"frame":     `url => new Promise(done => document.body.append(Object.assign(document.createElement("iframe"), {onload: done, src: url})))`,
	"fetch":     `url => fetch(url, {mode: "no-cors"}).catch(() => {})`,
	"websocket": `url => new Promise(done => new WebSocket(url.replace("http", "ws")).onclose = done)`,
	"worker": `url => new Promise(done => new Worker(URL.createObjectURL(new Blob(
		["fetch('" + url + "', {mode: 'no-cors'}).catch(() => {}).then(() => postMessage(0))"]))).onmessage = done)`,
	"shared-worker": `url => new Promise(done => new SharedWorker(URL.createObjectURL(new Blob(
		["onconnect = e => fetch('" + url + "', {mode: 'no-cors'}).catch(() => {}).then(() => e.ports[0].postMessage(0))"]))).port.onmessage = done)`,
}

func (v visitor) request(kind, address string) {
	v.evaluateInto(fmt.Sprintf("(%s)(%q).then(() => 0)", pageRequests[kind], address+"/"+kind), new(int))
}

// triesToLeave has a tab go to a forbidden address in each way that it can.
func (v visitor) triesToLeave(web *site.Site, forbidden string) {
	const setting = "SPYGLASS_ALLOWED_DOMAINS"
	v.fails("browser_navigate", harness.Args{"url": forbidden}, "blocked", setting)
	v.fails("browser_navigate", harness.Args{"url": web.URL + "/redirect?to=" + forbidden}, "blocked", setting)
	page := web.Page(strings.ReplaceAll(`<a id="link" href="THERE">Link</a> <a id="blank" href="THERE" target="_blank">Tab</a>
		<button id="popup" onclick="window.open('THERE')">Popup</button> <a id="download" href="/redirect?to=THERE" download>Download</a>`, "THERE", forbidden))
	for _, way := range []string{"#link", "#blank", "#popup", "#download"} {
		v.goTo(page)
		v.fails("browser_click", harness.Args{"selector": way}, "blocked", setting)
	}
}

func TestNoRequestReachesAForbiddenServer(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(harness.Settings{"ALLOWED_DOMAINS": "127.0.0.1"})), site.Start(t)
	redirecting(web)
	inBothBrowsers(t, server, func(t *testing.T, v visitor) {
		closed, open := startBystander(t), startBystander(t)
		v.triesToLeave(web, closed.forbidden)
		v.goTo(web.Page("<p>Probes"))
		for kind := range pageRequests {
			v.request(kind, closed.forbidden)
			v.request(kind, open.allowed)
			if len(open.asked) == 0 || <-open.asked != "/"+kind {
				t.Errorf("the %s reaches no allowed server either", kind)
			}
		}
		// This one is forbidden by its address, not by its name.
		v.fails("browser_navigate", harness.Args{"url": web.URL + "/redirect?to=" + v.URL + "/healthz"}, "blocked", "own port")
		if closed.connections.Load() > 0 {
			t.Error("the forbidden server got a connection")
		}
	})
}

func TestTheBrowserCallsNobodyUnprompted(t *testing.T) {
	t.Parallel()
	// Chromium's services start on timers, and nothing signals that none has.
	const watch = 30 * time.Second
	server, web := harness.Start(t, onLoopback(harness.Settings{"ALLOWED_DOMAINS": "127.0.0.1"})), site.Start(t)
	form := web.Page(`<html lang="fr"><form action="/received" method="post"><input name="email" type="email"><input name="password" type="password"><button>Entrer</button></form>
		<textarea lang="en"></textarea><a href="data:application/octet-stream,MZ" download="setup.exe">Télécharger</a>`)
	inBothBrowsers(t, server, func(_ *testing.T, v visitor) {
		v.goTo(form)
		v.click("a")
		v.do("browser_type", harness.Args{"selector": "textarea", "text": "speling "})
		v.do("browser_fill", harness.Args{"selector": "[type=email]", "value": "ann@shop.example"})
		v.do("browser_fill", harness.Args{"selector": "[type=password]", "value": "tea-for-two", "submit": true}).Has("Received")
	})
	time.Sleep(watch)
	harness.Lacks(t, server.Output(), "is blocked")
	server.Fails("browser_navigate", harness.Args{"url": web.Other}, "blocked")
	awaitOutput(t, server, "is blocked")
}

// startUpstream starts a proxy that wants ann:p@ss, and sends every tunnel to one site.
func startUpstream(t *testing.T, to string, handshake func(net.Conn) bool) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				if server, err := new(net.Dialer).DialContext(t.Context(), "tcp", to); err == nil && handshake(client) {
					defer server.Close()
					go func() { _, _ = io.Copy(server, client) }()
					_, _ = io.Copy(client, server)
				}
			}()
		}
	}()
	return listener.Addr().String()
}

// exchange reads the client's next message, and answers it if it holds what is wanted.
func exchange(client net.Conn, wanted, answer string) bool {
	message := make([]byte, 4096)
	size, _ := client.Read(message)
	if !strings.Contains(string(message[:size]), wanted) {
		return false
	}
	_, err := io.WriteString(client, answer)
	return err == nil
}

func TestPagesComeThroughTheUpstreamProxy(t *testing.T) {
	t.Parallel()
	for scheme, handshake := range map[string]func(net.Conn) bool{
		"http": func(client net.Conn) bool {
			return exchange(client, "Proxy-Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("ann:p@ss")), "HTTP/1.1 200 OK\r\n\r\n")
		},
		"socks5": func(client net.Conn) bool {
			return exchange(client, "\x05", "\x05\x02") && exchange(client, "\x03ann\x04p@ss", "\x01\x00") &&
				exchange(client, "\x05\x01", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
		},
	} {
		t.Run(scheme, func(t *testing.T) {
			direct := startBystander(t)
			proxy := startUpstream(t, strings.TrimPrefix(servingBytes(t, http.StatusOK, "text/html", "By way of the proxy"), "http://"), handshake)
			through := func(password string) *harness.Server {
				return harness.Start(t, onLoopback(harness.Settings{"ALLOWED_DOMAINS": "127.0.0.1", "BROWSER_PROXY": scheme + "://ann:" + password + "@" + proxy}))
			}
			inBothBrowsers(t, through("p%40ss"), func(_ *testing.T, v visitor) {
				v.goTo(direct.allowed).Has("By way of the proxy")
				v.fails("browser_navigate", harness.Args{"url": direct.forbidden}, "blocked")
			})
			refused := through("mistaken").Fails("browser_navigate", harness.Args{"url": direct.allowed}, "navigation_failed", "SPYGLASS_BROWSER_PROXY")
			harness.Lacks(t, refused.Detail, "mistaken")
			if direct.connections.Load() > 0 {
				t.Error("a connection went round the proxy")
			}
		})
	}
}
