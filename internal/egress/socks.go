package egress

import (
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"strconv"
)

// The part of SOCKS5 (RFC 1928) that a browser uses: CONNECT, with no authentication.
const (
	socksVersion = 5
	socksNoAuth  = 0
	socksConnect = 1

	socksIPv4 = 1
	socksName = 3
	socksIPv6 = 4

	socksSucceeded = 0
	socksFailed    = 1
)

var errNotSOCKS = errors.New("not a SOCKS5 CONNECT request")

// readSOCKSRequest answers the client's greeting and returns where it wants to go.
func readSOCKSRequest(client io.ReadWriter) (endpoint, error) {
	var err error
	read := func(n int) []byte {
		field := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(client, field)
		}
		return field
	}

	greeting := read(2)
	if greeting[0] != socksVersion {
		return endpoint{}, errNotSOCKS
	}
	read(int(greeting[1]))
	if _, err := client.Write([]byte{socksVersion, socksNoAuth}); err != nil {
		return endpoint{}, err
	}

	request := read(4)
	if request[0] != socksVersion || request[1] != socksConnect {
		return endpoint{}, errNotSOCKS
	}
	var host string
	switch request[3] {
	case socksIPv4:
		host = netip.AddrFrom4([4]byte(read(4))).String()
	case socksIPv6:
		host = netip.AddrFrom16([16]byte(read(16))).String()
	case socksName:
		host = string(read(int(read(1)[0])))
	}
	port := binary.BigEndian.Uint16(read(2))
	if err != nil {
		return endpoint{}, err
	}
	return newEndpoint(host, strconv.Itoa(int(port)))
}

func writeSOCKSReply(client io.Writer, outcome byte) error {
	_, err := client.Write([]byte{socksVersion, outcome, 0, socksIPv4, 0, 0, 0, 0, 0, 0})
	return err
}
