package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"spyglass/internal/fault"
	"spyglass/internal/words"
	"spyglass/openapi"
)

// lateDownloadTimeout is how long the downloads of a run that has failed get to finish.
const lateDownloadTimeout = 3 * time.Second

// RunError is the error of a run that started and failed. Its text is the whole report, and [fault.CodeOf] gives its code.
type RunError struct {
	openapi.ScriptFailure
	report error
}

func (e *RunError) Error() string { return e.report.Error() }

func (e *RunError) Unwrap() error { return e.report }

// sessionEnd is what a script left in its session.
type sessionEnd struct {
	Files      []File   `json:"files"`
	Unfinished []string `json:"unfinished"`
	Dialog     *struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"dialog"`
}

// collectFiles lets the downloads in progress finish, which closing the session would cancel.
func (r *run) collectFiles(ctx context.Context, timeout time.Duration) (end sessionEnd, err error) {
	if r.calls == 0 {
		return end, nil
	}
	result, err := r.api.Call(ctx, "browser_await_downloads", map[string]any{"timeout_ms": max(1, timeout.Milliseconds())})
	if err != nil {
		return end, err
	}
	r.warnings.add(r.latest, result.JSON)
	err = json.Unmarshal(result.JSON, &end)
	r.files = end.Files
	return end, err
}

// checkFinished fails a script that returned with its job half done.
func (r *run) checkFinished(ctx context.Context, timeout time.Duration) error {
	end, err := r.collectFiles(ctx, timeout)
	switch {
	case err != nil:
		return &failure{code: fault.Unavailable, message: "its files could not be listed: " + err.Error()}
	case end.Dialog != nil:
		return &failure{code: fault.ScriptFailed, callCode: string(fault.DialogOpen), call: r.latest.Written, stack: r.latest.Stack, message: fmt.Sprintf(
			"it ended with a dialog (%s) still open: %q. Answer it with browser.dialog(true) or browser.dialog(false).", end.Dialog.Type, end.Dialog.Message)}
	case len(end.Unfinished) > 0:
		return &failure{code: fault.ScriptFailed, message: "it ended without a file that it had begun to download. " + end.Unfinished[0] +
			" If that is expected, await browser.download() and catch its error."}
	}
	return nil
}

// endLogin writes back the cookies that a successful run refreshed. A run that landed on a sign-in page has failed, whatever it returned.
func (r *run) endLogin(ctx context.Context, failed error) error {
	end := r.login.End(ctx, failed == nil)
	if end.Warning != "" {
		r.warnings = append(r.warnings, end.Warning)
	}
	if r.expired = end.Expired; failed == nil && r.expired != "" {
		return &failure{code: fault.ScriptFailed, message: "it returned, but was not signed in."}
	}
	return failed
}

// asFault keeps the code of an operation's error for [fault.CodeOf].
func asFault(err error) error {
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		return fault.New(fault.Code(problem.Code), "%w", err)
	}
	return err
}

// report describes a failure, for a model that will repair the script, and keeps what the page showed.
func (r *run) report(ctx context.Context, f *failure) *RunError {
	r.findSecrets() // The run may have typed one more into a password field.
	f.message, f.call = r.secrets.Hide(f.message), r.secrets.Hide(f.call)
	found := openapi.ScriptFailure{Line: f.line(sourceLines(r.script.Source)), Call: words.Shorten(f.call, 400), Code: words.Shorten(f.callCode, 40)}
	found.LoginExpired = r.expired != ""
	if r.calls > 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		found.URL = r.secrets.Hide(r.pageURL(ctx))
		_, _ = r.collectFiles(ctx, lateDownloadTimeout) // The first failure is the one to tell.
		if found.Files = r.files; found.URL != "" && !r.isGuest {
			found.Snapshot, found.Screenshot = r.capturePage(ctx)
		}
	}

	var text strings.Builder
	text.WriteString("the script failed" + f.explain(r.script.Source))
	if r.expired != "" {
		text.WriteString("\n" + r.expired)
	}
	if len(r.script.Domains) > 0 && f.callCode == string(fault.Blocked) && !strings.Contains(f.message, liftDomains) {
		text.WriteString("\n" + liftDomains)
	}
	if found.URL != "" {
		text.WriteString("\nPage: " + words.Shorten(found.URL, 500))
	}
	if found.Screenshot != nil {
		text.WriteString("\nScreenshot: " + found.Screenshot.Path)
	}
	if found.Snapshot != nil {
		text.WriteString("\nSnapshot: " + found.Snapshot.Path)
	}
	text.WriteString(ListFiles(found.Files) + r.secrets.Hide(ListHealed(r.tracker.Healed())))
	if log := r.log.last(reportedLogLines); len(log) > 0 {
		text.WriteString("\nLog:\n" + r.secrets.Hide(Indent(log)))
	}
	return &RunError{found, fault.New(f.code, "%s", text.String())}
}

// pageURL asks the browser, as the page may have moved since the last reply.
func (r *run) pageURL(ctx context.Context) string {
	result, err := r.api.Call(ctx, "browser_tab_list", nil)
	if err != nil {
		return ""
	}
	return gjson.GetBytes(result.JSON, "tabs.#(active==true).url").String()
}

// closeSession runs however the script ended. The API logs a failure, and an unclosed session expires.
func (r *run) closeSession(ctx context.Context) {
	if r.isGuest || (r.calls == 0 && r.login.Name == "") {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	_, _ = r.api.Call(ctx, "browser_close", nil)
}
