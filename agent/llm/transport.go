package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"spyglass/internal/exactjson"
)

const (
	maxReplyBytes = 64 << 20
	maxErrorBytes = 8 << 10
)

// exchange is go-openai's HTTP client for one request. The library drops zero
// values, has no room for other fields, and loses most servers' error bodies.
type exchange struct {
	model *Model
	// body takes the place of the library's own.
	body object
	// tail is the end of the reply, where an error that came mid-stream is.
	tail []byte
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	request.URL.RawQuery = e.model.base.RawQuery
	if request.Body != nil {
		body, err := exactjson.MarshalLine(e.body)
		if err != nil {
			return nil, err
		}
		request.ContentLength = int64(len(body))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, _ = request.GetBody()
	}
	response, err := http.DefaultClient.Do(request) //nolint:gosec // The operator sets the address.
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		return nil, &refusal{status: response.StatusCode, body: string(body), retryAfter: retryAfter(response.Header)}
	}

	body := io.LimitReader(response.Body, maxReplyBytes)
	if request.Body != nil && strings.Contains(response.Header.Get("Content-Type"), "application/json") {
		if body, err = asEvent(body); err != nil {
			response.Body.Close()
			return nil, err
		}
	}
	// go-openai drops a last line that has no line break.
	body = io.MultiReader(io.TeeReader(body, e), strings.NewReader("\n"))
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	return response, nil
}

func (e *exchange) Write(received []byte) (int, error) {
	e.tail = append(e.tail, received...)
	e.tail = e.tail[max(0, len(e.tail)-maxErrorBytes):]
	return len(received), nil
}

// asEvent turns a reply that was not streamed into a stream of one event, so that one reader serves both.
func asEvent(body io.Reader) (io.Reader, error) {
	whole, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	event := bytes.NewBufferString("data: ")
	if json.Compact(event, whole) != nil {
		return bytes.NewReader(whole), nil
	}
	return event, nil
}
