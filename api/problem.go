package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/openapi"
	"spyglass/script"
)

// A code that isn't listed is about the state of a page or a session, and gets 409.
var statuses = map[fault.Code]int{
	fault.InvalidArgument:  http.StatusUnprocessableEntity,
	fault.Unreadable:       http.StatusUnprocessableEntity,
	fault.EvaluationFailed: http.StatusUnprocessableEntity,
	fault.ScriptFailed:     http.StatusUnprocessableEntity,
	fault.Unauthorized:     http.StatusUnauthorized,
	fault.Forbidden:        http.StatusForbidden,
	fault.Blocked:          http.StatusForbidden,
	fault.NotFound:         http.StatusNotFound,
	fault.TooLarge:         http.StatusRequestEntityTooLarge,
	fault.Busy:             http.StatusTooManyRequests,
	fault.Cancelled:        openapi.StatusCancelled,
	fault.Internal:         http.StatusInternalServerError,
	fault.Challenge:        http.StatusBadGateway,
	fault.FetchFailed:      http.StatusBadGateway,
	fault.NavigationFailed: http.StatusBadGateway,
	fault.BrowserCrashed:   http.StatusBadGateway,
	fault.Unavailable:      http.StatusServiceUnavailable,
	fault.BrowserDisabled:  http.StatusServiceUnavailable,
	fault.BrowserMissing:   http.StatusServiceUnavailable,
	fault.Timeout:          http.StatusGatewayTimeout,
}

const problemType = "application/problem+json"

// problem is [openapi.Problem] with the methods that huma asks of an error.
type problem openapi.Problem

func (p *problem) Error() string { return p.Detail }

func (p *problem) GetStatus() int { return p.Status }

func (p *problem) ContentType(string) string { return problemType }

func newProblem(status int, code fault.Code, detail string) *problem {
	return &problem{Title: http.StatusText(status), Status: status, Code: string(code), Detail: detail}
}

// problemFor shows only the errors that were written for callers.
func problemFor(err error) *problem {
	code, detail := fault.Internal, "something went wrong inside Spyglass. Its log has the cause; try again, and report it if it repeats."
	if known, ok := errors.AsType[*fault.Error](err); ok {
		code, detail = known.Code, err.Error()
	} else if nested, ok := errors.AsType[*openapi.Problem](err); ok {
		code, detail = fault.Code(nested.Code), err.Error()
	} else if errors.Is(err, context.DeadlineExceeded) {
		code, detail = fault.Timeout, "the operation ran out of time. Try again."
	} else if errors.Is(err, context.Canceled) {
		code, detail = fault.Cancelled, "the call was cancelled, by its caller or because the server is stopping."
	}
	p := newProblem(cmp.Or(statuses[code], http.StatusConflict), code, detail)
	if failed, ok := errors.AsType[*script.RunError](err); ok {
		p.Script = &failed.ScriptFailure
	}
	return p
}

// textFor words an error for the caller, which may be a script.
func textFor(ctx context.Context, err error) string {
	if openapi.CallerFrom(ctx).Kind == openapi.ByScript {
		return fault.ForScript(err)
	}
	return err.Error()
}

func (p *problem) write(w http.ResponseWriter) {
	switch p.Status {
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	body, _ := exactjson.MarshalLine(p)
	writeBody(w, p.Status, problemType, body)
}

func writeError(w http.ResponseWriter, err error) { problemFor(err).write(w) }

func (s *Server) wrongMethod(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if s.router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			allowed = append(allowed, method)
		}
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	newProblem(http.StatusMethodNotAllowed, fault.InvalidArgument, "this route takes "+strings.Join(allowed, " or ")+".").write(w)
}
