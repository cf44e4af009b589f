package har

import (
	"strings"

	"spyglass/browser/netlog"
	"spyglass/internal/exactjson"
	"spyglass/internal/secret"
)

// looksRandom keeps a header's value that may be any word, such as "undefined", from being hidden all over the archive.
func looksRandom(token string) bool {
	return len(token) >= 24 || len(token) >= 8 && strings.ContainsAny(token, "0123456789")
}

// masker hides credentials, and leaves code and JSON in a state to be replayed.
type masker struct{ session, tokens *secret.Mask }

// newMasker learns the credentials in the headers, since a page or a reply often repeats them.
func newMasker(exchanges []Exchange, session *secret.Mask, typed []string) masker {
	m := masker{session, new(secret.Mask)}
	for _, password := range typed {
		if !secret.IsCommon(password) && !secret.IsPlain(password) {
			m.tokens.Add(password)
		}
	}
	for _, e := range exchanges {
		for _, raw := range [][]byte{e.Sent, e.Received} {
			for name, values := range netlog.HeaderOf(raw) {
				if token := values[0][strings.LastIndexByte(values[0], ' ')+1:]; secret.IsCredential(name) && looksRandom(token) {
					m.tokens.Add(token)
				}
			}
		}
	}
	return m
}

func (m masker) known(text string) string { return m.tokens.Text(m.session.Text(text)) }

func (m masker) line(text string) string { return secret.Scrub(m.known(text)) }

// code is for HTML, scripts and styles, where password=x is an assignment.
func (m masker) code(text string) string { return secret.ScrubMembers(m.known(text)) }

func (m masker) data(text string) string {
	var value any
	if shown := m.line(text); shown == text || exactjson.Unmarshal([]byte(text), &value) != nil {
		return shown
	}
	shown, _ := exactjson.MarshalLine(m.value("", value)) // It came from JSON.
	return strings.TrimSpace(string(shown))
}

func (m masker) value(name string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = m.value(key, member)
		}
	case []any:
		for i, item := range value {
			value[i] = m.value(name, item)
		}
	case nil, bool:
	default:
		if secret.IsCredential(name) {
			return secret.Hidden
		} else if text, ok := value.(string); ok {
			return m.line(text)
		}
	}
	return value
}
