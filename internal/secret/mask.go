// Package secret keeps passwords and credentials out of replies and logs.
package secret

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Hidden stands where a secret was.
const Hidden = "(hidden)"

// Shortest is the length of the shortest value that a mask hides. Hiding a shorter one wherever it occurs would garble ordinary text.
const Shortest = 4

const mostRemembered = 1024

// Mask hides the values that it was given, wherever they occur in a text.
// The zero value is ready to use, and safe for concurrent use.
type Mask struct {
	mu       sync.RWMutex
	pinned   []string
	recent   []string
	replacer *strings.Replacer
}

// Add remembers a value, with the spellings that it takes in a URL, JSON and HTML.
// The oldest are forgotten in the end, since pages can supply any number.
func (m *Mask) Add(value string) { m.remember(&m.recent, value) }

// pin is Add for a value that is never forgotten.
func (m *Mask) pin(value string) { m.remember(&m.pinned, value) }

func (m *Mask) remember(forms *[]string, value string) {
	if len(value) < Shortest {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, form := range spellings(value) {
		if !slices.Contains(*forms, form) {
			*forms = append(*forms, form)
		}
	}
	m.recent = m.recent[max(0, len(m.recent)-mostRemembered):]

	// The longest goes first, or a secret that starts with another would keep its tail.
	var pairs []string
	for _, form := range slices.SortedFunc(slices.Values(slices.Concat(m.pinned, m.recent)), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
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

// Apply hides the remembered values in every plain string that a pointer leads to.
func (m *Mask) Apply(pointer any) {
	m.mu.RLock()
	replacer := m.replacer
	m.mu.RUnlock()
	if replacer != nil {
		replaceStrings(reflect.ValueOf(pointer), replacer)
	}
}

func replaceStrings(v reflect.Value, replacer *strings.Replacer) {
	replaced := func(v reflect.Value) reflect.Value {
		settable := reflect.New(v.Type()).Elem()
		settable.Set(v)
		replaceStrings(settable, replacer)
		return settable
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		replaceStrings(v.Elem(), replacer)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			replaceStrings(field, replacer)
		}
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[string]():
		// A value that others share, as a cache does, is written only if it must be.
		if masked := replacer.Replace(v.String()); masked != v.String() {
			v.SetString(masked)
		}
	case kind == reflect.Interface && !v.IsNil():
		v.Set(replaced(v.Elem()))
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			replaceStrings(v.Index(i), replacer)
		}
	case kind == reflect.Map:
		for _, key := range v.MapKeys() {
			v.SetMapIndex(key, replaced(v.MapIndex(key)))
		}
	}
}
