package openapi

import (
	"errors"
	"fmt"
	"net/http"
)

// StatusCancelled is the status of a call whose caller hung up.
const StatusCancelled = 499

// Problem is a failed call, as RFC 9457 describes one.
type Problem struct {
	Title  string `json:"title,omitempty" doc:"The HTTP status in words."`
	Status int    `json:"status"`
	Code   string `json:"code" doc:"A stable name for the kind of failure, such as stale_ref."`
	Detail string `json:"detail" doc:"The cause, and what to do next. It may quote untrusted text from the web."`
	// Script is set when a script's run started, and failed.
	Script *ScriptFailure `json:"script,omitempty" doc:"Where a script's run failed, and what it left."`

	cause error
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the network's or the context's error, or [ErrOff], if one was the cause.
func (p *Problem) Unwrap() error { return p.cause }

func invalidArgument(format string, args ...any) error {
	return &Problem{Status: http.StatusUnprocessableEntity, Code: "invalid_argument", Detail: fmt.Sprintf(format, args...)}
}

// ErrOff is the cause when the server's settings leave an operation out.
var ErrOff = errors.New("the operation is off")
