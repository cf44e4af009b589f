package jobstest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Postgres is a server on loopback that lives as long as its test.
type Postgres struct {
	// URL names an empty database.
	URL string

	tb      testing.TB
	dir     string
	port    int
	running bool
}

// StartPostgres fails the test if PostgreSQL is not installed.
func StartPostgres(tb testing.TB) *Postgres {
	tb.Helper()
	// The test's own temporary folder is closed to the user that the server runs as.
	dir, err := os.MkdirTemp("", "spyglass-postgres-") //nolint:usetesting // See above.
	if err != nil {
		tb.Fatal(err)
	}
	p := &Postgres{tb: tb, dir: dir, port: freePort(tb)}
	tb.Cleanup(func() {
		defer os.RemoveAll(dir)
		if p.running {
			p.run("pg_ctl", "stop", "--mode=immediate")
		}
	})
	password := rand.Text()
	p.URL = fmt.Sprintf("postgres://spyglass:%s@127.0.0.1:%d/postgres?sslmode=disable", password, p.port)
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o600); err != nil {
		tb.Fatal(err)
	}
	if os.Geteuid() == 0 {
		p.command("chown", "-R", "nobody", dir)
	}
	p.run("initdb", "--username=spyglass", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-locale", "--no-sync")
	p.Start()
	return p
}

// Start starts a server that was stopped, and returns when it answers.
func (p *Postgres) Start() {
	p.tb.Helper()
	settings := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off", p.port)
	p.run("pg_ctl", "start", "--log=log", "--options="+settings)
	p.running = true
}

// Stop drops every connection and shuts the server down.
func (p *Postgres) Stop() {
	p.tb.Helper()
	p.run("pg_ctl", "stop", "--mode=fast")
	p.running = false
}

func (p *Postgres) run(program string, args ...string) {
	p.tb.Helper()
	line := append([]string{p.find(program), "--pgdata=" + filepath.Join(p.dir, "data")}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		line = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, line...)
	}
	p.command(line...)
}

func (p *Postgres) command(line ...string) {
	p.tb.Helper()
	command := exec.CommandContext(context.Background(), line[0], line[1:]...)
	command.Dir = p.dir
	if output, err := command.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(p.dir, "log"))
		p.tb.Fatalf("%v: %v\n%s%s", line, err, output, log)
	}
}

func (p *Postgres) find(program string) string {
	p.tb.Helper()
	// Debian keeps the server's programs off the PATH.
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + program); len(found) > 0 {
		return found[len(found)-1]
	}
	path, err := exec.LookPath(program)
	if err != nil {
		p.tb.Fatalf("PostgreSQL is not installed: %v. On Debian, `make test` installs it.", err)
	}
	return path
}

func freePort(tb testing.TB) int {
	tb.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	return int(listener.Addr().(*net.TCPAddr).AddrPort().Port())
}
