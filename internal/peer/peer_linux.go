package peer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

var errUnknown = errors.New("the socket's user can't be told")

// socketID, diagRequest and diagReply are the structures of sock_diag(7).
type socketID struct {
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      uint64
}

type diagRequest struct {
	Header                          unix.NlMsghdr
	Family, Protocol, Extensions, _ uint8
	States                          uint32
	ID                              socketID
}

type diagReply struct {
	Header                                     unix.NlMsghdr
	Family, State, Timer, Retransmits          uint8
	ID                                         socketID
	Expires, ReadQueue, WriteQueue, UID, Inode uint32
}

const anyCookie = ^uint64(0)

func userID(conn *net.TCPConn) (int, error) {
	local, _ := conn.LocalAddr().(*net.TCPAddr)
	remote, _ := conn.RemoteAddr().(*net.TCPAddr)
	socket, err := findSocket(remote.AddrPort(), local.AddrPort())
	if err != nil {
		return 0, err
	}
	// With no such connection, the kernel answers with whatever listens on the port.
	// A socket that its program has closed has no inode, and shows as root's.
	if socket.State == unix.BPF_TCP_LISTEN || socket.Inode == 0 || int(socket.UID) == unmappedUser() {
		return 0, errUnknown
	}
	// After a reset, the same addresses may be those of someone else's connection.
	return int(socket.UID), checkConnected(conn)
}

// findSocket looks one socket up in the kernel's hash table. A dump, or /proc/net/tcp, would walk them all.
func findSocket(from, to netip.AddrPort) (reply diagReply, err error) {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, ID: socketID{Cookie: anyCookie}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if from.Addr().Unmap().Is4() {
		request.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(request.ID.SourcePort[:], from.Port())
	binary.BigEndian.PutUint16(request.ID.DestinationPort[:], to.Port())
	copy(request.ID.Source[:], from.Addr().Unmap().AsSlice())
	copy(request.ID.Destination[:], to.Addr().Unmap().AsSlice())

	// The kernel answers before the write returns, so the read never waits.
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return reply, err
	}
	kernel := os.NewFile(uintptr(fd), "sock_diag")
	defer kernel.Close()
	if err := binary.Write(kernel, binary.NativeEndian, request); err != nil {
		return reply, err
	}
	message := make([]byte, binary.Size(reply))
	n, _, err := unix.Recvfrom(fd, message, unix.MSG_DONTWAIT)
	if err != nil {
		return reply, err
	}
	if _, err := binary.Decode(message[:n], binary.NativeEndian, &reply); err != nil || reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
		return reply, errUnknown
	}
	return reply, nil
}

func checkConnected(conn *net.TCPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var lost error
	err = raw.Control(func(fd uintptr) { _, lost = unix.Getpeername(int(fd)) })
	return cmp.Or(err, lost)
}

// unmappedUser is the one id that a user namespace shows for all who are outside it, or -1 if it maps everyone.
var unmappedUser = sync.OnceValue(func() int {
	if ranges, _ := os.ReadFile("/proc/self/uid_map"); strings.Contains(string(ranges), "4294967295") {
		return -1
	}
	text, _ := os.ReadFile("/proc/sys/kernel/overflowuid")
	uid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return cmp.Or(uid, 65534)
})

// probe asks about a socket of its own, as a sandbox or a small kernel may lack sock_diag.
// Running out of ports or file handles must not be taken for that, since callers then stop asking.
func probe() bool {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return true
	}
	defer listener.Close()
	socket, err := findSocket(listener.Addr().(*net.TCPAddr).AddrPort(), netip.AddrPortFrom(netip.IPv4Unspecified(), 0))
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) {
		return true
	}
	return err == nil && int(socket.UID) == os.Geteuid() && int(socket.UID) != unmappedUser()
}
