package tests

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"spyglass/tests/harness"
	"spyglass/tests/process"
)

const (
	serverUser = 61001
	otherUser  = 61002

	listClients = "GET /v1/clients HTTP/1.0\r\nHost: localhost\r\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sendAs writes to a new socket of this user's. Only root can name another user.
func sendAs(t *testing.T, uid int, address, message string) net.Conn {
	t.Helper()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// A socket belongs to the file-system user of the thread that makes it.
	must(t, unix.Setfsuid(uid))
	conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
	must(t, cmp.Or(unix.Setfsuid(os.Geteuid()), err))
	t.Cleanup(func() { _ = conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(harness.Timeout)))
	_, err = io.WriteString(conn, message)
	must(t, err)
	return conn
}

func replyTo(t *testing.T, uid int, address, message string) string {
	t.Helper()
	reply, _ := io.ReadAll(sendAs(t, uid, address, message)) // A refusal may be a reset.
	return string(reply)
}

// sendAndLeave closes its socket before the server can ask whose it is. The kernel then shows it as root's.
func sendAndLeave(t *testing.T, server *harness.Server, address, message string) {
	t.Helper()
	must(t, server.Process.Signal(syscall.SIGSTOP))
	defer func() { must(t, server.Process.Signal(syscall.SIGCONT)) }()
	must(t, unix.Waitid(unix.P_PID, server.Process.Pid, nil, unix.WSTOPPED, nil))
	must(t, sendAs(t, os.Geteuid(), address, message).Close())
}

// startUnprivileged starts a server that is not root's, and returns its user.
func startUnprivileged(t *testing.T, host string) (*harness.Server, int) {
	t.Helper()
	folder := t.TempDir()
	settings := harness.Settings{"DATA_DIR": filepath.Join(folder, "data"), "HTTP_HOST": host}
	if os.Geteuid() != 0 {
		return harness.Start(t, settings), os.Geteuid()
	}
	command := harness.Command(t, settings, "serve")
	binary, err := os.ReadFile(command.Path)
	command.Path, command.Dir = filepath.Join(folder, "spyglass"), folder
	must(t, cmp.Or(err, os.WriteFile(command.Path, binary, 0o755), os.Chown(folder, serverUser, serverUser), os.Chmod(filepath.Dir(folder), 0o711)))
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: serverUser, Gid: serverUser}}
	return harness.Launch(t, settings, command), serverUser
}

func TestOnlyTheOwnerNeedsNoToken(t *testing.T) {
	for name, host := range map[string]string{"IPv4": "127.0.0.1", "IPv6": "::1"} {
		t.Run(name, func(t *testing.T) {
			server, owner := startUnprivileged(t, host)
			token := servedBy(t, server.Settings).Token
			harness.Contains(t, replyTo(t, owner, server.URL, listClients+"\r\n"), "200 OK")
			harness.Lacks(t, printed(t, harness.Run(t, server.Settings, "install", "cursor", "--url", server.URL, "--print")), token)

			sendAndLeave(t, server, server.URL, listClients+"\r\n")
			awaitOutput(t, server, "refused a request")
			harness.Lacks(t, server.Output(), token)

			if os.Geteuid() != 0 {
				t.Log("Only root can act as a second user. The caller that was refused was one whose socket had no owner.")
				return
			}
			harness.Contains(t, replyTo(t, 0, server.URL, listClients+"\r\n"), "200 OK")
			for request, want := range map[string]string{
				listClients: "401 Unauthorized",
				listClients + "Authorization: Bearer " + token + "\r\n": "200 OK",
				"GET /v1/log HTTP/1.0\r\nHost: localhost\r\n":           "401 Unauthorized",
				"GET /healthz HTTP/1.0\r\nHost: localhost\r\n":          "200 OK",
				"GET /metrics HTTP/1.0\r\nHost: localhost\r\n":          "200 OK",
			} {
				harness.Contains(t, replyTo(t, otherUser, server.URL, request+"\r\n"), want)
			}
		})
	}
}

// Java reaches an IPv4 address from an IPv6 socket, and netcat stops writing before it reads.
func TestTheOwnerIsKnownByAnUnusualSocket(t *testing.T) {
	server := harness.Start(t, nil)
	address, err := net.ResolveTCPAddr("tcp", strings.TrimPrefix(server.URL, "http://"))
	must(t, err)
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	socket := os.NewFile(uintptr(fd), "socket")
	defer socket.Close()
	must(t, unix.Connect(fd, &unix.SockaddrInet6{Addr: [16]byte(address.IP.To16()), Port: address.Port}))
	_, err = socket.WriteString("GET /docs HTTP/1.0\r\nHost: localhost\r\n\r\n")
	must(t, cmp.Or(err, unix.Shutdown(fd, unix.SHUT_WR)))
	reply, _ := io.ReadAll(socket)
	harness.Contains(t, string(reply), "200 OK")
}

func TestOnlyTheOwnerMayUseTheBrowsersProxy(t *testing.T) {
	var connections atomic.Int32
	target := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Reached") }))
	target.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	target.Start()
	defer target.Close()
	port := target.Listener.Addr().(*net.TCPAddr).Port
	request := string([]byte{5, 1, 0, 5, 1, 0, 1, 127, 0, 0, 1, byte(port >> 8), byte(port)}) + "GET / HTTP/1.0\r\n\r\n"

	server := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true"})
	server.Call("browser_navigate", harness.Args{"url": "about:blank"})
	var proxy string
	for _, child := range process.Descendants(server.Process.Pid) {
		if match := regexp.MustCompile(`socks5://(\S+)`).FindStringSubmatch(child.Command()); match != nil {
			proxy = match[1]
		}
	}

	sendAndLeave(t, server, proxy, request)
	if os.Geteuid() != 0 {
		t.Log("Only root can act as a second user. The caller to be refused is one whose socket has no owner.")
	} else if reply := replyTo(t, otherUser, proxy, request); reply != "" {
		t.Errorf("another user got %q", reply)
	}
	harness.Contains(t, replyTo(t, os.Geteuid(), proxy, request), "Reached")
	if connections.Load() != 1 {
		t.Errorf("the proxy made %d connections, and only one was the owner's", connections.Load())
	}
}
