package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

// OverflowError says that a request did not fit in the model's context window.
type OverflowError struct {
	// Window is the size in tokens that the endpoint named, or 0.
	Window int
	said   string
}

func (e *OverflowError) Error() string {
	return "the model's context window is too small: " + e.said
}

var (
	errCut         = errors.New("its reply broke off before the end")
	errNoChatModel = errors.New("it lists no chat model")
)

// refusal is an error that the endpoint sent. Its status is 0 when it came mid-stream.
type refusal struct {
	status     int
	body       string
	retryAfter time.Duration
}

// Error digs the message out of the shapes that servers use.
func (r *refusal) Error() string {
	const maxChars = 400
	body := []byte(r.body)
	// Gemini wraps its error in a list.
	if list := []json.RawMessage{}; json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var flat struct{ Error, Message, Detail string }
	var nested struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &flat)
	_ = json.Unmarshal(body, &nested)
	message := cmp.Or(nested.Error.Message, flat.Error, flat.Message, flat.Detail, r.body, http.StatusText(r.status))
	return fmt.Sprintf("%.*s", maxChars, strings.TrimRight(strings.Join(strings.Fields(message), " "), "."))
}

// midStream finds the error in the end of a stream that never finished.
func midStream(tail string) error {
	for _, line := range slices.Backward(strings.Split(tail, "\n")) {
		field, data, _ := strings.Cut(line, ":")
		var event struct{ Error, Object any }
		if json.Unmarshal([]byte(data), &event) == nil && (field == "error" || event.Error != nil || event.Object == "error") {
			return &refusal{body: data}
		}
	}
	return errCut
}

// The wordings of OpenAI, vLLM, llama.cpp, LM Studio and Ollama, which drops the task from a full window and then misses it.
var (
	saysOverflow = regexp.MustCompile(`(?i)context[ _](length|size|window)|n_ctx|maximum model length|prompt is too long|no user query found in messages`)
	saysWindow   = regexp.MustCompile(`(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)?|n_ctx"?:?|maximum model length of) ?\(?(\d{3,8})`)
	saysNoTools  = regexp.MustCompile(`(?i)(not support|unsupported|not enabled).{0,40}(tool|function)|tools?.{0,40}(not supported|unsupported)|tool-call-parser|--jinja`)
	saysGarbled  = regexp.MustCompile(`(?i)failed to parse input at pos|error parsing tool call`)
	saysBadKey   = regexp.MustCompile(`(?i)api.key not valid|valid api.key|incorrect api.key`)
)

func (r *refusal) overflowed() bool {
	return r.status != http.StatusTooManyRequests && !r.garbled() && saysOverflow.MatchString(r.body)
}

// garbled reports that the server could not parse the call that its model wrote.
func (r *refusal) garbled() bool { return saysGarbled.MatchString(r.body) }

// badKey goes by the words too, as Gemini answers a wrong key with 400.
func (r *refusal) badKey() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || r.status == http.StatusBadRequest && saysBadKey.MatchString(r.body)
}

// explain turns the failure of a request into its cause and its remedy.
func (m *Model) explain(err error) error {
	r, refused := errors.AsType[*refusal](err)
	if errors.Is(err, errNoChatModel) {
		return fault.New(fault.Unavailable, "The endpoint %s lists no chat model. Load one there, or name one in SPYGLASS_AGENT_LLM_MODEL.", m.Endpoint())
	}
	if !refused {
		// A url.Error repeats the address with its query, which can hold a key.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			return fault.New(fault.Unavailable, "The model's endpoint %s does not answer: %v. Start it, or correct its address in %s.", m.Endpoint(), failed.Err, m.Source)
		}
		return fault.New(fault.Unavailable, "The model's endpoint %s failed: %v. Check that it is an OpenAI-compatible chat endpoint, and look in its log.", m.Endpoint(), err)
	}
	if m.key != "" {
		r = &refusal{status: r.status, body: strings.ReplaceAll(r.body, m.key, secret.Hidden), retryAfter: r.retryAfter}
	}
	switch {
	case r.garbled():
		// The server's words quote the call, which may hold a password.
		return fault.New(fault.Unavailable, "The server at %s could not parse its model's tool call. Update the server, or choose another model or chat template.", m.Endpoint())
	case r.busy():
		return fault.New(fault.Unavailable, "The model's endpoint %s is busy (HTTP %d: %v).", m.Endpoint(), r.status, r)
	case r.status == http.StatusTooManyRequests:
		return fault.New(fault.Unavailable, "The model's endpoint %s answered HTTP 429: %v. Check the account's credit and limits.", m.Endpoint(), r)
	case r.badKey():
		return fault.New(fault.Unavailable, "The model's endpoint %s refused the API key (HTTP %d: %v). Set SPYGLASS_AGENT_LLM_API_KEY, or apiKey in the models file.", m.Endpoint(), r.status, r)
	case r.overflowed():
		overflow := &OverflowError{said: r.Error()}
		if window := saysWindow.FindStringSubmatch(r.body); window != nil {
			overflow.Window, _ = strconv.Atoi(window[1])
		}
		return overflow
	case wantsNoEffort.MatchString(r.body):
		return fault.New(fault.Unavailable, "The model at %s takes no tools with the reasoning effort that is set: %v. Set SPYGLASS_AGENT_LLM_REASONING_EFFORT=none.", m.Endpoint(), r)
	case saysNoTools.MatchString(r.body):
		return fault.New(fault.Unavailable, "The model at %s can't call tools: %v. Choose a model that can, or turn on tool calling in its server.", m.Endpoint(), r)
	case r.status == http.StatusNotFound:
		return fault.New(fault.Unavailable, "The model's endpoint %s answered HTTP 404: %v. Check the address, which usually ends in /v1, and the model's name in %s.", m.Endpoint(), r, m.Source)
	case r.status == 0:
		return fault.New(fault.Unavailable, "The model's endpoint %s failed in the middle of a reply: %v. Look in its log.", m.Endpoint(), r)
	}
	return fault.New(fault.Unavailable, "The model's endpoint %s answered HTTP %d: %v. Look in its log, and check the settings in %s.", m.Endpoint(), r.status, r, m.Source)
}
