package activity

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"spyglass/internal/secret"
)

// A rule says which members of a JSON value are hidden, at any depth. Those
// with a credential's name always are. Each rule hides more than the one before.
type rule int

const (
	showAll rule = iota
	// hideStanding is for the members of a standing job that may hold a credential under any name.
	hideStanding
	// hideShortTyping is for text that reached its field. The browser has put a
	// password among the secrets by then, unless it is too short to look for.
	hideShortTyping
	// hideTyping is for text that may turn out to be a password, and for the
	// values of cookies and storage.
	hideTyping
	// showTarget hides all but the element, for text that may be under any name, as in typing that failed.
	showTarget
	// hideAll is for a credential itself.
	hideAll
)

var (
	typedMembers = []string{"value", "text", "content", "promptText", "key", "code", "unmodifiedText", "keyIdentifier", "windowsVirtualKeyCode", "nativeVirtualKeyCode"}
	// CDP repeats headers and bodies in these, in forms that can't be searched.
	// A database's records are as unsearchable.
	opaqueMembers = []string{"indexedDB", "postData", "postDataEntries", "headersText", "requestHeadersText", "cookieLine", "payloadData", "userInput"}
	// These hold the calls of a batch, a model or an MCP client, the arguments of
	// a page function, or a site's stored state.
	typingMembers   = []string{"arguments", "cookies", "localStorage", "sessionStorage"}
	standingMembers = []string{"params", "webhook", "headers", "body"}

	namedKeys = []string{"Enter", "Tab", "Escape", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"}
)

func (s *Stream) fieldRule(event Event, field string) rule {
	operation, _ := event.Fields["operation"].(string)
	redaction := s.redactionOf(operation)
	method, _ := event.Fields["method"].(string)
	switch field {
	case "request":
		code, failed := event.Fields["code"]
		return requestRule(redaction, event.Kind == OperationEnded && (!failed || plain(code) == ""))
	case "reply", "result", "params":
		request, _ := event.Fields["request"].(json.RawMessage)
		if redaction == Undeclared || redaction == Steps && s.hidesStepReply(request) {
			return hideAll
		}
		if redaction == Standing {
			return hideStanding
		}
		if redaction == State || strings.HasPrefix(method, "Input.") ||
			strings.Contains(method, "Cookie") || strings.HasPrefix(method, "DOMStorage.") || method == "Page.handleJavaScriptDialog" {
			return hideTyping
		}
	}
	return showAll
}

func requestRule(redaction Redaction, succeeded bool) rule {
	switch {
	case redaction == Undeclared, (redaction == Typing || redaction == Standing) && !succeeded:
		return showTarget
	case redaction == Standing:
		return hideStanding
	case !succeeded, redaction == BlindTyping, redaction == State:
		return hideTyping
	case redaction == Typing:
		return hideShortTyping
	default:
		return showAll
	}
}

// forMember returns the rule for one member of an object that r governs.
func (r rule) forMember(name string, value gjson.Result) rule {
	switch {
	case r == hideAll, slices.Contains(opaqueMembers, name), r == hideStanding && slices.Contains(standingMembers, name):
		return hideAll
	case r == hideTyping && name == "params":
		return hideAll // Only the script says which of them are secret, and the call may not have reached it.
	case r == showTarget && (name == "ref" || name == "selector"):
		return showAll
	case r == showTarget && name == "fields" && value.IsArray():
		return r
	case r == showTarget && (name != "key" || !isCommandKey(value.Str)):
		return hideAll
	case secret.IsCredential(name):
		if value.IsObject() {
			return hideTyping
		}
		return hideAll
	case slices.Contains(typingMembers, name):
		return hideTyping
	case r <= hideStanding, !slices.Contains(typedMembers, name):
		return r
	case name == "key":
		if isCommandKey(value.Str) {
			return showAll
		}
		return hideAll
	case r == hideShortTyping && len(value.String()) >= secret.MinLength:
		return r
	default:
		return hideAll
	}
}

// isCommandKey reports whether pressing the key types no character.
func isCommandKey(key string) bool {
	return slices.Contains(namedKeys, strings.TrimPrefix(key, "Shift+")) || strings.HasPrefix(key, "Control+") || strings.HasPrefix(key, "Meta+")
}
