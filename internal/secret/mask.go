// Package secret keeps passwords and credentials out of replies and logs.
package secret

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Hidden stands where a secret was.
const Hidden = "(hidden)"

const (
	// Hiding a shorter value wherever it occurs would garble ordinary text.
	shortestHidden = 4
	mostRemembered = 1024
)

// Mask hides the values that it was given, wherever they occur in a text.
// The zero value is ready to use, and safe for concurrent use.
type Mask struct {
	mu       sync.RWMutex
	forms    []string
	replacer *strings.Replacer
}

// Add remembers a value, with the spellings that it takes in a URL, JSON and HTML.
func (m *Mask) Add(value string) {
	if len(value) < shortestHidden {
		return
	}
	quoted, _ := json.Marshal(value)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, form := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), string(quoted[1 : len(quoted)-1]),
	} {
		if !slices.Contains(m.forms, form) {
			m.forms = append(m.forms, form)
		}
	}
	m.forms = m.forms[max(0, len(m.forms)-mostRemembered):]

	// The longest goes first, or a secret that starts with another would keep its tail.
	var pairs []string
	for _, form := range slices.SortedFunc(slices.Values(m.forms), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, form, Hidden)
	}
	m.replacer = strings.NewReplacer(pairs...)
}

// Text returns text with every remembered value hidden.
func (m *Mask) Text(text string) string {
	m.mu.RLock()
	replacer := m.replacer
	m.mu.RUnlock()
	if replacer == nil {
		return text
	}
	return replacer.Replace(text)
}
