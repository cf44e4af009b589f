package script

import (
	"context"
	"encoding/json"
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

// report describes a failure, for a model that will repair the script, and keeps what the page showed.
func (r *run) report(ctx context.Context, f *failure) *RunError {
	found := openapi.ScriptFailure{Line: f.line(sourceLines(r.script.Source)), Call: words.Shorten(f.call, 400), Code: words.Shorten(f.callCode, 40)}
	if r.calls > 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		found.URL = r.pageURL(ctx)
		_, _ = r.collectFiles(ctx, lateDownloadTimeout) // The first failure is the one to tell.
		if found.Files = r.files; found.URL != "" {
			found.Snapshot, found.Screenshot = r.capturePage(ctx)
		}
	}

	var text strings.Builder
	text.WriteString("the script failed" + f.explain(r.script.Source))
	if found.URL != "" {
		text.WriteString("\nPage: " + words.Shorten(found.URL, 500))
	}
	if found.Screenshot != nil {
		text.WriteString("\nScreenshot: " + found.Screenshot.Path)
	}
	if found.Snapshot != nil {
		text.WriteString("\nSnapshot: " + found.Snapshot.Path)
	}
	text.WriteString(ListFiles(found.Files))
	if log := r.log.last(reportedLogLines); len(log) > 0 {
		text.WriteString("\nLog:\n" + Indent(log))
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
	if r.calls == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	_, _ = r.api.Call(ctx, "browser_close", nil)
}
