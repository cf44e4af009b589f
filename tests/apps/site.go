//go:build linux

package apps

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"spyglass/tests/harness"
)

//go:embed config
var configs embed.FS

// Site is a running application.
type Site struct {
	URL string
	// Dir holds all of its data.
	Dir string
	// Query runs SQL in its database, if it has one. A row is a line, with tabs between its values.
	Query func(sql string) (string, error)

	port string
	// authorization is the header that its API wants.
	authorization string
}

// newSite picks a free port and makes an empty folder.
func newSite(t harness.T) *Site {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	// Not t.TempDir: only its owner can enter that, and its path may be too long for a socket.
	dir, err := os.MkdirTemp("", "spyglass-app")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return &Site{URL: "http://" + listener.Addr().String(), Dir: dir, port: port}
}

func (s *Site) path(name string) string { return filepath.Join(s.Dir, name) }

func (s *Site) write(t harness.T, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(t, os.WriteFile(s.path(name), []byte(content), 0o644))
}

// configure fills in a template from the config folder, and returns the path that it wrote.
func (s *Site) configure(t harness.T, name, source string) string {
	t.Helper()
	parsed, err := template.ParseFS(configs, "config/"+source)
	must(t, err)
	var text strings.Builder
	must(t, parsed.Execute(&text, map[string]string{"URL": s.URL, "Dir": s.Dir, "Port": s.port, "User": User, "Password": Password}))
	s.write(t, name, text.String())
	return s.path(name)
}

// request calls the application's API. A body is sent as JSON.
func (s *Site) request(method, path string, body any) ([]byte, error) {
	var sent bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&sent).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequest(method, s.URL+path, &sent)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.authorization != "" {
		request.Header.Set("Authorization", s.authorization)
	}
	reply, err := (&http.Client{Timeout: harness.Timeout}).Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %.300s", method, path, reply.Status, data)
	}
	return data, err
}

func (s *Site) post(t harness.T, path string, body any) {
	t.Helper()
	_, err := s.request(http.MethodPost, path, body)
	must(t, err)
}

func (s *Site) execute(t harness.T, sql string) {
	t.Helper()
	_, err := s.Query(sql)
	must(t, err)
}

// object is a JSON object.
type object = map[string]any

func must(t harness.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
