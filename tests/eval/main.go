// Eval gives a model a dozen jobs with known answers, on a site on loopback, and
// prints its successes, steps and tokens. It uses the model that Spyglass would.
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"spyglass/api"
	"spyglass/internal/config"
	"spyglass/internal/jobs"
	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

func main() {
	standIn := flag.Bool("scripted", false, "Play the known solutions in place of a model. This checks the jobs, and scores nothing.")
	only := flag.String("only", "", "Run only the jobs whose name holds this text.")
	flag.Parse()
	harness.Main(func(t harness.T) { evaluate(t, os.Stdout, *standIn, *only) })
}

// evaluate returns how many jobs were done right.
func evaluate(t harness.T, out io.Writer, standIn bool, only string) (passed int) {
	web := site.Start(t)
	publish(web)
	all := allJobs(web)
	settings := usersModel
	if standIn {
		settings = func(t harness.T) harness.Settings { return scriptedModel(t, all) }
	}
	server := startServer(t, web, settings(t))

	const row = "%-24s %-15s %5v %8v %8v  %s\n"
	fmt.Fprintf(out, row, "job", "tool", "steps", "tokens", "seconds", "result")
	var tried, steps, tokens int
	var model string
	for _, job := range all {
		if !strings.Contains(job.name, only) {
			continue
		}
		run, verdict := perform(t, server, job), "ok"
		if run.Status != jobs.Completed {
			verdict = "FAIL: " + run.Error
		} else if err := job.check(server, run); err != nil {
			verdict = "FAIL: " + strings.Join(strings.Fields(err.Error()), " ")
		} else {
			passed++
		}
		tried, steps, tokens, model = tried+1, steps+run.Steps, tokens+run.Usage.TotalTokens, cmp.Or(run.Model, model)
		fmt.Fprintf(out, row, job.name, job.tool, run.Steps, run.Usage.TotalTokens, fmt.Sprintf("%.1f", float64(run.DurationMS)/1000), verdict)
	}
	fmt.Fprintf(out, "\n%s: %d of %d right, in %d steps and %d tokens.\n", model, passed, tried, steps, tokens)
	if standIn {
		fmt.Fprintln(out, "That was a script of the known solutions, and is no model's score.")
	}
	return passed
}

// startServer keeps the model on the fixture site, whatever it decides to open.
func startServer(t harness.T, web *site.Site, settings harness.Settings) *harness.Server {
	settings["ALLOW_PRIVATE_NETWORK"], settings["ALLOWED_DOMAINS"] = "true", "127.0.0.1,localhost"
	settings["SEARCH_ENGINES"], settings["SEARXNG_URL"] = "searxng", web.URL+"/search"
	settings["AGENT_WAIT_SECONDS"], settings["AGENT_MAX_CONCURRENT"] = "60", "1"
	server := harness.Start(t, settings)
	if server.Call("server_capabilities", nil).Field("model") == nil {
		t.Fatalf("No model is configured. Set SPYGLASS_AGENT_LLM_URL, as docs/models.md shows.")
	}
	return server
}

func perform(t harness.T, server *harness.Server, job job) (run api.RunReply) {
	for reply := server.Call(job.tool, job.args); ; reply = server.Call("agent_wait", harness.Args{"run_id": run.ID}) {
		if err := json.Unmarshal(reply.JSON, &run); err != nil {
			t.Fatalf("%v", err)
		}
		if run.Status.Ended() {
			return run
		}
	}
}

// usersModel takes the user's agent settings and models file, and nothing else of theirs.
func usersModel(t harness.T) harness.Settings {
	settings := harness.Settings{}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "SPYGLASS_AGENT_") {
			settings[strings.TrimPrefix(name, "SPYGLASS_")] = value
		}
	}
	own, err := config.Load(nil)
	if err != nil {
		t.Fatalf("%v", err)
	}
	if _, err := os.Stat(own.Agent.ModelsFile); err == nil {
		settings["AGENT_MODELS_FILE"] = own.Agent.ModelsFile
	}
	return settings
}

func scriptedModel(t harness.T, all []job) harness.Settings {
	model := scripted.Start(scripted.Options{})
	t.Cleanup(model.Close)
	for _, job := range all {
		model.Play(fmt.Sprint(cmp.Or(job.args["task"], job.args["objective"])), job.solution...)
	}
	return harness.Settings{"AGENT_LLM_URL": model.URL}
}

// repeatFromPage finishes with what the pattern's group finds in the latest result, so the answer must really be there.
func repeatFromPage(pattern string) scripted.Turn {
	return scripted.Turn{Decide: func(request *scripted.Request) scripted.Turn {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(request.Last()); found != nil {
			return scripted.Finish(found[1])
		}
		return scripted.Finish("Not in: " + request.Last())
	}}
}
