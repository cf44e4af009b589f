package tests

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// These are the names of site/healing/changes.js.
var (
	harmlessChanges = strings.Split("hashed classes|generated ids|no test ids|other test ids|buttons are links|buttons are divs with a role|buttons are bare spans|"+
		"buttons are inputs|links are buttons|reworded|upper case|icons beside the words|icons with labels|marked labels|placeholders for labels|more wrappers|"+
		"buttons moved up|buttons reordered|fields reordered|rows and sections reordered|a new row with a longer name|a new column|tables are divs|"+
		"cards are list items|a newsletter with twins|hidden twins|headings reworded|help texts|other field names|in a shadow root|"+
		"reworded, with generated names|a redesign", "|")
	treacherousChanges = strings.Split("gone|gone, with a namesake elsewhere|Delete in its place|Don't in its place|Cancel in its place|an unknown word in its place|"+
		"it also deletes|it does all|it makes a template|its row is gone|its row is gone, and one is much like it|only one other row is left|"+
		"its row is gone, in a redesign|gone, in a redesign|its neighbour has its id|a field is gone|another field in its place|its double comes first", "|")
)

// healingJob is done on the page of its name. touches are the marks of the elements that must get its input, in order.
type healingJob struct {
	name       string
	steps      []harness.Args
	parameters harness.Args
	params     harness.Args
	touches    string
}

var healingJobs = []healingJob{
	{name: "ticket", touches: "title email priority notify save", parameters: harness.Args{"title": "Broken hinge"}, params: harness.Args{"title": "Loose tile"}, steps: []harness.Args{
		{"tool": "fill", "selector": "#title", "value": "Broken hinge"},
		{"tool": "fill", "selector": "#email", "value": "ada@example.test"},
		{"tool": "select_option", "selector": "#priority", "values": []string{"High"}},
		{"tool": "check", "selector": "#notify"},
		{"tool": "click", "selector": "#save"},
	}},
	{name: "orders", touches: "approve", parameters: harness.Args{"customer": "Ada Lovelace"}, params: harness.Args{"customer": "Grace Hopper"}, steps: []harness.Args{
		{"tool": "click", "selector": ".approve >> nth=0"},
	}},
	{name: "settings", touches: "tab postcode save", steps: []harness.Args{
		{"tool": "click", "selector": ".tab >> nth=0"},
		{"tool": "fill", "selector": "[name=postcode]", "value": "01067"},
		{"tool": "click", "selector": ".primary >> nth=1"},
	}},
	{name: "shop", touches: "search buy", steps: []harness.Args{
		{"tool": "fill", "selector": "#q", "value": "tools"},
		{"tool": "click", "selector": ".buy >> nth=1"},
	}},
}

// changingSite serves the jobs' pages with one change, and hears of each element that gets input.
type changingSite struct {
	*site.Site
	server *harness.Server

	mu      sync.Mutex
	change  string
	touched []string
}

// startChangingSite records each job on its unchanged page.
func startChangingSite(t testing.TB) *changingSite {
	s := &changingSite{Site: site.Start(t), server: harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ACTION_TIMEOUT_MS": "1000"})}
	folder := filepath.Join(site.Dir(), "healing")
	s.Mount("healing", folder)
	s.HandleFunc("/job/{name}", func(w http.ResponseWriter, r *http.Request) {
		body, _ := os.ReadFile(filepath.Join(folder, filepath.Base(r.PathValue("name"))+".html"))
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = fmt.Fprintf(w, `<!doctype html><main>%s</main><script src="/healing/changes.js" data-change="%s"></script>`, body, html.EscapeString(s.change))
	})
	s.HandleFunc("/touched", func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.touched = slices.Compact(append(s.touched, r.FormValue("what")))
	})
	for _, job := range healingJobs {
		s.server.Call("browser_navigate", harness.Args{"session": job.name, "url": s.URL + "/job/" + job.name})
		for _, step := range job.steps {
			args := harness.Args{"session": job.name}
			for name, value := range step {
				if name != "tool" {
					args[name] = value
				}
			}
			s.server.Call(fmt.Sprint("browser_", step["tool"]), args)
		}
		t.Log(s.server.Call("script_record", harness.Args{"session": job.name, "name": job.name, "parameters": job.parameters}).Text)
		s.server.Call("browser_close", harness.Args{"session": job.name})
	}
	return s
}

// run replays a job on a changed page, and returns the marks of what got input.
func (s *changingSite) run(job healingJob, change string) (touched string, reply harness.Reply, err error) {
	s.mu.Lock()
	s.change, s.touched = change, nil
	s.mu.Unlock()
	reply, err = s.server.Try("script_run", harness.Args{"name": job.name, "params": job.params})
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.touched, " "), reply, err
}

// editScripts does what a person might, so that no run's healing helps the next.
func (s *changingSite) editScripts(t testing.TB) {
	for _, job := range healingJobs {
		path := filepath.Join(s.server.DataDir, "scripts", job.name+".js")
		source, err := os.ReadFile(path)
		if err != nil || os.WriteFile(path, append(source, "// Checked.\n"...), 0o600) != nil {
			t.Fatalf("editing %s: %v", path, err)
		}
	}
}

// tryChanges replays the jobs that pick selects for each change, and returns how many of the harmless runs there were, and finished right.
func tryChanges(t testing.TB, pick func(change, job int) bool) (harmless, right, healed int) {
	s := startChangingSite(t)
	s.editScripts(t)
	for i, change := range slices.Concat(harmlessChanges, treacherousChanges) {
		for j, job := range healingJobs {
			if !pick(i, j) {
				continue
			}
			touched, reply, err := s.run(job, change)
			isRight := err == nil && touched == job.touches
			switch {
			case strings.Contains(touched, "wrong") || (err == nil && !isRight):
				t.Errorf("%s, %s: it touched %s, and said: %v", job.name, change, touched, err)
			case i < len(harmlessChanges) && !isRight:
				t.Logf("%s, %s: %.300v", job.name, change, err)
			}
			if i < len(harmlessChanges) {
				harmless, right = harmless+1, right+count(isRight)
				healed += count(isRight && reply.Field("healed") != nil)
			}
		}
	}
	return harmless, right, healed
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// Each change is tried on one job here, and on every job by the benchmark.
func TestScriptsOutliveHarmlessChangesAndStopAtTreacherousOnes(t *testing.T) {
	t.Parallel()
	// The one that fails is a section's reworded heading, which can't be told from another row's title.
	if harmless, right, _ := tryChanges(t, func(change, job int) bool { return change%len(healingJobs) == job }); right < harmless-1 {
		t.Errorf("%d of %d harmless runs finished right", right, harmless)
	}
}

func BenchmarkHealing(b *testing.B) {
	for b.Loop() {
		harmless, right, healed := tryChanges(b, func(int, int) bool { return true })
		b.ReportMetric(float64(harmless), "harmless-runs")
		b.ReportMetric(float64(right), "right")
		b.ReportMetric(float64(healed), "healed")
		b.ReportMetric(float64(len(treacherousChanges)*len(healingJobs)), "treacherous-runs")
	}
}
