package egress

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"spyglass/internal/activity"
	"spyglass/internal/fault"
)

const (
	privateSetting = "SPYGLASS_ALLOW_PRIVATE_NETWORK=true"
	publicAddress  = "93.184.216.34"
)

// fakeNetwork stands in for DNS and for every socket, so nothing leaves the process.
type fakeNetwork struct {
	mu sync.Mutex
	// answers holds each name's answers in turn. The last one repeats.
	answers map[string][]string
	dialed  []string
	// connect answers a dial. Without it, the other end is silent.
	connect func(ctx context.Context, address string) (net.Conn, error)
}

func (n *fakeNetwork) guard(policy Policy) *Guard {
	g := New(policy, new(activity.Stream))
	g.lookup = n.lookup
	g.dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		n.mu.Lock()
		n.dialed = append(n.dialed, address)
		n.mu.Unlock()
		if n.connect != nil {
			return n.connect(ctx, address)
		}
		conn, _ := net.Pipe()
		return conn, nil
	}
	return g
}

func (n *fakeNetwork) lookup(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	answers := n.answers[host]
	if len(answers) == 0 {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	n.answers[host] = answers[min(1, len(answers)-1):]
	for address := range strings.FieldsSeq(answers[0]) {
		addrs = append(addrs, netip.MustParseAddr(address))
	}
	return addrs, nil
}

func (n *fakeNetwork) wantDialed(t *testing.T, want ...string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Equal(n.dialed, want) {
		t.Errorf("dialed %v, want %v", n.dialed, want)
	}
}

func wantBlocked(t *testing.T, what string, err error, detail string) {
	t.Helper()
	if fault.CodeOf(err) != fault.Blocked || !strings.Contains(err.Error(), detail) {
		t.Errorf("%s: got %v, want a refusal with %q", what, err, detail)
	}
}

func urlOf(host string) *url.URL { return &url.URL{Scheme: "http", Host: net.JoinHostPort(host, "80")} }

func dial(t *testing.T, g *Guard, host string) error {
	t.Helper()
	_, err := g.DialContext(t.Context(), "tcp", net.JoinHostPort(host, "80"))
	return err
}

func TestPrivateAddressesInEverySpelling(t *testing.T) {
	network := &fakeNetwork{}
	g := network.guard(Policy{})
	for _, host := range []string{
		"127.0.0.1", "2130706433", "0177.0.0.1", "017700000001", "0x7f000001", "0X7F.0.0.1", "127.1", "0x7f.1", "127.0.0.1.", "0", "0x",
		"１２７。０。０。１", "localhost", "LOCALHOST.", "app.localhost", "10.1.2.3", "192.168.257", "172.16.0.1", "100.64.0.1", "224.0.0.1",
		"::1", "::", "::ffff:127.0.0.1", "::ffff:a00:1", "::7f00:1", "64:ff9b::7f00:1", "64:ff9b::10.0.0.1", "2002:7f00:1::", "fd12::1",
	} {
		wantBlocked(t, host, g.CheckURL(urlOf(host)), privateSetting)
		wantBlocked(t, host, dial(t, g, host), privateSetting)
	}
	network.wantDialed(t)
}

func TestLoopbackOpensNothingElse(t *testing.T) {
	network := &fakeNetwork{answers: map[string][]string{"router.example": {"192.168.1.1"}, "dev.example": {"127.0.0.2"}}}
	g := network.guard(Policy{AllowLoopback: true})
	for _, host := range []string{"10.1.2.3", "router.example", "fd12::1", "64:ff9b::7f00:1", "2002:7f00:1::"} {
		wantBlocked(t, host, dial(t, g, host), privateSetting)
	}
	for _, host := range []string{"127.0.0.1", "::1", "dev.example"} {
		if err := dial(t, g, host); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
	network.wantDialed(t, "127.0.0.1:80", "[::1]:80", "127.0.0.2:80")
}

func TestPublicAddressesAreDialedInTheirUsualSpelling(t *testing.T) {
	network := &fakeNetwork{}
	g := network.guard(Policy{})
	for _, host := range []string{"0x5db8d822", "::ffff:" + publicAddress, "64:ff9b::5db8:d822", "2606:2800::1"} {
		if err := dial(t, g, host); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
	network.wantDialed(t, publicAddress+":80", publicAddress+":80", "[64:ff9b::5db8:d822]:80", "[2606:2800::1]:80")
}

func TestMalformedHostsAreRefused(t *testing.T) {
	network := &fakeNetwork{}
	g := network.guard(Policy{AllowPrivate: true})
	for _, host := range []string{"", "1.2.3.4.5", "256.1.1.1", "4294967296", "08.1", "a..b", "a b", "a\r\nb", "a\x00.example"} {
		if err := dial(t, g, host); fault.CodeOf(err) != fault.InvalidArgument {
			t.Errorf("%q: got %v", host, err)
		}
	}
	network.wantDialed(t)
}

func TestMetadataAndOwnPortsStayClosed(t *testing.T) {
	network := &fakeNetwork{answers: map[string][]string{"alias.test": {"169.254.169.254"}}}
	g := network.guard(Policy{AllowPrivate: true})
	for _, host := range []string{
		"169.254.169.254", "2852039166", "::ffff:169.254.0.1", "64:ff9b::a9fe:a9fe", "fe80::1%eth0", "fd00:ec2::254", "100.100.100.200",
		"168.63.129.16", "metadata.google.internal", "alias.test",
	} {
		wantBlocked(t, host, dial(t, g, host), "metadata")
	}
	g.CloseOwnPort(80)
	for _, host := range []string{"127.0.0.1", "127.9.9.9", "localhost", "0.0.0.0", "::1"} {
		wantBlocked(t, host, dial(t, g, host), "own port")
	}
	if err := dial(t, g, publicAddress); err != nil {
		t.Errorf("the same port elsewhere: %v", err)
	}
	network.wantDialed(t, publicAddress+":80")
}

func TestANameIsJudgedByEachAnswer(t *testing.T) {
	network := &fakeNetwork{answers: map[string][]string{
		"inside.test":    {"10.0.0.5"},
		"rebinding.test": {publicAddress, "127.0.0.1"},
		"both.test":      {"10.0.0.5 " + publicAddress},
	}}
	g := network.guard(Policy{})
	wantBlocked(t, "a private name", dial(t, g, "inside.test"), "inside.test (10.0.0.5)")
	if err := dial(t, g, "rebinding.test"); err != nil {
		t.Error(err)
	}
	wantBlocked(t, "the second answer", dial(t, g, "rebinding.test"), privateSetting)
	if err := dial(t, g, "both.test"); err != nil {
		t.Error(err)
	}
	wantBlocked(t, "a browser that picks for itself", g.CheckResolved(t.Context(), urlOf("both.test")), privateSetting)
	network.wantDialed(t, publicAddress+":80", publicAddress+":80")
}

func TestARedirectToAPrivateAddress(t *testing.T) {
	for _, target := range []string{"inside.test", "0x7f.1", "[::ffff:10.0.0.1]"} {
		network := &fakeNetwork{answers: map[string][]string{"site.test": {publicAddress}, "inside.test": {"10.0.0.5"}}}
		network.connect = func(context.Context, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() {
				defer server.Close()
				_, _ = server.Read(make([]byte, 4096))
				_, _ = server.Write([]byte("HTTP/1.1 302 Found\r\nLocation: http://" + target + "/\r\nContent-Length: 0\r\n\r\n"))
			}()
			return client, nil
		}
		_, err := get(t, &http.Transport{DialContext: network.guard(Policy{}).DialContext}, "http://site.test/")
		wantBlocked(t, target, err, privateSetting)
		network.wantDialed(t, publicAddress+":80")
	}
}

func TestURLsAndDomainLists(t *testing.T) {
	network := &fakeNetwork{}
	g := network.guard(Policy{Allowed: domains(t, "*.example.org"), Blocked: domains(t, "ads.example.org")})
	events, stop := g.stream.Subscribe(10)
	defer stop()
	for _, c := range []struct{ address, detail, reason string }{
		{"file:///etc/hosts", "http or https", "scheme"},
		{"https://user:secret@example.org/", "credentials", "credentials"},
		{"https://ADS.example.org./", "SPYGLASS_BLOCKED_DOMAINS", "blocked_domain"},
		{"https://example.org.evil.test/", "SPYGLASS_ALLOWED_DOMAINS", "unlisted_domain"},
	} {
		u, _ := url.Parse(c.address)
		wantBlocked(t, c.address, g.CheckURL(u), c.detail)
		if event := <-events; event.Kind != activity.RequestBlocked || event.Fields["reason"] != c.reason || strings.Contains(event.Message, "secret") {
			t.Errorf("%s: published %+v", c.address, event)
		}
	}
	wantBlocked(t, "a dial", dial(t, g, "ads.example.org"), "SPYGLASS_BLOCKED_DOMAINS")
	if err := g.CheckURL(urlOf("www.example.org")); err != nil {
		t.Error(err)
	}
	network.wantDialed(t)
}

func TestASilentAddressDoesNotHoldUpTheNext(t *testing.T) {
	network := &fakeNetwork{answers: map[string][]string{"dual.test": {"2606:2800::1 " + publicAddress}}}
	network.connect = func(ctx context.Context, address string) (net.Conn, error) {
		if address[0] == '[' {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		conn, _ := net.Pipe()
		return conn, nil
	}
	if err := dial(t, network.guard(Policy{}), "dual.test"); err != nil {
		t.Error(err)
	}
}
