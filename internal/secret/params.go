package secret

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Params are the passwords among a script's parameters.
type Params struct {
	// Names are the parameters that are passwords, or hold one.
	Names []string
	// Whole are those of Names whose whole value is a password.
	Whole []string
	// Shown is a copy of the parameters without the passwords.
	Shown map[string]any

	values []string
	// embedding are the texts that have a credential inside, as an address may.
	embedding []string
	mask      Mask
}

// InParams finds the passwords in decoded JSON: what stands under a credential's name or one of names,
// and what typed, if it is not nil, has seen in a password field. A {{secret:NAME}} is none.
func InParams(params map[string]any, names []string, typed *Mask) *Params {
	p := &Params{Shown: make(map[string]any, len(params))}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		values, embedding := len(p.values), len(p.embedding)
		p.Shown[name] = p.collect(params[name], IsCredential(name) || slices.Contains(names, name), typed)
		if len(p.values) > values || len(p.embedding) > embedding {
			p.Names = append(p.Names, name)
		}
		if p.Shown[name] == Hidden {
			p.Whole = append(p.Whole, name)
		}
	}
	for _, value := range p.values {
		p.mask.AddSparingly(value)
	}
	return p
}

// collect notes a value's passwords, and returns a copy without them.
func (p *Params) collect(value any, private bool, typed *Mask) any {
	switch value := value.(type) {
	case map[string]any:
		shown := make(map[string]any, len(value))
		for name, member := range value {
			shown[name] = p.collect(member, private || IsCredential(name), typed)
		}
		return shown
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			shown[i] = p.collect(item, private, typed)
		}
		return shown
	case string, json.Number:
		text := fmt.Sprint(value)
		switch literal := placeholder.ReplaceAllString(text, ""); {
		case literal == "":
		case private, typed != nil && typed.has(text):
			p.values = append(p.values, text)
			return Hidden
		case Scrub(literal) != literal:
			p.embedding = append(p.embedding, text)
			return Scrub(text)
		}
	}
	return value
}

// HideIn has a log's mask hide the passwords. The log scrubs those inside an address by itself.
func (p *Params) HideIn(mask *Mask) {
	for _, value := range p.values {
		mask.Add(value)
	}
}

func (m *Mask) has(value string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	is := func(r remembered) bool { return r.value == value }
	return slices.ContainsFunc(m.pinned, is) || slices.ContainsFunc(m.recent, is)
}

// Hide returns a text without the passwords, even one that is very short, or that a cut left half of.
func (p *Params) Hide(text string) string {
	for _, value := range p.embedding {
		text = strings.ReplaceAll(text, value, Scrub(value))
	}
	text = p.mask.Text(text)
	for _, value := range p.values {
		if len(value) < MinLength {
			text = strings.ReplaceAll(text, `"`+value+`"`, `"`+Hidden+`"`)
		}
		text = hideCut(text, value)
	}
	return text
}

// Apply is [Params.Hide] for every plain string that a pointer leads to.
func (p *Params) Apply(pointer any) {
	if len(p.Names) > 0 {
		replaceStrings(reflect.ValueOf(pointer), p.Hide)
	}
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
