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

// MinLength is the length of the shortest value that a mask hides. Hiding a shorter one wherever it occurs would garble ordinary text.
const MinLength = 4

const maxRemembered = 512

// Mask hides the values that it was given, wherever they occur in a text.
// The zero value is ready to use, and safe for concurrent use.
type Mask struct {
	mu             sync.RWMutex
	pinned, recent []remembered
	// hide is nil while there is nothing to hide.
	hide func(string) string
}

type remembered struct {
	value string
	// sparing is for a common value in a reply, where it must not garble other words, or addresses.
	sparing bool
}

// Add remembers a value, with the spellings that it takes in a URL, JSON and HTML.
// The oldest are forgotten in the end, since pages can supply any number.
func (m *Mask) Add(value string) { m.remember(&m.recent, remembered{value: value}) }

// AddSparingly is Add for replies: a common value is hidden only as a word of its own, and never in an address's host or path.
func (m *Mask) AddSparingly(value string) { m.remember(&m.recent, remembered{value, IsCommon(value)}) }

// AddAsWord hides a value of any kind only as AddSparingly hides a common one.
func (m *Mask) AddAsWord(value string) { m.remember(&m.recent, remembered{value, true}) }

func (m *Mask) remember(list *[]remembered, next remembered) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(next.value) < MinLength || slices.Contains(*list, next) {
		return
	}
	*list = append(*list, next)
	m.recent = m.recent[max(0, len(m.recent)-maxRemembered):]
	all := slices.Concat(m.pinned, m.recent)
	hider := sync.OnceValue(func() func(string) string { return hiderOf(all) })
	m.hide = func(text string) string { return hider()(text) }
}

func hiderOf(values []remembered) func(string) string {
	var forms, words, pairs []string
	for _, r := range values {
		if r.sparing {
			words = append(words, spellings(r.value)...)
		} else {
			forms = append(forms, spellings(r.value)...)
		}
	}
	// The longest goes first, or a secret that starts with another would keep its tail.
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	slices.SortFunc(forms, longestFirst)
	words = slices.Compact(slices.SortedFunc(slices.Values(words), longestFirst))
	for _, form := range slices.Compact(forms) {
		pairs = append(pairs, form, Hidden)
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string {
		text = replacer.Replace(text)
		for _, word := range words {
			text = hideWord(text, word)
		}
		return text
	}
}

// Among returns the vault's values and, of the others, those that a text has.
func (m *Mask) Among(text string) (fromVault, others []string) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, r := range m.pinned {
		fromVault = append(fromVault, r.value)
	}
	for _, r := range m.recent {
		if slices.ContainsFunc(spellings(r.value), func(form string) bool { return strings.Contains(text, form) }) {
			others = append(others, r.value)
		}
	}
	return fromVault, others
}

// HasUncommon reports whether a text has a remembered value that it can't have by chance.
func (m *Mask) HasUncommon(text string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.ContainsFunc(slices.Concat(m.pinned, m.recent), func(r remembered) bool {
		return !r.sparing && slices.ContainsFunc(spellings(r.value), func(form string) bool { return strings.Contains(text, form) })
	})
}

func (m *Mask) hider() func(string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.hide
}

// Text returns text with every remembered value hidden.
func (m *Mask) Text(text string) string {
	if hide := m.hider(); hide != nil {
		return hide(text)
	}
	return text
}

// Apply hides the remembered values in every plain string that a pointer leads to.
func (m *Mask) Apply(pointer any) {
	if hide := m.hider(); hide != nil {
		replaceStrings(reflect.ValueOf(pointer), hide)
	}
}

func replaceStrings(v reflect.Value, hide func(string) string) {
	replaced := func(v reflect.Value) reflect.Value {
		settable := reflect.New(v.Type()).Elem()
		settable.Set(v)
		replaceStrings(settable, hide)
		return settable
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		replaceStrings(v.Elem(), hide)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			replaceStrings(field, hide)
		}
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[string]():
		// A value that others share, as a cache does, is written only if it must be.
		if masked := hide(v.String()); masked != v.String() {
			v.SetString(masked)
		}
	case kind == reflect.Interface && !v.IsNil():
		v.Set(replaced(v.Elem()))
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			replaceStrings(v.Index(i), hide)
		}
	case kind == reflect.Map:
		for _, key := range v.MapKeys() {
			v.SetMapIndex(key, replaced(v.MapIndex(key)))
		}
	}
}
