package egress

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"spyglass/internal/activity"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func get(t *testing.T, transport *http.Transport, address string) (string, error) {
	t.Helper()
	defer transport.CloseIdleConnections()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func startSite(t *testing.T) *httptest.Server {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "hello ", r.Host, r.Header.Get("Proxy-Authorization"))
	}))
	t.Cleanup(site.Close)
	return site
}

func startProxy(t *testing.T, g *Guard) (*Proxy, *http.Transport) {
	t.Helper()
	proxy, err := g.Proxy()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = proxy.Close() })
	return proxy, &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "socks5", Host: proxy.Addr()})}
}

func TestTheProxyCarriesRequestsButNotToItself(t *testing.T) {
	site := startSite(t)
	proxy, browser := startProxy(t, New(Policy{AllowPrivate: true}, new(activity.Stream)))
	if body, err := get(t, browser, site.URL); body != "hello "+site.Listener.Addr().String() {
		t.Errorf("got %q, %v", body, err)
	}
	own := &url.URL{Scheme: "http", Host: proxy.Addr()}
	if _, err := get(t, browser, own.String()); err == nil {
		t.Error("the proxy reached itself")
	}
	wantBlocked(t, "its own port", proxy.Failure(own), "own port")
}

func TestTheProxyRemembersWhyAConnectionFailed(t *testing.T) {
	site := startSite(t)
	network := &fakeNetwork{answers: map[string][]string{"inside.test": {"10.0.0.5", publicAddress}, "down.test": {"93.184.216.35"}}}
	network.connect = func(ctx context.Context, address string) (net.Conn, error) {
		if address != publicAddress+":80" {
			return nil, syscall.ECONNREFUSED
		}
		return new(net.Dialer).DialContext(ctx, "tcp", site.Listener.Addr().String())
	}
	proxy, browser := startProxy(t, network.guard(Policy{}))
	for host, want := range map[string]string{"inside.test": privateSetting, "down.test": "refused the connection", "nowhere.test": "is unknown"} {
		if body, err := get(t, browser, "http://"+host); err == nil {
			t.Errorf("%s: got the reply %q in place of a network error", host, body)
		}
		if err := proxy.Failure(&url.URL{Scheme: "ws", Host: host}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", host, err)
		}
	}
	if _, err := get(t, browser, "http://inside.test"); err != nil || proxy.Failure(urlOf("inside.test")) != nil {
		t.Errorf("after a success: %v, %v", err, proxy.Failure(urlOf("inside.test")))
	}
}

// An upstream is a proxy that wants the login "user:p@ss", reports each target, and always tunnels to the site.
type upstream func(t *testing.T, site string, targets chan<- string) (address string)

func splice(client net.Conn, site string) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", site)
	if err != nil {
		return
	}
	defer server.Close()
	go relay(client, server)
	relay(server, client)
}

func httpUpstream(t *testing.T, site string, targets chan<- string) string {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("user:p@ss")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		targets <- r.Host
		client, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(client, "HTTP/1.1 200 Connection established\r\n\r\n")
		splice(client, site)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func socksUpstream(t *testing.T, site string, targets chan<- string) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(client net.Conn) {
		defer client.Close()
		exchange := func(answer string) string {
			message := make([]byte, 512)
			n, _ := client.Read(message)
			fmt.Fprint(client, answer)
			return string(message[:n])
		}
		exchange("\x05\x02")
		if exchange("") != "\x01\x04user\x04p@ss" {
			fmt.Fprint(client, "\x01\x01")
			return
		}
		fmt.Fprint(client, "\x01\x00")
		request := exchange("\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
		if host := request[4 : len(request)-2]; request[3] == socksName {
			targets <- host[1:] + ":80"
		} else {
			targets <- net.IP(host).String() + ":80"
		}
		splice(client, site)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().String()
}

// behind is a guard that can dial nothing but its upstream proxy.
func behind(t *testing.T, address string, allowPrivate bool) *http.Transport {
	t.Helper()
	upstream, err := ParseUpstream(address)
	if err != nil {
		t.Fatal(err)
	}
	network := &fakeNetwork{answers: map[string][]string{"site.test": {publicAddress}, "inside.test": {"10.0.0.5"}}}
	network.connect = func(ctx context.Context, to string) (net.Conn, error) {
		if to != upstream.Host {
			return nil, fmt.Errorf("%s was dialed directly", to)
		}
		return new(net.Dialer).DialContext(ctx, "tcp", to)
	}
	return &http.Transport{DialContext: network.guard(Policy{Upstream: upstream, AllowPrivate: allowPrivate}).DialContext}
}

func TestAnUpstreamProxyStandsBehindTheGuard(t *testing.T) {
	for scheme, start := range map[string]upstream{"http": httpUpstream, "socks5": socksUpstream} {
		t.Run(scheme, func(t *testing.T) {
			targets := make(chan string, 10)
			address := start(t, startSite(t).Listener.Addr().String(), targets)
			fetch := func(login string, allowPrivate bool, host string) (string, error) {
				return get(t, behind(t, scheme+"://"+login+"@"+address, allowPrivate), "http://"+host)
			}

			_, err := fetch("user:p%40ss", false, "inside.test")
			wantBlocked(t, "a private name", err, privateSetting)
			if _, err := fetch("user:p%40ss", false, "far.test"); err == nil || !strings.Contains(err.Error(), privateSetting) {
				t.Errorf("a name that cannot be checked: got %v", err)
			}
			if _, err := fetch("user:mistyped", false, "site.test"); err == nil || !strings.Contains(err.Error(), "SPYGLASS_BROWSER_PROXY") || strings.Contains(err.Error(), "mistyped") {
				t.Errorf("a wrong password: got %v", err)
			}
			if body, err := fetch("user:p%40ss", false, "site.test"); body != "hello site.test" || <-targets != publicAddress+":80" {
				t.Errorf("the checked address: got %q, %v", body, err)
			}
			if body, err := fetch("user:p%40ss", true, "far.test"); body != "hello far.test" || <-targets != "far.test:80" {
				t.Errorf("a name that only the proxy knows: got %q, %v", body, err)
			}
		})
	}
}

func TestABadUpstreamIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"ftp://user:hunter2@proxy.test:21", "http://user:hunter2#@proxy.test", "http://user:hunter2@", "user:hunter2@proxy.test:port"} {
		if _, err := ParseUpstream(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
