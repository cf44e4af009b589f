// Package site is the loopback website that tests and benchmarks drive.
//
//	/task/NAME   tasks/NAME.html, in a shop's layout
//	/part/NAME   parts/NAME.html, bare, in ?charset=
//	/echo        its ?text=
//	/received    a page that shows the values of its query or form, in order
//	/npm/...     the widget libraries in tests/node_modules
//
// ?delay=MILLISECONDS holds any reply back. In a page, {{origin}} is this site and {{other}} is the same under another name.
package site

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding/htmlindex"
)

// Saved pages name outside hosts. This keeps the browser from asking for them.
const loopbackOnly = "default-src 'unsafe-inline' 'unsafe-eval' data: blob: " +
	"http://127.0.0.1:* http://localhost:* ws://127.0.0.1:* ws://localhost:*"

var leadingComment = regexp.MustCompile(`(?s)\A<!--.*?-->`)

// Site is a running website. A test may add handlers of its own.
type Site struct {
	*http.ServeMux
	// URL is http://127.0.0.1:PORT. Other is http://localhost:PORT, which a browser takes for another site.
	URL, Other string

	pages atomic.Int64
}

// Dir is the folder that holds tasks/ and parts/.
func Dir() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(file)
}

// Start serves the site until the test ends.
func Start(t interface{ Cleanup(func()) }) *Site {
	s := &Site{ServeMux: http.NewServeMux()}
	s.HandleFunc("/task/{name}", s.serveTask)
	s.HandleFunc("/part/{name}", s.servePart)
	s.HandleFunc("/received", serveReceived)
	s.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { send(w, "text/plain", "utf-8", r.FormValue("text")) })
	s.Mount("npm", filepath.Join(Dir(), "..", "node_modules"))

	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL, s.Other = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	t.Cleanup(func() {
		// Close would wait for the requests that a page keeps open.
		_ = server.Config.Close()
	})
	return s
}

// Mount serves a folder under /NAME/.
func (s *Site) Mount(name, dir string) {
	s.Handle("/"+name+"/", http.StripPrefix("/"+name, http.FileServer(http.Dir(dir))))
}

// Page serves this HTML at a new address, and returns that.
func (s *Site) Page(source string) string {
	path := fmt.Sprintf("/page/%d", s.pages.Add(1))
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { send(w, "text/html", "utf-8", s.expand(source)) })
	return s.URL + path
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	delay, _ := strconv.Atoi(r.URL.Query().Get("delay"))
	select {
	case <-time.After(time.Duration(delay) * time.Millisecond):
	case <-r.Context().Done():
		return
	}
	w.Header().Set("Content-Security-Policy", loopbackOnly)
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	s.ServeHTTP(w, r)
}

func (s *Site) serveTask(w http.ResponseWriter, r *http.Request) {
	if body, ok := s.source(w, r, "tasks"); ok {
		send(w, "text/html", "utf-8", Shop(r.PathValue("name"), body))
	}
}

func (s *Site) servePart(w http.ResponseWriter, r *http.Request) {
	if page, ok := s.source(w, r, "parts"); ok {
		send(w, "text/html", cmp.Or(r.FormValue("charset"), "utf-8"), page)
	}
}

// source leaves out the comment at the top, where a task has its steps.
func (s *Site) source(w http.ResponseWriter, r *http.Request, folder string) (string, bool) {
	data, err := os.ReadFile(filepath.Join(Dir(), folder, filepath.Base(r.PathValue("name"))+".html"))
	if err != nil {
		http.NotFound(w, r)
	}
	return s.expand(leadingComment.ReplaceAllString(string(data), "")), err == nil
}

func (s *Site) expand(page string) string {
	return strings.NewReplacer("{{origin}}", s.URL, "{{other}}", s.Other).Replace(page)
}

func serveReceived(w http.ResponseWriter, r *http.Request) {
	posted, _ := io.ReadAll(r.Body)
	var values []string
	for pair := range strings.SplitSeq(r.URL.RawQuery+"&"+string(posted), "&") {
		name, escaped, _ := strings.Cut(pair, "=")
		if value, _ := url.QueryUnescape(escaped); name != "delay" && value != "" {
			values = append(values, value)
		}
	}
	send(w, "text/html", "utf-8", Shop("Received", "<p>Received "+html.EscapeString(strings.Join(values, " / "))+"</p>"))
}

func send(w http.ResponseWriter, mediaType, charset, text string) {
	encoding, err := htmlindex.Get(charset)
	if err == nil {
		text, err = encoding.NewEncoder().String(text)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", mediaType+"; charset="+charset)
	_, _ = io.WriteString(w, text)
}
