package tests

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"spyglass/tests/driver"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// TestTasks plays every page of site/tasks over MCP. With -v it shows the replies.
func TestTasks(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("node_modules"); err != nil {
		t.Fatalf(`the pages' widget libraries are missing. Run "make test-needs": %v`, err)
	}
	tasks, err := driver.Tasks(os.DirFS(filepath.Join(site.Dir(), "tasks")))
	if err != nil || len(tasks) == 0 {
		t.Fatalf("found %d tasks: %v", len(tasks), err)
	}
	shop, files := site.Start(t), t.TempDir()
	server := harness.Start(t, harness.Settings{
		"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,localhost", "ALLOWED_FILE_ROOTS": files,
	})
	for _, task := range tasks {
		t.Run(task.Name, func(t *testing.T) {
			client := server.For(t).MCP(harness.Revision2025, "?session="+task.Name)
			defer client.Call("browser_close", nil)
			player := driver.Player{Session: client.ClientSession, Dialect: driver.Spyglass{}, Files: files, SearchTimeout: harness.Timeout / 4}
			if err := player.Play(t.Context(), shop.URL+"/task/"+task.Name, task.Steps); err != nil {
				t.Error(err)
			}
			// The player retries, as a model would. Here nothing should need it.
			for _, reply := range player.Replies {
				if reply.Failed {
					t.Errorf("%s failed: %s", reply.Tool, reply.Text)
				}
			}
			t.Log("\n" + player.Transcript())
			if !t.Failed() {
				replayTask(t, server.For(t), task)
			}
		})
	}
}

// replayTask records what was just played, and runs that as it is. The page's text shows whether the job was done.
func replayTask(t *testing.T, server *harness.Server, task driver.Task) {
	server.Call("browser_get_text", harness.Args{"session": task.Name})
	var recorded struct {
		Source     string
		Parameters []struct{ Name, Example string }
	}
	server.Call("script_record", harness.Args{"session": task.Name, "name": task.Name}).Decode(&recorded)
	t.Log("\n" + recorded.Source)
	params := harness.Args{}
	for _, p := range recorded.Parameters {
		params[p.Name] = cmp.Or(p.Example, task.Steps[0].Text) // A card's number has no example.
	}
	output, _ := server.Call("script_run", harness.Args{"name": task.Name, "params": params}).Field("output").(string)
	harness.Contains(t, output, task.Steps[len(task.Steps)-1].Text)
}
