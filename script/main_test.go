package script

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"spyglass/internal/activity"
	"spyglass/internal/child"
	"spyglass/internal/fault"
	"spyglass/openapi"
	"spyglass/script/sandbox"
)

// engineCache is shared, so that the engine is compiled once for all tests.
var engineCache string

func TestMain(m *testing.M) {
	child.Dispatch(sandbox.Program, endlessSaver)
	var err error
	if engineCache, err = os.MkdirTemp("", "spyglass-engine"); err != nil {
		panic(err)
	}
	// Every child has a goroutine that waits for it, so a process left behind is a leak too.
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(engineCache)
		os.Exit(code)
	}))
}

// fakeAPI records calls. It replies with what `reply` returns, or else as a page at example.test would.
type fakeAPI struct {
	reply func(ctx context.Context, name string, arguments map[string]any) (any, error)

	mu      sync.Mutex
	calls   []string
	callers []openapi.Caller
}

func (f *fakeAPI) Call(ctx context.Context, name string, arguments map[string]any) (*openapi.Result, error) {
	f.mu.Lock()
	f.calls = append(f.calls, name)
	f.callers = append(f.callers, openapi.CallerFrom(ctx))
	f.mu.Unlock()

	var reply any = map[string]any{"tabs": []any{map[string]any{"url": "https://example.test/", "active": true}}}
	if f.reply != nil && !slices.Contains([]string{"browser_tab_list", "browser_await_downloads", "browser_close"}, name) {
		var err error
		if reply, err = f.reply(ctx, name, arguments); err != nil {
			return nil, err
		}
	}
	body, err := json.Marshal(reply)
	return &openapi.Result{JSON: body}, err
}

func (f *fakeAPI) called() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls)
}

func newLibrary(t *testing.T, api Operations, changes ...func(*Options)) *Library {
	t.Helper()
	options := Options{
		Dir: filepath.Join(t.TempDir(), "scripts"), CacheDir: engineCache,
		MemoryMB: 64, Timeout: 2 * time.Minute, MaxCalls: 5000, MaxConcurrent: 4,
	}
	for _, change := range changes {
		change(&options)
	}
	library := New(options, api, new(activity.Stream))
	t.Cleanup(library.Close)
	return library
}

// body makes a script whose statements begin on line 2.
func body(statements string) Script {
	return Script{Source: "async function run(params) {\n" + statements + "\n}\n"}
}

func wantFault(t *testing.T, err error, code fault.Code, parts ...string) {
	t.Helper()
	if err == nil || fault.CodeOf(err) != code {
		t.Fatalf("got %s: %v, want %s", fault.CodeOf(err), err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

func wantOutput(t *testing.T, library *Library, script Script, want string) {
	t.Helper()
	result, err := library.Run(t.Context(), script, RunOptions{})
	if err != nil || string(result.Output) != want {
		t.Errorf("%s\ngot  %s, %v\nwant %s", script.Source, result.Output, err, want)
	}
}
