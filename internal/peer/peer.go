// Package peer asks the operating system whose socket is at the other end of a local TCP connection.
package peer

import (
	"context"
	"net"
	"os"
	"sync"
)

// IsOwner reports whether the system shows that the other end belongs to this process's user, or to root.
// It is false for another machine or container, and wherever [Supported] is.
func IsOwner(conn net.Conn) bool {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return false
	}
	uid, err := userID(tcp)
	return err == nil && (uid == os.Geteuid() || uid == 0)
}

// Supported reports whether this system can tell. Only Linux can, and not every emulation of it.
func Supported() bool { return supported() }

var supported = sync.OnceValue(probe)

type ownerKey struct{}

// ConnContext is for [net/http.Server.ConnContext]. It has the system asked at most once for a connection.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, ownerKey{}, sync.OnceValue(func() bool { return IsOwner(conn) }))
}

// FromOwner is [IsOwner] for the connection of a request, given its context.
func FromOwner(ctx context.Context) bool {
	isOwner, ok := ctx.Value(ownerKey{}).(func() bool)
	return ok && isOwner()
}
