package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/script/binding"
)

// maxTextChars is the most that max_chars may be.
const maxTextChars = 2_000_000

type navigateBody struct {
	URL string `json:"url"`
	Limits
}

type snapshotInput struct {
	InSession
	TargetQuery
	Tab  string `query:"tab"`
	Path string `query:"path"`
	PartQuery
}

type screenshotInput struct {
	InSession
	TargetQuery
	FullPage bool   `query:"full_page"`
	Format   string `query:"format" enum:"png,jpeg"`
	ShowRefs bool   `query:"show_refs"`
	Path     string `query:"path"`
}

type snapshotReply struct {
	browser.Outcome
	Saved
	reply
}

type screenshotReply struct {
	Saved
	either
	reply
}

func (in snapshotInput) limit(call *browser.Call) {
	if in.PartQuery.limit(call); in.Path != "" {
		call.MaxChars = cmp.Or(in.MaxChars, maxTextChars)
	}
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
	}, takeSnapshot)

	inSession(s, operation{
		id: "browser_screenshot", method: http.MethodGet, path: "/screenshot", group: "core", readOnly: true, delegable: true,
		description: "Picture the page or an element, when its looks matter. A snapshot is cheaper.",
		produces:    []string{"image/png", "image/jpeg"},
	}, takeScreenshot)
}

func takeSnapshot(ctx context.Context, session browser.Handle, in snapshotInput) (out snapshotReply, err error) {
	// A page writes the text, so it must not be taken for code.
	if in.Path != "" && !slices.Contains([]string{".txt", ".md", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(in.Path))) {
		return out, fault.New(fault.InvalidArgument, "path must end in .txt, .md, .yaml or .yml.")
	}
	if err := checkSaving(ctx, session, in.Path); err != nil {
		return out, err
	}
	out.Outcome, err = session.Snapshot(ctx, in.target(), in.Tab)
	if out.Text = out.String(); err != nil || in.Path == "" {
		return out, err
	}
	out.Saved, out.reply, err = save(session, in.Path, "the snapshot", []byte(session.Mask().Text(out.Text)+"\n"))
	out.Text = strings.Join(append([]string{out.Text}, out.Notices...), "\n! ")
	if out.Cursor != "" {
		out.Text += fmt.Sprintf("\n! That is not all of the page. Go on with cursor=%q and another path.", out.Cursor)
	}
	return out, err
}

func takeScreenshot(ctx context.Context, session browser.Handle, in screenshotInput) (out screenshotReply, err error) {
	named := map[string]string{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}[strings.ToLower(filepath.Ext(in.Path))]
	format := cmp.Or(in.Format, named, "png")
	if in.Path != "" && named != format {
		return out, fault.New(fault.InvalidArgument, "path must end in .png, .jpg or .jpeg, and agree with format.")
	}
	if err := checkSaving(ctx, session, in.Path); err != nil {
		return out, err
	}
	picture, err := session.Screenshot(ctx, browser.Shot{Target: in.target(), FullPage: in.FullPage, ShowRefs: in.ShowRefs, Format: format})
	note := ""
	if picture.Cut {
		note = "The page is too large for one picture, so this is its start. Scroll, and picture the window."
	} else if picture.Loading {
		note = "Some of the page was still loading, and may be missing. Wait, and picture it again."
	}
	if err != nil || in.Path == "" {
		out.raw = imageReply("image/"+format, picture.Data, note)
		return out, err
	}
	if out.Saved, out.reply, err = save(session, in.Path, "the picture", picture.Data); note != "" {
		out.Text += "\n! " + note
	}
	return out, err
}
