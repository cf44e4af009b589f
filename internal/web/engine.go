package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// Engines block a client that asks faster than a person would.
	engineSpacing = time.Second
	maxQueueWait  = 10 * time.Second
	engineRest    = 2 * time.Minute
)

// Engine is a search engine's settings.
type Engine struct {
	// Name is duckduckgo, bing, mojeek, brave or searxng.
	Name string
	// URL replaces the public address, and is trusted.
	URL string
	Key string
}

// A dialect is how one engine is asked, and how it answers.
type dialect struct {
	address string
	// keyHeader is the header for an engine that needs a key.
	keyHeader string
	posts     bool
	// isPage says that it answers with HTML, which a browser could ask for too.
	isPage     bool
	parameters func(query) map[string]string
	// header, if set, adds to a browser's.
	header func(q query, address *url.URL) http.Header
	// maxQuery is the most characters that it takes, if it has a limit.
	maxQuery int
	// datesNeedScripts is set if it ignores a recency that isn't asked for in a browser.
	datesNeedScripts bool
	// parse returns no results only when the engine itself says that there are none.
	parse func(body string) ([]Result, error)
}

type engine struct {
	dialect
	name, key string
	url       *url.URL
	trusted   bool

	mu        sync.Mutex
	nextTurn  time.Time
	restUntil time.Time
}

func newEngine(setting Engine) (*engine, error) {
	dialect, known := dialects[setting.Name]
	if !known {
		return nil, fmt.Errorf("SPYGLASS_SEARCH_ENGINES names %q, which is no engine", setting.Name)
	}
	prefix := "SPYGLASS_" + strings.ToUpper(setting.Name)
	address, err := url.Parse(cmp.Or(setting.URL, dialect.address))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s_URL must be the engine's full search address, such as https://example.com/search", prefix)
	}
	if dialect.keyHeader != "" && setting.Key == "" {
		return nil, fmt.Errorf("SPYGLASS_SEARCH_ENGINES names %s, which needs %s_API_KEY", setting.Name, prefix)
	}
	return &engine{dialect: dialect, name: setting.Name, key: setting.Key, url: address, trusted: setting.URL != ""}, nil
}

// link is the search as a plain address.
func (e *engine) link(q query) *url.URL {
	address := *e.url
	address.RawQuery = e.form(q, address.Query())
	return &address
}

func (e *engine) form(q query, values url.Values) string {
	values.Set("q", q.words)
	for name, value := range e.parameters(q) {
		if value != "" || name == "b" { // DuckDuckGo's form has that field, empty.
			values.Set(name, value)
		}
	}
	return values.Encode()
}

func (e *engine) request(q query, header http.Header) outgoing {
	if !e.isPage {
		header = http.Header{"Accept": {"application/json"}}
	} else if q.country != "" {
		header.Set("Accept-Language", q.locale()+","+q.language+";q=0.9") // Bing's region follows it.
	}
	if e.header != nil {
		maps.Copy(header, e.header(q, e.url))
	}
	out := outgoing{url: e.link(q), header: header, trusted: e.trusted}
	if e.posts {
		out.method, out.url, out.body = http.MethodPost, e.url, e.form(q, url.Values{})
		out.header.Set("Content-Type", "application/x-www-form-urlencoded; charset=UTF-8")
	}
	if e.keyHeader != "" {
		out.header.Set(e.keyHeader, e.key)
	}
	return out
}

// awaitTurn spaces the requests to the engine.
func (e *engine) awaitTurn(ctx context.Context) error {
	e.mu.Lock()
	wait := max(time.Until(e.nextTurn), 0)
	if wait > maxQueueWait {
		e.mu.Unlock()
		return errQueueFull
	}
	e.nextTurn = time.Now().Add(wait + engineSpacing)
	e.mu.Unlock()
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (e *engine) rest(length time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.restUntil = time.Now().Add(length)
}

func (e *engine) isResting() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Now().Before(e.restUntil)
}
