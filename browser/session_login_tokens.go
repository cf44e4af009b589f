package browser

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/secret"
)

// maxTokens bounds what one state adds to the masks, which forget their oldest values.
const maxTokens = 64

var (
	tokenName = regexp.MustCompile(`(?i)sess|auth($|[^o])|token|jwt|sid$|remember|logged`)
	// tokenValue leaves out words, addresses and e-mail addresses, which a page shows and a caller asks for.
	tokenValue = regexp.MustCompile(`^[\w.~+/=%|:!*$-]{16,}$`)
)

// hideTokens keeps the parts of a login that sign in out of the log and the session's replies.
// Its other values, such as a language or a project's id, are also text on the page, and hiding them would garble it.
func (s *session) hideTokens(state State) {
	room := maxTokens
	var hide func(name string, value gjson.Result, private bool)
	hide = func(name string, value gjson.Result, private bool) {
		switch text := value.Str; {
		case room == 0:
		case value.IsObject() || value.IsArray():
			value.ForEach(func(key, member gjson.Result) bool {
				hide(key.Str, member, false)
				return room > 0
			})
		case (strings.HasPrefix(text, "{") || strings.HasPrefix(text, `"`)) && gjson.Valid(text):
			hide(name, gjson.Parse(text), private)
		case (private || secret.IsCredential(name) || tokenName.MatchString(name)) && tokenValue.MatchString(text) && !strings.Contains(text, "://") && text[0] != '/' && len(text) <= maxCookie:
			room--
			s.secrets.Add(text)
			s.browser.options.Stream.Secrets.Add(text)
		}
	}
	for _, c := range state.Cookies {
		hide(c.Name, gjson.Result{Type: gjson.String, Str: c.Value}, c.HTTPOnly)
	}
	for _, o := range state.Origins {
		for _, item := range o.LocalStorage {
			hide(item.Name, gjson.Result{Type: gjson.String, Str: item.Value}, false)
		}
	}
	state.Records(func(record *json.RawMessage) {
		fields := gjson.GetManyBytes(*record, "key", "value")
		hide(fields[0].Str, fields[1], false)
	})
}
