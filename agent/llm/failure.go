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

var errCut = errors.New("its reply broke off before the end")

// refusal is an error that the endpoint sent. Its status is 0 when it came mid-stream.
type refusal struct {
	status     int
	body       string
	retryAfter string
}

// Error digs the message out of the shapes that servers use.
func (r *refusal) Error() string {
	const maxChars = 400
	var flat struct{ Error, Message, Detail string }
	var nested struct{ Error struct{ Message string } }
	_ = json.Unmarshal([]byte(r.body), &flat)
	_ = json.Unmarshal([]byte(r.body), &nested)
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

// The wordings of OpenAI, vLLM, llama.cpp, LM Studio and Ollama.
var (
	saysOverflow = regexp.MustCompile(`(?i)context[ _](length|size|window)|n_ctx|maximum model length|prompt is too long`)
	saysWindow   = regexp.MustCompile(`(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)?|n_ctx"?:?|maximum model length of) ?\(?(\d{3,8})`)
	saysNoTools  = regexp.MustCompile(`(?i)(not support|unsupported|not enabled).{0,40}(tool|function)|tools?.{0,40}(not supported|unsupported)|tool-call-parser|--jinja`)
)

func (r *refusal) overflowed() bool {
	return r.status != http.StatusTooManyRequests && saysOverflow.MatchString(r.body)
}

// pause says how long to wait before trying again, if another try could go better.
func pause(err error, backoff time.Duration) (wait time.Duration, retry bool) {
	const maxRetryDelay = time.Minute
	r, refused := errors.AsType[*refusal](err)
	if !refused {
		return backoff, true
	}
	if seconds, err := strconv.Atoi(r.retryAfter); err == nil {
		backoff = max(backoff, min(time.Duration(seconds)*time.Second, maxRetryDelay))
	}
	passing := r.status == 0 || r.status == http.StatusTooManyRequests || r.status >= http.StatusInternalServerError
	return backoff, passing && !r.overflowed() && !saysNoTools.MatchString(r.body)
}

// explain turns the failure of a request into its cause and its remedy.
func (m *Model) explain(err error) error {
	r, refused := errors.AsType[*refusal](err)
	if !refused {
		// A url.Error repeats the address with its query, which can hold a key.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			return fault.New(fault.Unavailable, "The model's endpoint %s does not answer: %v. Start it, or correct its address in %s.", m.Endpoint(), failed.Err, m.Source)
		}
		return fault.New(fault.Unavailable, "The model's endpoint %s failed: %v. Check that it is an OpenAI-compatible chat endpoint, and look in its log.", m.Endpoint(), err)
	}
	if m.key != "" {
		r = &refusal{status: r.status, body: strings.ReplaceAll(r.body, m.key, secret.Hidden)}
	}
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return fault.New(fault.Unavailable, "The model's endpoint %s refused the API key (HTTP %d: %v). Set SPYGLASS_AGENT_LLM_API_KEY, or apiKey in the models file.", m.Endpoint(), r.status, r)
	case r.overflowed():
		overflow := &OverflowError{said: r.Error()}
		if window := saysWindow.FindStringSubmatch(r.body); window != nil {
			overflow.Window, _ = strconv.Atoi(window[1])
		}
		return overflow
	case saysNoTools.MatchString(r.body):
		return fault.New(fault.Unavailable, "The model at %s can't call tools: %v. Choose a model that can, or turn on tool calling in its server.", m.Endpoint(), r)
	case r.status == http.StatusNotFound:
		return fault.New(fault.Unavailable, "The model's endpoint %s answered HTTP 404: %v. Check the address, which usually ends in /v1, and the model's name in %s.", m.Endpoint(), r, m.Source)
	case r.status == 0:
		return fault.New(fault.Unavailable, "The model's endpoint %s failed in the middle of a reply: %v. Look in its log.", m.Endpoint(), r)
	}
	return fault.New(fault.Unavailable, "The model's endpoint %s answered HTTP %d: %v. Look in its log, and check the settings in %s.", m.Endpoint(), r.status, r, m.Source)
}
