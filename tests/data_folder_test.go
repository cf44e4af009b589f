package tests

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"spyglass/tests/harness"
)

// restoreDataFolder makes a data folder of the sample, and returns it with what its server replied then, by route.
func restoreDataFolder(t *testing.T) (dataDir string, replies map[string]map[string]any) {
	t.Helper()
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dataDir = filepath.Join(t.TempDir(), "data")
	must(nil, os.Mkdir(dataDir, 0o700))
	must(nil, os.CopyFS(dataDir, os.DirFS("testdata/data-folder")))
	dump, err := os.ReadFile(filepath.Join(dataDir, "spyglass.sql"))
	must(nil, err)
	db, err := sql.Open("sqlite", filepath.Join(dataDir, "spyglass.db"))
	must(nil, err)
	defer db.Close()
	must(db.ExecContext(t.Context(), string(dump)))
	// An old batch is deleted at the start.
	must(db.ExecContext(t.Context(), `UPDATE batches SET changed_at = $1`, time.Now().UnixMilli()))

	saved, err := os.ReadFile(filepath.Join(dataDir, "replies.json"))
	must(nil, err)
	must(nil, json.Unmarshal(saved, &replies))
	delete(replies["/v1/batches/batch-eqepo4hqylqg"], "finished_at")
	return dataDir, replies
}

func TestAStoredDataFolderOpensWhole(t *testing.T) {
	t.Parallel()
	dataDir, replies := restoreDataFolder(t)
	server := harness.Start(t, harness.Settings{"DATA_DIR": dataDir, "ALLOW_LOOPBACK": "true"})
	for route, stored := range replies {
		var served map[string]any
		if err := json.Unmarshal([]byte(server.HTTP(http.MethodGet, route, "").Body), &served); err != nil {
			t.Fatal(err)
		}
		for field, value := range stored {
			if !reflect.DeepEqual(served[field], value) {
				t.Errorf("%s: %s was %v, and is now %v", route, field, value, served[field])
			}
		}
	}

	// The button has another name than in the script, so the replay also needs the stored elements.
	desk := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.Method == http.MethodGet {
			fmt.Fprint(w, `<form method=post><label>Title <input name=title></label><button id=send>Send</button></form>`)
		} else if r.Header.Get("Cookie") == "sid=sample" && r.FormValue("title") == "Cracked pane" {
			fmt.Fprint(w, "<h1>Filed</h1>")
		}
	}))
	defer desk.Close()
	server.Call("script_run", harness.Args{
		"name": "ticket", "login": "desk", "params": harness.Args{"site": desk.URL, "title": "Cracked pane"},
	}).Has("Filed")
}
