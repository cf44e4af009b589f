package secret

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Params are the passwords among a script's parameters.
type Params struct {
	// Names are the parameters that are passwords, or hold one.
	Names  []string
	Values []string

	mask Mask
}

// InParams finds the passwords in decoded JSON: what stands under a credential's name or one of names,
// and what typed has seen in a password field. A {{secret:NAME}} is none.
func InParams(params map[string]any, names []string, typed *Mask) *Params {
	p := &Params{}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if p.collect(params[name], IsCredential(name) || slices.Contains(names, name), typed) {
			p.Names = append(p.Names, name)
		}
	}
	for _, value := range p.Values {
		p.mask.AddSparingly(value)
	}
	return p
}

func (p *Params) collect(value any, private bool, typed *Mask) (found bool) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			found = p.collect(member, private || IsCredential(name), typed) || found
		}
	case []any:
		for _, item := range value {
			found = p.collect(item, private, typed) || found
		}
	case string, json.Number:
		text := fmt.Sprint(value)
		if placeholder.ReplaceAllString(text, "") == "" {
			return false
		}
		if found = private || Scrub(text) != text || typed.has(text); found {
			p.Values = append(p.Values, text)
		}
	}
	return found
}

func (m *Mask) has(value string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	is := func(r remembered) bool { return r.value == value }
	return slices.ContainsFunc(m.pinned, is) || slices.ContainsFunc(m.recent, is)
}

// Hide returns a text without the passwords, even one that is very short, or that a cut left half of.
func (p *Params) Hide(text string) string {
	text = p.mask.Text(text)
	for _, value := range p.Values {
		if len(value) < MinLength {
			text = strings.ReplaceAll(text, `"`+value+`"`, `"`+Hidden+`"`)
		}
		text = hideCut(text, value)
	}
	return text
}

// HideInJSON hides the passwords in a document's strings.
func (p *Params) HideInJSON(document json.RawMessage) json.RawMessage { return p.mask.JSON(document) }

// hideCut hides as much of a long value as a text has from its start.
func hideCut(text, value string) string {
	const telling = 16
	if len(value) <= telling || Scrub(value) != value {
		return text
	}
	parts := strings.Split(text, value[:telling])
	for i, part := range parts[1:] {
		same := 0
		for same < len(part) && telling+same < len(value) && part[same] == value[telling+same] {
			same++
		}
		parts[i+1] = part[same:]
	}
	return strings.ToValidUTF8(strings.Join(parts, Hidden), "")
}
