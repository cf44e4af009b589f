package tests

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

// everythingWritten is the console, the log files and the transcripts.
func everythingWritten(t *testing.T, s *harness.Server) string {
	t.Helper()
	written := []string{s.Output()}
	err := filepath.WalkDir(filepath.Join(s.DataDir, "logs"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		written = append(written, string(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(written, "\n")
}

func TestAPasswordTypedInAnyWayIsWrittenNowhere(t *testing.T) {
	t.Parallel()
	model := scripted.Start(scripted.Options{})
	t.Cleanup(model.Close)
	secrets := filepath.Join(t.TempDir(), "secrets.json")
	if err := os.WriteFile(secrets, []byte(`{"SHOP": {"value": "Ωvault&Ω", "domains": ["localhost"]}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	s := startWatched(t, harness.Settings{"LOG_LEVEL": "debug", "AGENT_LLM_URL": model.URL, "SECRETS_FILE": secrets})
	stream := s.Open(t.Context(), http.MethodGet, "/v1/events?level=debug", "")
	events := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(stream.Body)
		events <- text
	}()

	// The page gives its password away in an address, on its console, and in the page that follows.
	web := site.Start(t)
	form := web.Page(`<!doctype html><meta charset="utf-8"><form action="/received" onsubmit="console.log(p.value)">
		<input id="p" name="p" type="password" aria-label="Password" autofocus><button>Go</button></form>`)
	type args = harness.Args
	relay := func(events ...args) {
		s.Call("browser_input", args{"events": append(events, args{"type": "keydown", "key": "Enter", "key_code": 13})})
		s.Call("browser_wait_for", args{"url": "/received"})
	}
	// Every password has an Ω, which nothing else has, so that a single key shows too.
	for _, typeOne := range []func(){
		func() { s.Call("browser_fill", args{"selector": "#p", "value": "Ωfill&Ω", "submit": true}) },
		func() { s.Call("browser_fill", args{"selector": "#p", "value": "Ω"}) },
		func() { s.Call("browser_type", args{"selector": "#p", "text": "Ωtype&Ω", "submit": true}) },
		func() { s.Fails("browser_fill", args{"ref": "e99999", "value": "Ωmissed&Ω"}, "stale_ref") },
		func() { s.Fails("browser_fill", args{"value": "Ωinvalid&Ω", "count": 1}, "invalid_argument") },
		func() {
			for _, key := range []string{"Ω", "k", "e", "y", "Ω", "Enter"} {
				s.Call("browser_press_key", args{"selector": "#p", "key": key})
			}
		},
		func() {
			s.Call("browser_fill_form", args{"fields": []args{{"selector": "#p", "value": "Ωform&Ω"}}, "submit": true})
		},
		func() {
			_, _ = s.Try("browser_batch", args{"steps": []args{
				{"tool": "browser_fill", "arguments": args{"selector": "#p", "value": "Ωbatch&Ω", "submit": true}},
				{"tool": "browser_click", "arguments": args{"ref": "e99999"}},
				{"tool": "browser_fill", "arguments": args{"selector": "#p", "value": "Ωunreached&Ω"}},
			}})
		},
		func() {
			s.MCP(harness.Revision2025, "").Call("browser_fill", args{"selector": "#p", "value": "Ωmcp&Ω", "submit": true})
		},
		func() {
			s.Call("browser_navigate", args{"url": strings.Replace(form, web.URL, web.Other, 1)})
			s.Call("browser_fill", args{"selector": "#p", "value": "{{secret:SHOP}}", "submit": true})
		},
		func() { s.Call("browser_evaluate", args{"expression": "void (p.value = 'Ωevaluate&Ω')"}) },
		func() { relay(args{"type": "text", "text": "Ωpaste&Ω"}) },
		func() {
			var keys []args
			for key := range strings.SplitSeq("Ωperson&Ω", "") {
				keys = append(keys, args{"type": "keydown", "key": key, "text": key}, args{"type": "keyup", "key": key})
			}
			relay(keys...)
		},
		func() {
			s.Call("script_save", args{"name": "enter", "parameters": []args{{"name": "url", "type": "string"}, {"name": "word", "type": "string"}},
				"source": "async function run({ url, word }) { await browser.goto(url); await browser.fill('#p', word); await browser.click('button'); log(word) }"})
			s.Call("script_run", args{"name": "enter", "params": args{"url": form, "word": "Ωscript&Ω"}})
		},
		func() {
			model.Play("Sign in", scripted.Call("browser_navigate", "url", form),
				scripted.On("Password", "browser_fill", "value", "Ωagent&Ω", "submit", true), scripted.Finish("I typed Ωagent&Ω"))
			s.Call("agent_run", args{"task": "Sign in"}).Has("I typed")
		},
		func() {
			s.Call("http_request", args{"url": web.URL + "/echo", "method": "POST", "body": "password=Ωposted", "headers": args{"Authorization": "Bearer Ωheader"}})
		},
		func() {
			s.Call("browser_set_cookie", args{"url": web.URL, "name": "sid", "value": url.QueryEscape("Ωcookie")})
			s.Call("browser_reload", nil)
			s.Call("browser_get_cookies", nil).Has("cookie")
			s.Call("browser_batch", args{"steps": []args{{"tool": "browser_get_cookies"}}}).Has("cookie")
			s.Call("browser_storage_state", nil).Has("cookie")
		},
	} {
		s.Call("browser_navigate", args{"url": form})
		s.Call("browser_click", args{"selector": "#p"})
		typeOne()
	}

	var history struct{ Calls []struct{ ID int } }
	s.Call("activity_list", args{"limit": 500}).Decode(&history)
	var calls strings.Builder
	for _, call := range history.Calls {
		calls.Write(s.Call("activity_get", args{"id": call.ID}).JSON)
	}
	s.Stop()
	written := everythingWritten(t, s)
	harness.Contains(t, written, "Input.dispatchKeyEvent", `"component":"page-console"`, `"component":"agent-llm"`, `"component":"mcp"`, "system_prompt")
	for place, text := range map[string]string{"the log or a transcript": written, "the events": string(<-events), "the activity": calls.String()} {
		harness.Contains(t, text, "browser_fill_form", "(hidden)")
		for line := range strings.Lines(text) {
			for _, spelling := range []string{"Ω", url.QueryEscape("Ω"), `\u03a9`} {
				if at := strings.Index(line, spelling); at >= 0 {
					t.Errorf("a password is in %s: %.150s … %.200s", place, line, line[max(0, at-120):])
				}
			}
		}
	}
}

func TestFramesAreCapturedOnlyWhileSomeoneWatches(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	commands := func(method string) int {
		var log struct{ Entries []json.RawMessage }
		s.Call("log_search", harness.Args{"component": "cdp", "contains": method}).Decode(&log)
		return len(log.Entries)
	}
	page := site.Start(t).Page("<h1>Hello</h1>")
	s.Call("browser_navigate", harness.Args{"url": page})
	harness.Eventually(t, "the navigation in the log", func() bool { return commands("Page.navigate") > 0 })
	if commands("Page.startScreencast") > 0 {
		t.Error("frames were captured with no viewer")
	}

	ctx, leave := context.WithCancel(t.Context())
	messages := bufio.NewReader(s.Open(ctx, http.MethodGet, "/v1/sessions/later/live", "").Body)
	await := func(wanted string) {
		for {
			if line, err := messages.ReadString('\n'); err != nil {
				t.Fatal(err)
			} else if strings.Contains(line, wanted) {
				return
			}
		}
	}
	await(`"width":0`)
	s.Call("browser_session_list", nil).Lacks("later")
	s.Call("browser_navigate", harness.Args{"session": "later", "url": page})
	await(`"jpeg":"/9j/`)
	leave()
	harness.Eventually(t, "the capture to stop", func() bool { return commands("Page.stopScreencast") > 0 })
}

func TestAHandoffEndsWithItsChallengeOrItsTime(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	s.Fails("browser_wait_for_human", harness.Args{"reason": "Help"}, "not_found", "browser_navigate")
	web := site.Start(t)
	web.HandleFunc("/guarded", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("passed") {
			fmt.Fprint(w, "<!doctype html><h1>The article</h1>")
			return
		}
		w.Header().Set("Cf-Mitigated", "challenge")
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `<!doctype html><title>Just a moment...</title><a href="?passed" style="position: fixed; inset: 0">I am a person</a>`)
	})
	s.Call("browser_navigate", harness.Args{"url": web.URL + "/guarded"}).Has("challenge")
	s.Fails("browser_wait_for_human", harness.Args{"reason": "Help", "timeout_ms": 50}, "timeout", "spyglass dashboard")
	s.Fails("browser_handoff_done", nil, "conflict")

	client := s.MCP(harness.Revision2025, "")
	go func() {
		<-client.Progress
		_, _ = s.Try("browser_input", harness.Args{"events": []harness.Args{{"type": "down", "x": 50, "y": 50}, {"type": "up", "x": 50, "y": 50}}})
	}()
	call := &sdk.CallToolParams{Name: "browser_wait_for_human", Arguments: harness.Args{"reason": "Pass the check", "timeout_ms": 60000}}
	call.SetProgressToken("handoff")
	result, err := client.CallTool(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	harness.Contains(t, result.Content[0].(*sdk.TextContent).Text, "The challenge is gone.", "The article")
}

func TestAnotherSiteCanNeitherWatchNorDrive(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, nil)
	for _, route := range []string{"GET /v1/events", "GET /v1/sessions/default/live", "GET /v1/log", "POST /v1/sessions/default/input", "POST /ui/operations/browser_close_all"} {
		method, path, _ := strings.Cut(route, " ")
		for _, header := range []string{"Origin: http://other.test", "Sec-Fetch-Site: cross-site"} {
			if status := s.HTTP(method, path, "", header).Status; status != http.StatusForbidden {
				t.Errorf("%s with %s got %d", route, header, status)
			}
		}
	}
	policy := s.HTTP(http.MethodGet, "/", "").Header.Get("Content-Security-Policy")
	harness.Contains(t, policy, "default-src 'none'", "frame-ancestors 'none'")
	harness.Lacks(t, policy, "unsafe", "*")
}

func TestMetricsFollowTheBrowser(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{"BLOCKED_DOMAINS": "localhost"})
	web := site.Start(t)
	s.Call("browser_navigate", harness.Args{"session": "unbounded-name", "url": web.Page(`<script src="{{other}}/echo"></script>`)})
	s.Fails("browser_click", harness.Args{"session": "unbounded-name", "ref": "e999"}, "stale_ref")
	metrics := func() string { return s.HTTP(http.MethodGet, "/metrics", "").Body }
	harness.Eventually(t, "the failure to be counted", func() bool {
		return strings.Contains(metrics(), `spyglass_operation_errors_total{code="stale_ref",operation="browser_click"} 1`)
	})
	harness.Contains(t, metrics(), "spyglass_sessions 1\n", "spyglass_tabs 1\n", "spyglass_run_queue_depth 0\n")
	harness.Lacks(t, metrics(), "unbounded-name", "spyglass_blocked_requests_total 0\n")
	s.Call("browser_close_all", nil)
	harness.Contains(t, metrics(), "spyglass_sessions 0\n", "spyglass_tabs 0\n")

	// This is the linter of `promtool check metrics`.
	if problems, err := promlint.New(strings.NewReader(metrics())).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v %v", problems, err)
	}
}
