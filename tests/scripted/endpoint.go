// Package scripted stands in for a language model: an OpenAI-compatible endpoint
// on loopback that plays the turns it was given. It streams as vLLM does, and
// refuses the requests that OpenAI, Kimi or llama.cpp would refuse.
package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// ModelID is the one chat model that an endpoint lists.
const ModelID = "scripted-70b"

// Options say what sort of server to be. The zero value has a large window and needs no key.
type Options struct {
	Key string
	// Window is the most tokens that a prompt and its max_tokens may add up to.
	Window int
	// Truncates cuts a prompt past the window silently, as Ollama does.
	Truncates bool
	// Reviews takes the answer to a review from the script. Otherwise the model repeats its claim, and that request is not kept.
	Reviews bool
}

// Endpoint is a running stand-in.
type Endpoint struct {
	// URL is the value for SPYGLASS_AGENT_LLM_URL.
	URL string

	options Options
	server  *httptest.Server

	mu       sync.Mutex
	plays    []*play
	requests []*Request
	refused  []string
}

type play struct {
	task  string
	turns []Turn
}

// Start listens on a free port until [Endpoint.Close].
func Start(options Options) *Endpoint {
	options.Window = cmp.Or(options.Window, 131072)
	e := &Endpoint{options: options}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"object": "list", "data": []object{{"id": "text-embedding-small"}, {"id": ModelID}}})
	})
	mux.HandleFunc("POST /v1/chat/completions", e.complete)
	e.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); options.Key != "" && given != "Bearer "+options.Key {
			e.refuse(w, http.StatusUnauthorized, "Incorrect API key provided: "+given)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	e.URL = e.server.URL + "/v1"
	return e
}

// Close stops the endpoint, and cuts the replies that it is holding.
func (e *Endpoint) Close() {
	e.server.CloseClientConnections()
	e.server.Close()
}

// Play queues turns for the conversations whose first user message contains task.
func (e *Endpoint) Play(task string, turns ...Turn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.plays = append(e.plays, &play{task, turns})
}

// Requests returns the accepted requests whose first user message contains task.
func (e *Endpoint) Requests(task string) []*Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.requests), func(r *Request) bool { return !strings.Contains(r.Task(), task) })
}

// Refused returns the reason for each request that was refused.
func (e *Endpoint) Refused() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.refused)
}

func (e *Endpoint) complete(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, err := parseRequest(body)
	if err != nil {
		e.refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	promptTokens := request.Tokens()
	if e.options.Truncates {
		promptTokens = min(promptTokens, e.options.Window)
	} else if promptTokens+request.MaxTokens > e.options.Window {
		e.refuse(w, http.StatusBadRequest, fmt.Sprintf(
			"This model's maximum context length is %d tokens. However, you requested %d tokens (%d in the messages, %d in the completion).",
			e.options.Window, promptTokens+request.MaxTokens, promptTokens, request.MaxTokens))
		return
	}
	turn, ok := e.next(request, promptTokens < request.Tokens())
	if !ok {
		e.refuse(w, http.StatusBadRequest, "The script has no turn left for: "+request.Task())
		return
	}
	if turn.Decide != nil {
		turn = turn.Decide(request)
	}
	turn.write(r.Context(), w, request, promptTokens)
}

func (e *Endpoint) next(request *Request, truncated bool) (Turn, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if claim, asked := request.claimUnderReview(); asked && !e.options.Reviews {
		return claim, true
	}
	e.requests = append(e.requests, request)
	if truncated {
		return Turn{Text: "What would you like me to do?"}, true
	}
	for _, p := range e.plays {
		if len(p.turns) > 0 && strings.Contains(request.Task(), p.task) {
			turn := p.turns[0]
			p.turns = p.turns[1:]
			return turn, true
		}
	}
	return Turn{}, false
}

func (e *Endpoint) refuse(w http.ResponseWriter, status int, reason string) {
	e.mu.Lock()
	e.refused = append(e.refused, reason)
	e.mu.Unlock()
	writeJSON(w, status, object{"error": object{"message": reason, "type": "invalid_request_error"}})
}

type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
