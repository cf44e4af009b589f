package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"spyglass/script"
	"spyglass/tests/harness"
)

func TestAWorkerRunsABatchSignedIn(t *testing.T) {
	t.Parallel()
	c, p := newCluster(t), startPortal(t)
	c.shared["LOGINS_DIR"] = t.TempDir()
	server := c.start(0, "serve")
	c.start(2, "worker")
	p.saveLogin(t, server, "ann")
	server.Call("script_save", harness.Args{
		"name": "desk", "source": "async function run() { await browser.goto('" + p.URL + "/desk'); return browser.text('h1') }",
		"parameters": []harness.Args{{"name": "n", "type": "integer"}},
	})
	server.Fails("script_batch_start", harness.Args{"name": "desk", "params": []harness.Args{{}}, "login": "nobody"}, "not_found", `"nobody"`)
	server.Call("script_batch_list", nil).Has("No batches yet.")

	sheet := filepath.Join(t.TempDir(), "desks.csv")
	if err := os.WriteFile(sheet, []byte("n\n"+strings.Repeat("1\n", 20)), 0o600); err != nil {
		t.Fatal(err)
	}
	token := p.latestToken()
	outcome := harness.Run(t, server.Settings, "script", "run", "desk", "--each", sheet, "--login", "ann", "--format", "csv")
	if strings.Count(outcome.Stdout, "completed,Desk of ann") != 20 || p.latestToken() != token {
		t.Fatalf("an item failed, or signed in: %+v", outcome)
	}

	p.expire()
	var batch script.Batch
	if err := json.Unmarshal([]byte(server.HTTP(http.MethodPost, "/v1/scripts/desk/batches", `{"params": [{}], "login": "ann"}`).Body), &batch); err != nil {
		t.Fatal(err)
	}
	results := func() harness.Reply {
		server.Call("script_batch_get", harness.Args{"batch_id": batch.ID, "wait_seconds": 100})
		return server.Call("script_batch_results", harness.Args{"batch_id": batch.ID})
	}
	var page struct{ Items []script.Item }
	if results().Decode(&page); page.Items[0].Failure == nil || !page.Items[0].Failure.LoginExpired {
		t.Fatalf("got %+v", page)
	}
	server.Call("login_delete", harness.Args{"name": "ann"})
	server.Fails("script_batch_retry_failed", harness.Args{"batch_id": batch.ID}, "not_found", `"ann"`)
	p.saveLogin(t, server, "ann")
	server.Call("script_batch_retry_failed", harness.Args{"batch_id": batch.ID})
	results().Has("Desk of ann")
}

func TestABatchUploadsFilesBesideItsSheetAndListsThoseItMade(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	server := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_FILE_ROOTS": root})
	web, _ := exportDesk(t)
	server.Call("script_save", harness.Args{
		"name": "claim", "parameters": []harness.Args{{"name": "receipt", "type": "file", "required": true}},
		"source": "async function run({ receipt }) {\nawait browser.goto('" + web.Page(`<input type=file><a href="/export/claim">Copy</a>`) + `');
			await browser.upload('input', receipt);
			await browser.download('text=Copy');
			const text = await browser.evaluate('document.querySelector("input").files[0].text()');
			if (text === 'forged') await browser.click('#absent', { timeout_ms: 50 });
			return text }`,
	})
	write := func(path, content string) string {
		t.Helper()
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	write(filepath.Join(root, "a.txt"), "from the wrong folder")
	write(filepath.Join(root, "may", "a.txt"), "taxi")
	write(filepath.Join(root, "may", "scans", "b.txt"), "forged")
	each := func(rows string) harness.Outcome {
		return harness.Run(t, server.Settings, "script", "run", "claim", "--each", write(filepath.Join(root, "may", "claims.csv"), "Receipt\n"+rows))
	}
	harness.Contains(t, each("a.txt\nc.txt\n").Stderr, `row 3: parameter "receipt": there is no file`)
	harness.Contains(t, each("a.txt\n"+write(filepath.Join(t.TempDir(), "d.txt"), "private")).Stderr, "item 2", "leads outside")
	server.Call("script_batch_list", nil).Has("No batches yet.")

	outcome := each("a.txt\nscans/b.txt\n")
	var items []script.Item
	if err := json.Unmarshal(fmt.Appendf(nil, "[%s]", strings.Replace(outcome.Stdout, "\n", ",", 1)), &items); err != nil || len(items) != 2 {
		t.Fatalf("got %+v: %v", outcome, err)
	}
	done, failed := items[0], items[1]
	if string(done.Output) != `"taxi"` || len(done.Files) != 1 || len(failed.Files) != 1 || failed.Failure == nil || failed.Failure.Line != 6 || failed.Failure.Screenshot == nil {
		t.Fatalf("got %s", outcome.Stdout)
	}
	harness.Contains(t, server.HTTP(http.MethodGet, done.Files[0].URL, "").Body, "rows of claim")
	id := regexp.MustCompile(`batch-\w+`).FindString(outcome.Stderr)
	harness.Contains(t, server.HTTP(http.MethodGet, "/v1/batches/"+id+"/results?format=csv", "").Body,
		"warnings,files,screenshot,", ",taxi,,,,"+done.Files[0].Path+",,1\r\n", ","+failed.Files[0].Path+","+failed.Failure.Screenshot.Path+",1\r\n")
}
