package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func withoutServer(t *testing.T) harness.Settings {
	t.Helper()
	settings := harness.Settings{"DATA_DIR": filepath.Join(t.TempDir(), "data")}
	t.Cleanup(func() { printed(t, harness.Run(t, settings, "stop")) })
	return settings
}

func TestASkillsCommandStartsAServerAndDoesAJob(t *testing.T) {
	t.Parallel()
	settings, project, web := withoutServer(t), filepath.Join(t.TempDir(), "ann's shop"), site.Start(t)
	path := filepath.Join(project, "SKILL.md")
	install := func(folder string, more ...string) harness.Outcome {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		command := harness.Command(t, settings, append([]string{"install", "claude-code", "--skill", "--dev", "--file", path}, more...)...)
		command.Dir = folder
		return harness.Finish(t, command)
	}
	harness.Contains(t, printed(t, install(project)), "Added Spyglass")
	harness.Contains(t, printed(t, install(project)), "Nothing was changed")
	printed(t, install(project+"2"))
	failsWith(t, install(project, "--agent-llm-api-key=sk-1234"), 2, "the model reads the skill")
	failsWith(t, harness.Run(t, settings, "install", "lmstudio", "--skill"), 2, "no shell")
	skill, _ := os.ReadFile(path)
	harness.Contains(t, string(skill), `ann'\''s shop,`, `ann'\''s shop2`)

	call, _, _ := strings.Cut(strings.SplitN(string(skill), "```sh\n", 2)[1], " OPERATION")
	shell := func(arguments string) harness.Outcome {
		command := exec.Command("sh", "-c", call+" "+arguments)
		command.Env = harness.Command(t, settings).Env
		return harness.Finish(t, command)
	}
	// Each example must name an operation, and only arguments that it has.
	for _, example := range regexp.MustCompile("`((?:browser|script|fetch|web)_[^`]*)`").FindAllStringSubmatch(string(skill), -1) {
		help := printed(t, shell(strings.Fields(example[1])[0]+" --help"))
		for _, argument := range regexp.MustCompile(` (\w+)=`).FindAllStringSubmatch(example[1], -1) {
			harness.Contains(t, help, "\n  "+argument[1]+" ")
		}
	}

	var first sync.WaitGroup
	for range 3 {
		first.Go(func() { shell("script_list") })
	}
	first.Wait()
	harness.Contains(t, printed(t, shell("browser_navigate url="+web.Page(orderForm))), "Item")
	harness.Contains(t, printed(t, shell("browser_fill ref=e1 value=saw submit=true")), "/received?item=saw")
	printed(t, shell(`script_record name=job parameters='{"item":"saw"}'`))
	printed(t, shell(`script_run name=job params='{"item":"axe"}'`))
	failsWith(t, harness.Run(t, settings, "call", "--allowed-domains=example.com", "script_list"), 2, "another SPYGLASS_ALLOWED_DOMAINS", "spyglass stop")

	harness.Contains(t, printed(t, harness.Run(t, settings, "stop")), "Stopped")
	failsWith(t, harness.Run(t, settings, "call", "server_health"), 3, "no server is running")
	harness.Contains(t, printed(t, harness.Run(t, settings, "uninstall", "claude-code", "--skill", "--file", path)), "Removed")
	if _, err := os.Stat(path); err == nil {
		t.Error("the skill is still there")
	}
}

func TestAServerThatACallStartedStopsWhenItHasNoWork(t *testing.T) {
	t.Parallel()
	settings := withoutServer(t)
	call := func(args ...string) harness.Outcome {
		return harness.Run(t, settings, append([]string{"call", "--keep-server=2s"}, args...)...)
	}
	failsWith(t, call("--keep-server=0", "script_list"), 3, "no server is running")
	failsWith(t, call("--agent-models-file=missing.json", "script_list"), 3, "did not start", "missing.json")
	printed(t, call("script_save", "name=tick", "source=async function run() {}"))
	printed(t, call("schedule_save", "name=tick", "script=tick", "cron=@every 1s"))

	// The log tells of its runs without a call, which would keep the server too.
	harness.Eventually(t, "runs for longer than it is kept", func() bool {
		log, _ := os.ReadFile(filepath.Join(settings["DATA_DIR"], "logs", "current.log"))
		return strings.Count(string(log), `"kind":"schedule.ran"`) >= 5
	})
	printed(t, call("schedule_pause", "name=tick"))
	harness.Eventually(t, "the server to stop", func() bool {
		_, err := os.Stat(filepath.Join(settings["DATA_DIR"], "server.json"))
		return err != nil
	})
}
