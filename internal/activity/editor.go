package activity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/secret"
)

// limits are in bytes. Nothing past them is parsed or searched, so a message of
// megabytes costs no more than a short one.
type limits struct{ text, document int }

var (
	lineLimits       = limits{text: 2_000, document: 8_000}
	operationLimits  = limits{text: 20_000, document: 64_000}
	transcriptLimits = limits{text: 200_000, document: 1_000_000}
)

const (
	// overlap is how far past a cut secrets are looked for, so that none is left in half.
	overlap  = 1_000
	maxDepth = 24
)

// editor copies JSON, cutting and hiding as it goes.
type editor struct {
	secrets *secret.Mask // nil hides nothing
	limits  limits
	out     []byte
	// unread is how much of the current document was left unparsed.
	unread int
}

func (e *editor) field(name string, value any, r rule) {
	r = max(r, showAll.forMember(name, gjson.Result{}))
	switch value := value.(type) {
	case json.RawMessage:
		e.document(value, r)
	case []byte:
		e.quote(describeBytes(value))
	case error:
		e.text(value.Error(), r, 0)
	case string:
		e.text(value, r, 0)
	default:
		encoded, err := json.Marshal(value)
		if err != nil {
			e.quote(err.Error())
			return
		}
		e.document(encoded, r)
	}
}

func (e *editor) document(raw []byte, r rule) {
	head := raw[:min(len(raw), e.limits.document)]
	if holdsImage(head) {
		head = raw
	}
	e.unread = len(raw) - len(head)
	switch {
	case len(raw) == 0:
		e.out = append(e.out, "null"...)
	case e.unread == 0 && !gjson.ValidBytes(raw):
		e.text(string(raw), r, 0)
	default:
		e.value(gjson.ParseBytes(head), r, 0, e.unread > 0)
	}
}

// value copies one value. open is set when it continues into the part that was left unread.
func (e *editor) value(v gjson.Result, r rule, depth int, open bool) {
	switch {
	case v.Type == gjson.String && open:
		e.text(unfinished(v.Raw), r, e.unread)
	case v.Type == gjson.String:
		e.text(v.Str, r, 0)
	case open && v.Type != gjson.JSON:
		e.quote(cutNote(e.unread))
	case depth == maxDepth:
		e.quote(cutNote(len(v.Raw)))
	case v.Type == gjson.JSON:
		e.members(v, r, depth, open)
	case v.Type == gjson.Number && e.hides(r):
		e.quote(secret.Hidden)
	case gjson.Valid(v.Raw):
		e.out = append(e.out, v.Raw...)
	default:
		e.quote(v.Raw)
	}
}

func (e *editor) members(v gjson.Result, r rule, depth int, open bool) {
	object := v.IsObject()
	brackets := "[]"
	if object {
		brackets = "{}"
	}
	e.out = append(e.out, brackets[0])
	noted, namesCredential := false, false
	v.ForEach(func(key, member gjson.Result) bool {
		memberRule := r
		if object {
			memberRule = r.forMember(key.Str, member)
			// Headers and parameters also come as {"name": "Cookie", "value": "…"}.
			switch key.Str {
			case "name":
				namesCredential = secret.IsCredential(member.Str)
			case "value":
				if namesCredential {
					memberRule = hideAll
				}
			case "default", "example":
				if namesCredential || v.Get("secret").Type == gjson.True {
					memberRule = hideAll
				}
			}
			e.name(key.Str)
		} else {
			e.separate()
		}
		noted = open && member.Index+len(member.Raw) >= v.Index+len(v.Raw)
		e.value(member, memberRule, depth+1, noted)
		return true
	})
	if open && !noted {
		if object {
			e.name("…")
		} else {
			e.separate()
		}
		e.quote(cutNote(e.unread))
	}
	e.out = append(e.out, brackets[1])
}

// text copies a string, of which missing bytes were left unread.
func (e *editor) text(text string, r rule, missing int) {
	switch {
	case e.hides(r) && text != "":
		e.quote(secret.Hidden)
	case e.secrets != nil && r == hideTyping && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")):
		// Models send their arguments, and lists within them, as JSON in a string.
		e.quote(e.nested(text, r))
	default:
		e.quote(e.edited(text, missing))
	}
}

func (e *editor) nested(text string, r rule) string {
	if len(text) > e.limits.document || !gjson.Valid(text) {
		return secret.Hidden
	}
	inner := editor{secrets: e.secrets, limits: e.limits}
	inner.value(gjson.Parse(text), r, 0, false)
	return string(inner.out)
}

func (e *editor) edited(text string, missing int) string {
	if description, ok := describeImage(text); ok && missing == 0 {
		return description
	}
	if missing == 0 && len(text) <= e.limits.text+overlap {
		return e.masked(text)
	}
	read := min(len(text), e.limits.text+overlap)
	head := e.masked(text[:read])
	head = strings.ToValidUTF8(head[:max(0, len(head)-overlap)], "")
	return head + cutNote(len(text)+missing-max(0, read-overlap))
}

func (e *editor) masked(text string) string {
	if e.secrets == nil {
		return text
	}
	return secret.ScrubWidely(e.secrets.Text(text))
}

func (e *editor) hides(r rule) bool { return e.secrets != nil && r >= showTarget }

func (e *editor) name(name string) {
	e.separate()
	e.quote(name)
	e.out = append(e.out, ':')
}

func (e *editor) separate() {
	if !bytes.ContainsAny(e.out[len(e.out)-1:], "{[") {
		e.out = append(e.out, ',')
	}
}

func (e *editor) quote(text string) { e.out = gjson.AppendJSONString(e.out, text) }

// unfinished decodes a JSON string that may lack its end.
func unfinished(raw string) string { return gjson.Parse(raw + `"`).Str }

func cutNote(size int) string { return fmt.Sprintf("… (%d more bytes)", size) }

// plain returns a value of any string type as a string.
func plain(value any) string {
	if v := reflect.ValueOf(value); v.Kind() == reflect.String {
		return v.String()
	}
	return ""
}
