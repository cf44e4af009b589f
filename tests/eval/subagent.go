package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"spyglass/internal/config"
	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

// subAgent gives jobs to Spyglass, and keeps the model on the shop, whatever it decides to open.
func subAgent(t harness.T, shop *shop, settings harness.Settings) contender {
	settings["ALLOW_PRIVATE_NETWORK"], settings["ALLOWED_DOMAINS"] = "true", "127.0.0.1,localhost"
	settings["SEARCH_ENGINES"], settings["SEARXNG_URL"] = "searxng", shop.URL+"/search"
	settings["AGENT_WAIT_SECONDS"], settings["AGENT_MAX_CONCURRENT"], settings["AGENT_MAX_STEPS"] = "60", "1", strconv.Itoa(maxSteps)
	server := harness.Start(t, settings)
	if server.Call("server_capabilities", nil).Field("model") == nil {
		t.Fatalf("No model is configured. Set SPYGLASS_AGENT_LLM_URL, as docs/models.md shows.")
	}
	return func(job job) (attempt, bool) {
		a := attempt{server: server}
		for server.Call(job.tool, job.args).Decode(&a.Run); !a.Status.Ended(); {
			server.Call("agent_wait", harness.Args{"run_id": a.ID}).Decode(&a.Run)
		}
		if err := json.Unmarshal([]byte(server.HTTP(http.MethodGet, "/v1/runs/"+a.ID, "").Body), &a.RunHistoryReply); err != nil {
			t.Fatalf("%v", err)
		}
		return a, true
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
