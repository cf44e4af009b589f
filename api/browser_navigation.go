package api

import (
	"cmp"
	"context"
	"net/http"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/script/binding"
)

type navigateBody struct {
	URL string `json:"url"`
	Limits
}

type snapshotInput struct {
	InSession
	TargetQuery
	Tab string `query:"tab"`
	PartQuery
}

type screenshotInput struct {
	InSession
	TargetQuery
	FullPage bool   `query:"full_page"`
	Format   string `query:"format" enum:"png,jpeg"`
	ShowRefs bool   `query:"show_refs"`
}

func (s *Server) registerNavigation() {
	action(s, operation{
		id: "browser_navigate", path: "/navigate", delegable: true, unoffered: []string{"timeout_ms"}, redact: activity.Plain, step: steplog.Navigation,
		description: "Open a URL. Replies with the page, each control with a ref such as e12.",
		script:      binding.Method{Name: "goto", Params: "url"},
	}, func(ctx context.Context, session browser.Handle, in navigateBody) (browser.Outcome, error) {
		return session.Navigate(ctx, in.URL)
	})
	action(s, operation{
		id: "browser_back", path: "/back", delegable: true, redact: activity.Plain, step: steplog.Navigation,
		description: "Go back one page.",
		script:      binding.Method{Name: "back"},
	}, func(ctx context.Context, session browser.Handle, _ Limits) (browser.Outcome, error) {
		return session.Back(ctx)
	})
	action(s, operation{
		id: "browser_forward", path: "/forward", delegable: true, redact: activity.Plain, step: steplog.Navigation,
		description: "Go forward one page.",
		script:      binding.Method{Name: "forward"},
	}, func(ctx context.Context, session browser.Handle, _ Limits) (browser.Outcome, error) {
		return session.Forward(ctx)
	})
	action(s, operation{
		id: "browser_reload", path: "/reload", delegable: true, redact: activity.Plain, step: steplog.Navigation,
		description: "Reload the page.",
		script:      binding.Method{Name: "reload"},
	}, func(ctx context.Context, session browser.Handle, _ Limits) (browser.Outcome, error) {
		return session.Reload(ctx)
	})

	inSession(s, operation{
		id: "browser_snapshot", method: http.MethodGet, path: "/snapshot", group: "core", readOnly: true, delegable: true,
		description: "Read the page, or one element, with refs. Actions already reply with what changed.",
	}, func(ctx context.Context, session browser.Handle, in snapshotInput) (outcomeReply, error) {
		return tell(session.Snapshot(ctx, in.target(), in.Tab))
	})

	inSession(s, operation{
		id: "browser_screenshot", method: http.MethodGet, path: "/screenshot", group: "core", readOnly: true, delegable: true,
		description: "Picture the page or an element, when its looks matter. A snapshot is cheaper.",
		produces:    []string{"image/png", "image/jpeg"},
	}, func(ctx context.Context, session browser.Handle, in screenshotInput) (rawReply, error) {
		format := cmp.Or(in.Format, "png")
		picture, err := session.Screenshot(ctx, browser.Shot{Target: in.target(), FullPage: in.FullPage, ShowRefs: in.ShowRefs, Format: format})
		note := ""
		if picture.Cut {
			note = "The page is too large for one picture, so this is its start. Scroll, and picture the window."
		} else if picture.Loading {
			note = "Some of the page was still loading, and may be missing. Wait, and picture it again."
		}
		return imageReply("image/"+format, picture.Data, note), err
	})
}
