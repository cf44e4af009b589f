// Package route holds a session's mocks: which requests each takes, and what it answers.
package route

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"spyglass/internal/fault"
)

const (
	maxRoutes    = 100
	maxBodyBytes = 16 << 20
)

// Route takes the requests that match it, and answers, fails or only delays them.
type Route struct {
	URL     string `json:"url"`
	Method  string `json:"method,omitempty"`
	Status  int    `json:"status,omitempty"`
	DelayMS int    `json:"delay_ms,omitempty"`
	Fail    bool   `json:"fail,omitempty"`
	Times   int    `json:"times,omitempty" doc:"How many requests it takes. Without it, all."`
	Hits    int    `json:"hits" doc:"How many it has taken."`

	Headers map[string]string `json:"-"`
	Body    string            `json:"-"`

	pattern *regexp.Regexp
}

// Prepare checks a route, and gives it its defaults.
func (r Route) Prepare() (_ Route, err error) {
	if r.pattern, err = compile(r.URL); err != nil {
		return r, err
	}
	if r.Method = strings.ToUpper(r.Method); r.Method != "" && (!httpguts.ValidHeaderFieldName(r.Method) || r.Method == "*") {
		return r, fault.New(fault.InvalidArgument, "%.50q is not a method. Give one such as GET or POST, or leave it out for all.", r.Method)
	}
	if r.HasContent() {
		r.Status = cmp.Or(r.Status, http.StatusOK)
	}
	switch {
	case r.Fail && r.Status != 0:
		return r, fault.New(fault.InvalidArgument, "A request that fails gets no answer. Give either fail, or status, headers and body.")
	case !r.Fail && r.Status == 0 && r.DelayMS == 0:
		return r, fault.New(fault.InvalidArgument, "That route would do nothing. Give status, body, delay_ms or fail, or else remove.")
	}
	return r, checkHeaders(r.Headers)
}

// HasContent reports whether its answer has anything of the caller's beyond a status.
func (r Route) HasContent() bool { return r.Body != "" || len(r.Headers) > 0 }

func checkHeaders(headers map[string]string) error {
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fault.New(fault.InvalidArgument, "The header %.100q has a character that HTTP doesn't allow, such as a line break. Take it out.", name)
		}
		if !strings.EqualFold(name, "Location") {
			continue
		}
		if u, err := url.Parse(strings.TrimSpace(value)); err != nil || !slices.Contains([]string{"", "http", "https"}, u.Scheme) {
			return fault.New(fault.Blocked, "A route may redirect only to an http or https address. Correct Location.")
		}
	}
	return nil
}

func (r Route) spent() bool { return r.Times > 0 && r.Hits >= r.Times }

func (r Route) String() string {
	var does []string
	if r.DelayMS > 0 {
		does = append(does, fmt.Sprintf("waits %d ms", r.DelayMS))
	}
	if r.Fail {
		does = append(does, "fails")
	} else if r.Status != 0 {
		does = append(does, fmt.Sprintf("answers %d", r.Status))
	}
	used := fmt.Sprint(r.Hits)
	if r.Times > 0 {
		used += fmt.Sprint(" of ", r.Times)
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s; used %s times", r.Method, r.URL, strings.Join(does, " and "), used))
}

// Table is a session's routes. The latest is first, and wins.
type Table []Route

// Add takes a prepared route. One that takes every request replaces those that it would hide.
func (t *Table) Add(r Route) error {
	kept := slices.DeleteFunc(slices.Clone(*t), func(old Route) bool {
		return old.URL == r.URL && old.Method == r.Method && (r.Times == 0 || old.spent()) || old.spent() && len(*t) == maxRoutes
	})
	size := len(r.Body)
	for _, old := range kept {
		size += len(old.Body)
	}
	if len(kept) >= maxRoutes || size > maxBodyBytes {
		return fault.New(fault.TooLarge, "A session may have %d routes, with %d MB of bodies. Remove some.", maxRoutes, maxBodyBytes>>20)
	}
	*t = slices.Insert(kept, 0, r)
	return nil
}

// Remove takes out the routes of a pattern and a method, where those are given, and returns how many.
func (t *Table) Remove(pattern, method string) int {
	before := len(*t)
	*t = slices.DeleteFunc(*t, func(r Route) bool {
		return (pattern == "" || r.URL == pattern) && (method == "" || strings.EqualFold(r.Method, method))
	})
	return before - len(*t)
}

// Find returns the route that takes a request, or nil.
func (t Table) Find(method, address string) *Route {
	for i, r := range t {
		if !r.spent() && (r.Method == "" || r.Method == method) && r.pattern.MatchString(address) {
			return &t[i]
		}
	}
	return nil
}
