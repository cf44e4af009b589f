package agent

import (
	"context"
	"fmt"
	"slices"

	"spyglass/internal/egress"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

// fenceFor returns where a run may go: its login's domains, and those that its caller named. With neither it is nil.
func fenceFor(ctx context.Context, api Operations, request Request) (*egress.Fence, error) {
	if request.Login == "" && len(request.Domains) == 0 {
		return nil, nil
	}
	own, err := openapi.Login{API: api, Name: request.Login}.Domains(ctx)
	if err != nil {
		return nil, err
	}
	fence, err := egress.NewFence(slices.Concat(own, request.Domains))
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%w.", err)
	}
	return fence, nil
}

// signIn starts the run's session, and returns the context that holds all its calls, and its trials, to its domains.
func (l *loop) signIn(ctx context.Context) (context.Context, error) {
	fence, err := fenceFor(ctx, l.api, l.request)
	if err != nil {
		return ctx, err
	}
	ctx = egress.WithFence(ctx, fence)
	l.calls.browsed = l.request.Login != ""
	return ctx, l.login().Start(ctx)
}

func (l *loop) login() openapi.Login {
	return openapi.Login{API: l.api, Name: l.request.Login, Session: l.run.Session}
}

// loginBrief tells the model what it would otherwise spend steps finding out.
func (l *loop) loginBrief(ctx context.Context) (brief string) {
	if l.request.Login != "" {
		brief = "The browser is signed in already, and so is a script in it. Don't sign out. fetch_url is not signed in: open pages with browser_navigate."
	}
	if fence := egress.FenceFrom(ctx); fence != nil {
		brief = paragraphs(brief, fmt.Sprintf("You can reach only %s. Search engines and browser_evaluate are blocked.", fence))
	}
	return brief
}

// endLogin writes back a successful run's cookies. A run that met a sign-in page has not succeeded, whatever the model says.
func (l *loop) endLogin(ctx context.Context, failure error) {
	end := l.login().End(ctx, failure == nil && l.run.Success)
	if end.Expired != "" {
		l.run.Success = false
		l.warn(end.Expired)
	}
	if end.Warning != "" {
		l.warn(end.Warning)
	}
}
