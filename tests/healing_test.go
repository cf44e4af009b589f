package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
)

func TestAHealedSelectorIsKeptOnlyWhereThatIsSafe(t *testing.T) {
	t.Parallel()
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
		if err := os.Chmod(folder, 0o500); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = os.Chmod(folder, 0o700) }()
		heals(t, shop, "reworded").Has("Healed").Lacks("Version")
		show(shop).Has("Version: 1.")
	})
	t.Run("so does a file that a person has edited", func(t *testing.T) {
		s.editScripts(t)
		heals(t, shop, "reworded").Has("Healed").Lacks("better selectors")
		show(shop).Has("// Checked.", "Add to basket")
	})
}

func TestHealingNeverStandsInForMissingData(t *testing.T) {
	t.Parallel()
	server := startStudio(t, harness.Settings{})
	// changing opens a page whose body can be replaced for the next run.
	changing := func(s *studio, body string) func(string) {
		var current atomic.Value
		current.Store(body)
		s.site.HandleFunc("/changing", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>", tell, current.Load()) })
		s.do("navigate", "url", s.site.URL+"/changing")
		return func(next string) { current.Store(next) }
	}
	button := func(name string) string { return `<p><button onclick="tell(textContent)">` + name + `</button></p>` }
	inStudio(t, server, "a name that is nearly the parameter", func(s *studio) {
		change := changing(s, button("Delete Ada Byron")+button("Delete John Adam")+button("Delete C#"))
		s.do("click", "selector", "button >> nth=0")
		s.record("parameters", harness.Args{"who": "Ada Byron"})
		s.stops("not_found", "who", "John Adams")
		s.stops("not_found", "who", "C")
		change(button("Remove John Adam") + button("Remove C#"))
		s.replays("Remove John Adam", "who", "John Adam")
	})
	inStudio(t, server, "two rows with the parameter", func(s *studio) {
		row := func(id string) string {
			return `<tr><td>Acme<td>` + id + `<td><a href="/cancel/` + id + `" onclick="tell('` + id + `'); return false">Cancel</a>`
		}
		change := changing(s, "<table>"+row("A17")+"</table>")
		s.do("click", "selector", "a")
		s.record("parameters", harness.Args{"customer": "Acme"})
		change("<table>" + row("A17") + row("B20") + "</table>")
		s.stops("ambiguous", "customer", "Acme")
	})
	inStudio(t, server, "the parameter in another column, or inside a longer name", func(s *studio) {
		table := func(customer, agent string) string {
			return `<table><tr><th>Customer<th>Agent<th><tr><td>Ash Co<td>Sam<td>` + button("Remind") + `<tr><td>` + customer + `<td>` + agent + `<td>` + button("Remind") + `</table>`
		}
		change := changing(s, table("Birch Ltd", "Kim"))
		s.do("click", "selector", "button >> nth=1")
		s.record("parameters", harness.Args{"customer": "Birch Ltd"})
		for _, changed := range []string{table("Cedar Co", "Birch Ltd"), table("<mark>Birch Ltd</mark> East", "Kim")} {
			change(changed)
			s.stops("another row", "customer", "Birch Ltd")
		}
	})
	inStudio(t, server, "a synonym or a namesake elsewhere", func(s *studio) {
		change := changing(s, `<div><h2>Cookies</h2><p>We use some.</p>`+button("Accept")+`<p>Thank you.</div>`)
		s.do("click", "selector", "button")
		s.record()
		for _, name := range []string{"Agree", "Accept"} {
			change(`<div><h2>Pending transfer</h2><p>It is for 5000.</p>` + button(name) + `<p>It can't be undone.</div>`)
			s.stops("no element is clearly that")
		}
	})
	inStudio(t, server, "a value that is gone, or has moved", func(s *studio) {
		change := changing(s, `<h1>Rake</h1><span class=price>18.50</span><p class=shipping>4.95 shipping</p>
			<table><tr><th>Shop<th>Stock<tr><td>Leeds<td>7<tr><td>York<td>9</table>`)
		s.do("get_text", "selector", ".price")
		s.do("get_text", "selector", "td >> nth=3")
		s.record()
		change(`<h1>Rake</h1><span class=price>19.00</span><table><tr><th>Shop<th>Aisle<th>Stock<tr><td>Leeds<td>1<td>7<tr><td>York<td>2<td>8</table>`)
		s.replays("").Has(`["19.00","8"]`)
		change(`<h1>Rake</h1><p class=shipping>4.95 shipping</p>`)
		s.stops("no element is clearly that")
	})
}
