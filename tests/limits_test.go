package tests

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

// limit is an operation that works with an input of the size edge, and is refused with one more.
type limit struct {
	name, operation string
	edge            int
	args            func(size int) harness.Args
	code, says      string
}

func checkLimits(t *testing.T, server *harness.Server, limits []limit) {
	t.Helper()
	for _, l := range limits {
		t.Run(l.name, func(t *testing.T) {
			server.For(t).Call(l.operation, l.args(l.edge))
			if refusal := server.For(t).Fails(l.operation, l.args(l.edge+1), l.code, l.says); len(refusal.Detail) > 500 {
				t.Errorf("the refusal is %d bytes long", len(refusal.Detail))
			}
		})
	}
}

func nestedLists(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func numbered(count int, item func(name string) harness.Args) (items []harness.Args) {
	for i := range count {
		items = append(items, item(fmt.Sprint("n", i)))
	}
	return items
}

func TestLimitsOfRequests(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"BROWSER_MODE": "disabled", "AGENT_MAX_CONCURRENT": "0"})
	page := servingBytes(t, http.StatusOK, "text/plain", "A kettle.")
	const source = "function run() {}"
	saving := func(pairs ...any) harness.Args { return with(harness.Args{"name": "kept", "source": source}, pairs...) }
	queueing := func(schema harness.Args) harness.Args {
		return harness.Args{"task": "Wait", "wait_seconds": 0, "output_schema": schema}
	}
	checkLimits(t, r.Server, []limit{
		{"source", "script_save", 256 << 10, func(n int) harness.Args {
			return saving("source", source+strings.Repeat(" ", n-len(source)))
		}, "too_large", "256 KB"},
		{"parameters", "script_save", 100, func(n int) harness.Args {
			return saving("parameters", numbered(n, func(name string) harness.Args { return harness.Args{"name": name, "type": "string"} }))
		}, "too_large", "100 parameters"},
		{"nesting", "script_save", 64, func(n int) harness.Args {
			return saving("parameters", []harness.Args{{"name": "deep", "type": "array", "default": json.RawMessage(nestedLists(n - 3))}})
		}, "too_large", "64 deep"},
		{"output", "script_trial", 1 << 20, func(n int) harness.Args { return trial(fmt.Sprintf("return 'x'.repeat(%d)", n-2)) }, "too_large", "1025 KB"},
		{"schema's size", "agent_run", 100_000, func(n int) harness.Args {
			return queueing(harness.Args{"title": strings.Repeat("a", n-len(`{"title":""}`))})
		}, "too_large", "100000"},
		{"schema's parts", "agent_run", 10_000, func(n int) harness.Args { return queueing(harness.Args{"enum": make([]int, n-2)}) }, "invalid_argument", "10000 parts"},
		{"URL", "fetch_url", 16 << 10, func(n int) harness.Args {
			return fetchArgs(page + "?" + strings.Repeat("a", n-len(page)-1))
		}, "invalid_argument", "16384 bytes"},
		{"max_chars", "fetch_url", 2_000_000, func(n int) harness.Args { return with(fetchArgs(page), "max_chars", n) }, "invalid_argument", "<= 2000000"},
	})
	r.Call("script_get", harness.Args{"name": "kept"}).Has("deep?: array", "Version: 3.")

	many := make([]int, 20_001)
	r.Fails("script_save", saving("parameters", many), "too_large", "20001 items")
	r.Call("script_save", saving("parameters", []harness.Args{{"name": "data", "type": "array", "default": many}}))

	words := "kettle"
	for i := range 31 {
		words += fmt.Sprint(" w", i)
	}
	r.Call("fetch_url", with(fetchArgs(page), "query", words)).Has("A kettle.").Lacks("first words")
	r.Call("fetch_url", with(fetchArgs(page), "query", words+" more")).Has("A kettle.", "first words")
}

func TestARunsOutputMayNotBeTooDeep(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, harness.Settings{"BROWSER_MODE": "disabled"})
	mustSucceed(t, r.play("Nest", harness.Args{"output_format": "json"}, scripted.Finish(nestedLists(65)), scripted.Finish(nestedLists(64))))
	harness.Contains(t, r.told("Nest", 2), "more than 64 deep")
}

func TestLimitsOfPages(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	v.open("<input>" + strings.Repeat("<p>Row</p>", 201))
	stateFile := func(content string) harness.Args {
		folder := filepath.Join(v.DataDir, "files")
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "state.json"), []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
		return harness.Args{"path": "state.json"}
	}
	checkLimits(t, v.Server, []limit{
		{"selector", "browser_count", 200, func(n int) harness.Args {
			return at(strings.Repeat(":is(", n) + "p" + strings.Repeat(")", n))
		}, "invalid_argument", "200 pairs"},
		{"selector's length", "browser_count", 5000, func(n int) harness.Args { return at(strings.Repeat("p ", 2499) + strings.Repeat("a", n-4998)) }, "invalid_argument", "5000 bytes"},
		{"scopes", "browser_interactive_elements", 200, func(n int) harness.Args { return at(fmt.Sprintf("p:nth-of-type(-n+%d)", n)) }, "too_large", "the limit is 200"},
		{"pattern", "browser_search", 198, func(n int) harness.Args {
			return harness.Args{"regex": true, "query": fmt.Sprintf("a{1000}b{%d}", n)}
		}, "too_large", "Use + or *"},
		{"value", "browser_evaluate", 8_000_000, func(n int) harness.Args {
			return harness.Args{"expression": fmt.Sprintf("'x'.repeat(%d)", n-len("\"\"\n"))}
		}, "too_large", "the limit is 8000000"},
		{"file's nesting", "browser_set_storage_state", 1000, func(n int) harness.Args {
			return stateFile(`{"cookies": [], "more": ` + nestedLists(n-1) + "}")
		}, "invalid_argument", "1000 deep"},
		{"cookies", "browser_set_storage_state", 180, func(n int) harness.Args {
			cookies := numbered(n, func(name string) harness.Args { return harness.Args{"name": name, "value": "1", "domain": "localhost"} })
			return harness.Args{"state": harness.Args{"cookies": cookies}}
		}, "no_effect", "180 for a domain"},
		{"window", "browser_set_viewport", 1080, func(n int) harness.Args {
			return harness.Args{"session": "unopened", "width": 1920, "height": n, "scale": 4}
		}, "too_large", "Lower the scale"},
	})
	v.Fails("browser_type", at("input", "text", strings.Repeat("a", 5001)), "too_large", "Use browser_fill")
	v.expect("document.querySelector('input').value", "")

	large := stateFile("")
	if err := os.Truncate(filepath.Join(v.DataDir, "files", "state.json"), 50<<20+1); err != nil {
		t.Fatal(err)
	}
	v.Fails("browser_set_storage_state", large, "too_large", "50 MB")

	long := strings.Repeat("a", 100_000)
	v.evaluate("history.pushState(null, '', '?" + long + "')")
	v.Call("browser_session_list", nil).Lacks(long[:1000])
	v.Call("browser_fill", at("input", "value", long))
	harness.Lacks(t, v.Call("browser_interactive_elements", nil).Text, long[:2000])
	harness.Lacks(t, v.Fails("browser_upload", at("input", "paths", []string{long}), "invalid_argument").Detail, long[:1000])
	v.Fails("browser_set_cookie", harness.Args{"name": "a", "value": "1", "domain": long}, "invalid_argument", "a domain such as")
}
