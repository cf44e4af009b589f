package openapi

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// loginTimeout bounds what is still done for a run whose caller has gone.
const loginTimeout = 15 * time.Second

// Login is the saved login of one run of a script or a sub-agent. With no Name, each method does nothing.
//
//	login := openapi.Login{API: api, Name: name, Session: caller.Session}
//	err := login.Check(ctx)  // before anything is queued or started
//	err = login.Start(ctx)   // opens the session, so close it even if this fails or the run makes no call
//	… the run …
//	end := login.End(ctx, succeeded)  // before the session is closed
//
// Its calls are the server's own, whoever the context's caller is: a run can make none of them.
type Login struct {
	API interface {
		Call(ctx context.Context, name string, arguments map[string]any) (*Result, error)
	}
	Name, Session string
}

// LoginEnd is how a run fared with its login.
type LoginEnd struct {
	// Expired is set if the run landed on a sign-in page, and did not sign in again. It says so, and how to renew
	// the login. Add it to a failed run's error, and fail a run that seemed to succeed: it read the wrong page.
	Expired string `json:"expired"`
	// Warning belongs among the run's warnings: it signed out, or its cookies could not be written back.
	Warning string `json:"warning"`
}

// Check refuses a login that is unknown or damaged, by name. Any error is a [*Problem].
func (l Login) Check(ctx context.Context) error {
	_, err := l.Domains(ctx)
	return err
}

// Domains is [Login.Check] that also returns the hosts that the login is for.
func (l Login) Domains(ctx context.Context) ([]string, error) {
	if l.Name == "" {
		return nil, nil
	}
	var info struct{ Domains []string }
	result, err := l.call(ctx, "login_check", map[string]any{"name": l.Name})
	if err == nil {
		err = json.Unmarshal(result.JSON, &info)
	}
	return info.Domains, err
}

// Start signs the session in. Any error is a [*Problem].
func (l Login) Start(ctx context.Context) error {
	if l.Name == "" {
		return nil
	}
	_, err := l.call(ctx, "browser_set_storage_state", map[string]any{"session": l.Session, "login": l.Name})
	return err
}

// End asks whether the login had expired and, if the run succeeded, writes back the cookies that it refreshed.
// It works after ctx has ended.
func (l Login) End(ctx context.Context, succeeded bool) (end LoginEnd) {
	if l.Name == "" {
		return end
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loginTimeout)
	defer cancel()
	result, err := l.call(ctx, "login_refresh", map[string]any{"session": l.Session, "check_only": !succeeded})
	if err == nil {
		err = json.Unmarshal(result.JSON, &end)
	}
	if err != nil && succeeded {
		end.Warning = fmt.Sprintf("The login %q was not refreshed: %v", l.Name, err)
	}
	return end
}

func (l Login) call(ctx context.Context, operation string, arguments map[string]any) (*Result, error) {
	// The call that opens a session says whether it is a script's.
	run := CallerFrom(ctx)
	return l.API.Call(WithCaller(ctx, Caller{Kind: ByREST, Name: run.Name, Replies: run.Replies}), operation, arguments)
}
