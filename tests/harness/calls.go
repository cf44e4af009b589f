package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"spyglass/openapi"
)

// Args are an operation's arguments.
type Args = map[string]any

// Reply is an operation's result.
type Reply struct {
	*openapi.Result
	t T
}

// Decode reads the reply's JSON.
func (r Reply) Decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal(r.JSON, into); err != nil {
		r.t.Fatalf("%v in %s", err, r.JSON)
	}
}

// Field returns one field of the reply's JSON.
func (r Reply) Field(name string) any {
	r.t.Helper()
	var fields map[string]any
	r.Decode(&fields)
	return fields[name]
}

// Has fails the test unless the reply's text holds each of these.
func (r Reply) Has(wanted ...string) Reply {
	r.t.Helper()
	Contains(r.t, r.Text, wanted...)
	return r
}

// Lacks fails the test if the reply's text or JSON holds any of these.
func (r Reply) Lacks(unwanted ...string) Reply {
	r.t.Helper()
	Lacks(r.t, r.Text+"\n"+string(r.JSON), unwanted...)
	return r
}

// Contains fails the test unless text holds each of these.
func Contains(t T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%.6000s", want, text)
		}
	}
}

// Lacks fails the test if text holds any of these.
func Lacks(t T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in:\n%.6000s", part, text)
		}
	}
}

// Try calls an operation by name, over REST.
func (s *Server) Try(name string, args Args) (Reply, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), Timeout)
	defer cancel()
	result, err := s.Client.Call(ctx, name, args)
	return Reply{result, s.t}, err
}

// Call calls an operation that must succeed.
func (s *Server) Call(name string, args Args) Reply {
	s.t.Helper()
	reply, err := s.Try(name, args)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		s.t.Fatalf("%s %.300v: %s: %s", name, args, problem.Code, problem.Detail)
	}
	return reply
}

// Fails calls an operation that must fail with this code, and with each of wanted in its detail.
func (s *Server) Fails(name string, args Args, code string, wanted ...string) *openapi.Problem {
	s.t.Helper()
	reply, err := s.Try(name, args)
	problem, failed := errors.AsType[*openapi.Problem](err)
	if !failed {
		s.t.Fatalf("%s %.300v: want %s, but it succeeded:\n%.2000s", name, args, code, reply.Text)
	}
	if problem.Code != code {
		s.t.Fatalf("%s %.300v: want %s, got %s: %s", name, args, code, problem.Code, problem.Detail)
	}
	Contains(s.t, problem.Detail, wanted...)
	return problem
}

// Response is a whole HTTP reply.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// HTTP sends one request as curl would, following no redirect. Headers are "Name: value",
// and an empty value removes one, such as the server's token.
func (s *Server) HTTP(method, path, body string, headers ...string) Response {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), Timeout)
	defer cancel()
	reply := s.Open(ctx, method, path, body, headers...)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if err != nil {
		s.t.Fatalf("%s %s: %v", method, path, err)
	}
	return Response{Status: reply.StatusCode, Header: reply.Header, Body: string(data)}
}

// Open is [Server.HTTP] for a stream. The caller closes the body.
func (s *Server) Open(ctx context.Context, method, path, body string, headers ...string) *http.Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatalf("%v", err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		request.Header.Set(name, strings.TrimSpace(value))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	reply, err := bearer(s.Token).RoundTrip(request)
	if err != nil {
		s.t.Fatalf("%s %s: %v", method, path, err)
	}
	return reply
}

// bearer is a transport that adds its token to requests that say nothing of one.
type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, given := request.Header["Authorization"]; !given && token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+string(token))
	}
	return http.DefaultTransport.RoundTrip(request)
}
