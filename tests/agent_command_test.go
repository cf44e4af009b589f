package tests

import (
	"os"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

func TestTheAgentCommandFindsALocalModel(t *testing.T) {
	t.Parallel()
	model, stopped := startModel(t, scripted.Options{}), startModel(t, scripted.Options{})
	stopped.Close()
	model.Play("Read the sign", scripted.Call("browser_navigate", "url", site.Start(t).Page("<p>Open until six")), scripted.Finish("Until six."))
	done := harness.Run(t, harness.Settings{"AGENT_LLM_LOCAL_URLS": stopped.URL + "," + model.URL, "ALLOW_PRIVATE_NETWORK": "true"}, "agent", "Read", "the", "sign")
	harness.Contains(t, done.Stderr, "Using "+scripted.ModelID, "step 1: browser_navigate", "step 2: finish", "succeeded")
	if done.Stdout != "Until six.\n" || done.ExitCode != 0 {
		t.Errorf("got %+v", done)
	}

	none := harness.Run(t, harness.Settings{"AGENT_LLM_LOCAL_URLS": stopped.URL}, "agent", "Read the sign")
	harness.Contains(t, none.Stderr, stopped.URL, "SPYGLASS_AGENT_LLM_URL", "models.json")
	if none.ExitCode != 1 {
		t.Errorf("got %+v", none)
	}
}

func TestTheAgentCommandPrintsStepsAsTheyHappenAndCancels(t *testing.T) {
	t.Parallel()
	r := startAgents(t, scripted.Options{}, nil)
	hold := scripted.NewHold()
	r.model.Play("Ponder", scripted.Call("note", "text", "Begun."), scripted.Finish("Never.").Held(hold))
	command := harness.Command(t, r.Settings, "agent", "Ponder")
	steps, err := os.Create(t.TempDir() + "/steps")
	if err != nil {
		t.Fatal(err)
	}
	defer steps.Close()
	command.Stderr = steps
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the first step", func() bool {
		printed, _ := os.ReadFile(steps.Name())
		return strings.Contains(string(printed), "step 1: note")
	})
	awaitSignal(t, "the second step", hold.Reached)
	if err := command.Process.Signal(os.Interrupt); err != nil || command.Wait() == nil {
		t.Errorf("it exited as if the task was done, or: %v", err)
	}
	r.Call("agent_status", nil).Has("was cancelled")
}

func TestDoctorChecksTheModel(t *testing.T) {
	t.Parallel()
	model := startModel(t, scripted.Options{Key: "the-right-key"})
	model.Play("ping", scripted.Call("ping", "word", "pong"), scripted.Turn{Text: "Received."}, scripted.Turn{Text: "pong"})
	settings := harness.Settings{"AGENT_LLM_URL": model.URL, "AGENT_LLM_API_KEY": "the-right-key", "BROWSER_MODE": "disabled"}
	harness.Contains(t, harness.Run(t, settings, "doctor").Stdout, "ok    model", scripted.ModelID, model.URL+" answers")
	harness.Contains(t, harness.Run(t, settings, "doctor", "--ping").Stdout, "it called a tool")
	harness.Contains(t, harness.Run(t, settings, "doctor", "--ping").Stdout, "FAIL  model", "did not call the tool")

	settings["AGENT_LLM_API_KEY"] = "the-wrong-key"
	refused := harness.Run(t, settings, "doctor")
	harness.Contains(t, refused.Stdout, "FAIL  model", "refused the API key")
	harness.Lacks(t, refused.Stdout, "the-wrong-key")
}
