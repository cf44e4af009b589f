//go:build !linux

package peer

import (
	"errors"
	"net"
)

// macOS gives a TCP socket's user only in private structures that change between releases.
// Windows gives the id of the process that made the socket, which may since have gone to another.
func userID(*net.TCPConn) (int, error) { return 0, errors.ErrUnsupported }

func probe() bool { return false }
