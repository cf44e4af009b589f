package script

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"spyglass/internal/fault"
)

func TestRunawayScriptsEndWithTheLimitAndTheLog(t *testing.T) {
	for name, test := range map[string]struct{ statements, want string }{
		"many small objects":  {`const all = []; for (;;) all.push({ n: all.length });`, "more than 16 MB of memory"},
		"one huge string":     {`'x'.repeat(1e9).split('');`, "SPYGLASS_SCRIPT_MEMORY_MB"},
		"a hog that catches":  {`const all = []; for (;;) try { all.push(new ArrayBuffer(1e6)); } catch {}`, "SPYGLASS_SCRIPT_MEMORY_MB"},
		"recursion":           {`const down = (n) => 1 + down(n + 1); down(0);`, "limit on recursion"},
		"async recursion":     {`const down = async () => await down(); await down();`, "limit on recursion"},
		"nested JSON":         {`JSON.parse('['.repeat(1e5));`, "limit on recursion"},
		"a promise for ever":  {`await new Promise(() => {});`, "nothing will ever settle"},
		"calls without end":   {`for (;;) try { await browser.back(); } catch {}`, "more than 50 browser calls"},
		"a log without limit": {`for (let i = 0; i < 5000; i++) log('opened'); throw 1;`, "(4981 earlier lines left out)"},
	} {
		t.Run(name, func(t *testing.T) {
			api := &fakeAPI{}
			library := newLibrary(t, api, func(o *Options) { o.MemoryMB, o.MaxCalls = 16, 50 })
			_, err := library.Run(t.Context(), body("await browser.goto('example.test'); log('opened');\n"+test.statements), RunOptions{})
			wantFault(t, err, fault.ScriptFailed, test.want, "  opened", "Page: https://example.test/")
			if calls := api.called(); calls[len(calls)-1] != "browser_close" {
				t.Errorf("the session is still open after %v", calls)
			}
		})
	}
}

func TestAnEndlessLoopEndsAtTheDeadline(t *testing.T) {
	library := newLibrary(t, &fakeAPI{}, func(o *Options) { o.Timeout = time.Second })
	_, err := library.Run(t.Context(), body(`for (;;);`), RunOptions{})
	wantFault(t, err, fault.Timeout, "longer than 1s", "SPYGLASS_SCRIPT_TIMEOUT_MS")
}

func TestAHangUpEndsTheRunWhileOthersAreServed(t *testing.T) {
	for name, statements := range map[string]string{
		"in a loop": `await browser.back(); for (;;);`,
		"in a call": `await browser.back(); for (;;) try { await browser.wait(60); } catch {}`,
	} {
		t.Run(name, func(t *testing.T) {
			started := make(chan struct{})
			api := &fakeAPI{reply: func(ctx context.Context, name string, _ map[string]any) (any, error) {
				if name == "browser_back" {
					close(started)
					return struct{}{}, nil
				}
				<-ctx.Done()
				return nil, ctx.Err()
			}}
			library := newLibrary(t, api)
			ctx, hangUp := context.WithCancel(t.Context())
			ended := make(chan error)
			go func() {
				_, err := library.Run(ctx, body(statements), RunOptions{})
				ended <- err
			}()
			<-started
			wantOutput(t, library, body(`return 1;`), "1")
			hangUp()
			wantFault(t, <-ended, fault.Cancelled)
			if !slices.Contains(api.called(), "browser_close") {
				t.Error("the session is still open")
			}
		})
	}
}

func TestRunsPastTheLimitWaitTheirTurn(t *testing.T) {
	turn := make(semaphore, 1)
	if err := turn.take(t.Context(), time.Minute); err != nil {
		t.Fatal(err)
	}
	wantFault(t, turn.take(t.Context(), time.Millisecond), fault.Busy, "SPYGLASS_SCRIPT_MAX_CONCURRENT")
	go turn.release()
	if err := turn.take(t.Context(), time.Minute); err != nil {
		t.Error(err)
	}
}

func TestARunThatGetsNoTurnIsNotCounted(t *testing.T) {
	library := newLibrary(t, &fakeAPI{}, func(o *Options) { o.MaxConcurrent, o.Timeout = 1, time.Millisecond })
	script := body("return 1;")
	script.Name = "job"
	if _, err := library.store.save(t.Context(), script, false); err != nil {
		t.Fatal(err)
	}
	library.runs <- struct{}{}
	_, err := library.Replay(t.Context(), "job", RunOptions{})
	wantFault(t, err, fault.Busy)
	if stored, err := library.Get(t.Context(), "job"); err != nil || stored.Runs != 0 {
		t.Errorf("it has %d runs: %v", stored.Runs, err)
	}
}

func TestWorkBelowTheLimitsIsNotStopped(t *testing.T) {
	page := strings.Repeat("é", 50_000)
	library := newLibrary(t, &fakeAPI{reply: func(context.Context, string, map[string]any) (any, error) {
		return map[string]any{"content": page}, nil
	}}, func(o *Options) { o.MemoryMB = 8 })
	for statements, want := range map[string]string{
		`let n = 0; for (let i = 0; i < 200; i++) n += (await browser.text('é'.repeat(5e4))).length; return n;`: "10000000",
		`for (let i = 0; i < 2e5; i++) { const cycle = { text: 'x'.repeat(100) }; cycle.self = cycle; }`:        "null",
		`const depth = (n) => (n ? 1 + depth(n - 1) : 0); return depth(150);`:                                   "150",
	} {
		wantOutput(t, library, body(statements), want)
	}
}

func TestAScriptReachesNoFileEnvironmentOrNetwork(t *testing.T) {
	t.Setenv("SPYGLASS_AUTH_TOKEN", "private")
	dir := t.TempDir()
	t.Chdir(dir)
	private := filepath.Join(dir, "private.js")
	if err := os.WriteFile(private, []byte("export default 'private'"), 0o600); err != nil {
		t.Fatal(err)
	}
	library := newLibrary(t, &fakeAPI{})
	wantOutput(t, library, body(`return ['std', 'os', 'host', 'process', 'require', 'fetch', 'XMLHttpRequest', 'WebSocket', 'setTimeout']
		.filter((name) => name in globalThis);`), `[]`)
	// QuickJS's own modules can't be unloaded, so they must find nothing. Some attempts end the script.
	for _, attempt := range []string{
		`std.loadFile(path)`, `std.loadFile('private.js')`, `await import(path)`, `await import('./private.js')`,
		`os.readdir('.')`, `std.open('written', 'w')`, `std.getenviron()`,
		`['exec', 'socket', 'connect'].some((name) => name in os) && 'found'`,
	} {
		result, err := library.Run(t.Context(), body(fmt.Sprintf(
			`const path = %q, std = await import('qjs:std'), os = await import('qjs:os'); log('trying'); return %s;`, private, attempt)), RunOptions{})
		if output := string(result.Output); len(result.Log) != 1 || strings.Contains(output, "private") || strings.Contains(output, "found") {
			t.Errorf("%s gave %s, %v", attempt, output, err)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestNothingCarriesOverToTheNextRun(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	for range 2 {
		wantOutput(t, library, body(`return globalThis.visits = (globalThis.visits ?? 0) + 1;`), "1")
	}
}

func TestASpareThatDiedIsReplaced(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	library.sandboxes.restock()
	library.sandboxes.spare.Close()
	wantOutput(t, library, body(`return 1;`), "1")
}
