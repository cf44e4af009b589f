package tests

import (
	"os"
	"path/filepath"
	"testing"

	"spyglass/tests/driver"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// TestTasks plays every page of site/tasks over MCP. With -v it shows the replies.
func TestTasks(t *testing.T) {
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
		})
	}
}
