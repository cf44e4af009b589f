//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"spyglass/internal/datadir"
	"spyglass/openapi"
	"spyglass/tests/driver"
	"spyglass/tests/harness"
)

const (
	replays = 20
	// replaySource is the job of tests/playwright/replay.js.
	replaySource = `async function run({ site, code }) {
  await browser.goto(site);
  await browser.fill('role=textbox[name="Postcode"]', code);
  await browser.select('select', 'Garden');
  await browser.click('role=button[name="Find"]');
  return (await browser.extract({ 'names[]': 'h2' })).names;
}`
)

// replayers are Spyglass, and the library that a person would otherwise write the job for.
var replayers = []server{servers[0], {name: "playwright"}}

func serveStores(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	if r.URL.RawQuery == "" {
		fmt.Fprint(w, `<form action=/stores/found><label>Postcode <input name=p></label><label>Kind <select><option>Any<option>Garden</select></label><button>Find</button></form>`)
		return
	}
	fmt.Fprint(w, "<body><script>for (let i = 0; i < 20; i++) document.write(`<h2>${new URLSearchParams(location.search).get('p')} ${i}</h2>`)</script>")
}

// replay runs one job many times, each in a fresh session, after a round that warms the browser.
func (b *bench) replay(lanes int) trial[figure] {
	return func(ctx context.Context, s server) ([]figure, error) {
		run := b.replayInPlaywright
		if s.name == ours {
			run = b.replayInSpyglass
		}
		took, err := run(ctx, b.site.URL+"/stores/", lanes)
		return []figure{{fmt.Sprintf("ms a job, %d at once", lanes), took.Seconds() * 1000 / replays}}, err
	}
}

func (b *bench) replayInSpyglass(ctx context.Context, site string, lanes int) (took time.Duration, err error) {
	err = servers[0].with(ctx, b.launch, func(player *driver.Player) error {
		parameters := []harness.Args{{"name": "site", "type": "string"}, {"name": "code", "type": "string"}}
		if _, err := player.Session.ListTools(ctx, nil); err != nil { // That starts the server.
			return err
		}
		address, err := datadir.Find(ctx, filepath.Join(player.Files, "data"))
		if err != nil {
			return err
		}
		client := openapi.Dial(address.URL, address.Token)
		if _, err := client.Call(ctx, "script_save", harness.Args{"name": "job", "source": replaySource, "parameters": parameters}); err != nil {
			return err
		}
		if _, err = runBatch(ctx, client, site, lanes, lanes); err == nil {
			took, err = runBatch(ctx, client, site, replays, lanes)
		}
		return err
	})
	return took, err
}

func runBatch(ctx context.Context, client *openapi.Client, site string, count, lanes int) (time.Duration, error) {
	var sets []harness.Args
	var want []string
	for n := range count {
		sets, want = append(sets, harness.Args{"site": site, "code": fmt.Sprint("c", n)}), append(want, fmt.Sprintf("c%d 19", n))
	}
	start := time.Now()
	started, err := client.Call(ctx, "script_batch_start", harness.Args{"name": "job", "params": sets, "concurrency": lanes})
	if err != nil {
		return 0, err
	}
	id := gjson.GetBytes(started.JSON, "batch_id").Str
	if _, err := client.Call(ctx, "script_batch_get", harness.Args{"batch_id": id, "wait_seconds": 600}); err != nil {
		return 0, err
	}
	took := time.Since(start)
	results, err := client.Call(ctx, "script_batch_results", harness.Args{"batch_id": id})
	if err != nil {
		return 0, err
	}
	if wanted, _ := json.Marshal(want); gjson.GetBytes(results.JSON, "items.#.output.19").Raw != string(wanted) {
		return 0, fmt.Errorf("wrong results: %.400s", results.Text)
	}
	return took, nil
}

func (b *bench) replayInPlaywright(ctx context.Context, site string, lanes int) (time.Duration, error) {
	node := exec.CommandContext(ctx, "node", filepath.Join(harness.Root(), "tests", "playwright", "replay.js"), b.launch.chromium, site, strconv.Itoa(replays), strconv.Itoa(lanes))
	node.Stderr = os.Stderr
	output, err := node.Output()
	if err != nil {
		return 0, err
	}
	return time.ParseDuration(strings.TrimSpace(string(output)) + "ms")
}
