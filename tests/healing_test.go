package tests

import (
	"os"
	"path/filepath"
	"testing"

	"spyglass/tests/harness"
)

func TestAHealedSelectorIsKeptOnlyWhereThatIsSafe(t *testing.T) {
	s := startChangingSite(t)
	orders, shop := healingJobs[1], healingJobs[3]
	heals := func(t *testing.T, job healingJob, change string) harness.Reply {
		t.Helper()
		touched, reply, err := s.run(job, change)
		if err != nil || touched != job.touches {
			t.Fatalf("it touched %q: %v", touched, err)
		}
		return reply
	}
	show := func(job healingJob) harness.Reply { return s.server.Call("script_get", harness.Args{"name": job.name}) }

	t.Run("a failed run stores nothing", func(t *testing.T) {
		if touched, _, err := s.run(orders, "its row is gone, in a redesign"); err == nil || touched != "" {
			t.Fatalf("it touched %q: %v", touched, err)
		} else {
			harness.Contains(t, err.Error(), `in the row "Grace Hopper", and no element is clearly that`)
		}
		show(orders).Has("Version: 1.")
	})
	t.Run("a successful one stores a version, with its parameters", func(t *testing.T) {
		heals(t, orders, "reworded").Has("Healed:", "line 3: used", "Version 2 has the better selectors")
		show(orders).Has("Version: 2.", `tr:has(:text-is(${quote(customer)})) >> role=button[name="Approve order"s]`)
		heals(t, orders, "reworded").Lacks("Healed")
	})
	t.Run("a batch heals too", func(t *testing.T) {
		s.change = "buttons are links"
		batch := s.server.Call("script_batch_start", harness.Args{"name": orders.name, "params": []harness.Args{orders.params, orders.params}, "concurrency": 1}).Field("batch_id")
		harness.Eventually(t, "the batch", func() bool {
			return s.server.Call("script_batch_get", harness.Args{"batch_id": batch}).Field("status") == "completed"
		})
		harness.Contains(t, string(s.server.Call("script_batch_results", harness.Args{"batch_id": batch}).JSON), `"healed"`)
		show(orders).Has("Version: 3.", "role=link")
	})
	t.Run("a script that an agent wrote learns its elements", func(t *testing.T) {
		written := healingJob{name: "written", touches: "save"}
		s.server.Call("script_save", harness.Args{"name": written.name, "source": `async function run() {
			await browser.goto('` + s.URL + `/job/ticket');
			await browser.click("#save");
		}`})
		heals(t, written, "").Lacks("Healed")
		if touched, _, err := s.run(written, "Delete in its place"); err == nil || touched != "" {
			t.Fatalf("it touched %q: %v", touched, err)
		}
		heals(t, written, "generated ids").Has("Version 2")
	})
	t.Run("a read-only folder stays as it is", func(t *testing.T) {
		folder := filepath.Join(s.server.DataDir, "scripts")
		if err := os.Chmod(folder, 0o500); err != nil { //nolint:gosec // It is a folder.
			t.Fatal(err)
		}
		defer func() { _ = os.Chmod(folder, 0o700) }() //nolint:gosec // It is a folder.
		heals(t, shop, "reworded").Has("Healed").Lacks("Version")
		show(shop).Has("Version: 1.")
	})
	t.Run("so does a file that a person has edited", func(t *testing.T) {
		s.editScripts(t)
		heals(t, shop, "reworded").Has("Healed").Lacks("better selectors")
		show(shop).Has("// Checked.", "Add to basket")
	})
}
