package peer

import (
	"errors"
	"net"
	"testing"
)

func connect(t *testing.T) (client, accepted *net.TCPConn) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if client, err = net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr)); err != nil {
		t.Fatal(err)
	}
	if accepted, err = listener.AcceptTCP(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), accepted.Close() })
	return client, accepted
}

func TestTheAnswerLastsForTheConnection(t *testing.T) {
	client, accepted := connect(t)
	ctx := ConnContext(t.Context(), accepted)
	if !Supported() || !FromOwner(ctx) || FromOwner(t.Context()) {
		t.Fatal("only our own connection should be the owner's")
	}
	_ = client.Close()
	if IsOwner(accepted) || !FromOwner(ctx) {
		t.Error("a closed socket has no owner, but the first answer should stand")
	}
}

func TestAListenerOnTheCallersPortIsNotTheCaller(t *testing.T) {
	client, accepted := connect(t)
	_ = client.SetLinger(0)
	_ = client.Close()
	listener, err := net.ListenTCP("tcp", client.LocalAddr().(*net.TCPAddr))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if _, err := userID(accepted); !errors.Is(err, errUnknown) {
		t.Errorf("got %v", err)
	}
}
