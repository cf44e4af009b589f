package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

func TestBatchesPageToTheirEnd(t *testing.T) {
	t.Parallel()
	s := startWatched(t, harness.Settings{})
	p := openDashboard(t, s)
	s.Call("script_save", harness.Args{"name": "slow", "source": "async function run() { await browser.goto('about:blank'); await browser.wait(200) }"})
	s.Call("script_save", harness.Args{
		"name": "check", "source": "async function run({ n }) { if (n > 2) throw new Error('too big > ' + n); return '' }", "parameters": []harness.Args{{"name": "n", "type": "integer"}},
	})
	long := s.Call("script_batch_start", harness.Args{"name": "slow", "params": []harness.Args{{}, {}, {}, {}, {}}, "concurrency": 1}).Field("batch_id").(string)
	for range 51 {
		s.Call("script_batch_start", harness.Args{"name": "check", "params": []harness.Args{{"n": 1}}})
	}

	p.goes("batches")
	p.countsRows(51)
	p.clicks(`"Next page"`)
	p.countsRows(2)
	p.clicks(`"First page"`)
	p.countsRows(51)
	p.clicks("#content a.row")
	p.sees(long)
	p.waitsFor(`/Running\s+1/.test(content.innerText)`)
	p.clicks("#cancel")
	p.seesIn("#pane > header", "cancelled")
	s.Call("script_get", harness.Args{"name": "slow"}).Has("Runs: 1.")

	rows := "\ufeffn\r\n"
	for n := range 105 {
		rows += fmt.Sprint(n+1, "\r\n")
	}
	p.goes("scripts")
	p.drops(`a[href="#scripts/check"]`, "numbers.csv", rows)
	p.sees("105 of 105")
	p.clicks("#content summary")
	p.seesIn("#content [open]", `""`)
	p.sets("#filter-status", "failed")
	p.waitsFor(`content.querySelector('summary').innerText.includes('too big > 3')`)
	p.clicks(`"Next page"`)
	p.countsRows(3)
	p.reloads()
	p.countsRows(3)
	p.sees("too big > 105")
	if results := p.downloads("a[download]"); strings.Count(results, "too big >") < 103 {
		t.Errorf("the results are not whole:\n%s", results)
	}
	batch := p.evaluates(`location.hash.match(/batch-\w+/)[0]`).(string)

	p.goes("logs?level=warn")
	p.fills("#filter-contains", "big > 105 ")
	p.countsRows(1)
	p.clicks("#content summary")
	p.sees(batch, `"item": 105`, `too big > 105"`)
	p.goes("logs?level=warn&contains=too+big")
	p.clicks(`"Next page"`)
	p.countsRows(3)

	s.Call("script_save", harness.Args{"name": "check", "source": "async function run({ n }) { return n }", "parameters": []harness.Args{{"name": "n", "type": "integer"}}})
	p.goes("batches/" + batch + "?status=failed")
	p.clicks(`"Run the failures again"`)
	p.waitsFor(`/Completed\s+105/.test(content.innerText)`)
	p.sees("No items match")
}

func TestRunsCallsFilesAndOldLogsPageToTheirEnd(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	write := func(name, content string) {
		path := filepath.Join(data, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatalf("%s was not written", path)
		}
	}
	for day := range 3 {
		write(fmt.Sprintf("logs/current-2020-01-0%dT00-00-00.000-day.log", day+1),
			fmt.Sprintf(`{"time":"2020-01-0%dT10:00:00Z","level":"warn","component":"tool","message":"old failure %[1]d"}`+"\n", day+1))
	}
	for n := range 52 {
		write(fmt.Sprintf("downloads/a b/report #%d.txt", n), fmt.Sprint("report ", n))
	}
	r := startAgents(t, scripted.Options{}, harness.Settings{"DATA_DIR": data})
	for n := range 52 {
		r.play(fmt.Sprint("Count to ", n, "."), nil, scripted.Finish(fmt.Sprint("Reached ", n, ".")))
		r.Call("script_list", nil)
	}
	p := openDashboard(t, r.Server)

	p.countsRows(100)
	p.clicks(`"Next page"`)
	p.waitsFor(`content.querySelectorAll('.row').length < 100 && pages.innerText.trim() == 'First page'`)
	p.goes("agents")
	p.sees("Reached 51.", "Reached 2.")
	p.clicks(`"Next page"`)
	p.countsRows(2)
	p.sees("Reached 0.")

	p.goes("files")
	p.clicks(`"Next page"`)
	p.countsRows(2)
	p.fills("#filter-contains", "#17")
	p.countsRows(1)
	harness.Contains(t, p.downloads("#content a"), "report 17")
	p.fills("#filter-contains", "none such")
	p.sees("Nothing matches")

	p.goes("logs?contains=old+failure")
	p.sees("old failure 3", "2020")
	p.clicks(`"Next page"`)
	p.sees("old failure 2", "old failure 1")
	harness.Contains(t, p.downloads("a[download]"), "old failure 1", "listening on")
}
