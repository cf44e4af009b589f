package tests

import (
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/process"
	"spyglass/tests/site"
)

func TestTheSessionThatIsMadeAheadIsEmptyAndOutlivesItsRenderer(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "LOG_LEVEL": "debug"})
	page := site.Start(t).Page(`<p id=found></p><script>
		found.textContent = [document.cookie, localStorage.length, sessionStorage.length, window.name, history.length].join('/')
		document.cookie = 'a=1'; localStorage.a = sessionStorage.a = window.name = 1</script>`)
	run := func() {
		t.Helper()
		wantScriptOutput(t, server.Call("script_trial", trial("await browser.goto('"+page+"'); return (await browser.extract({found: '#found'})).found")), `"/0/0//2"`)
	}
	run()
	run()

	// A command and its result are each logged. The first run made its own tab, and each made one for the next.
	harness.Eventually(t, "the spare tab", func() bool { return strings.Count(server.Output(), `"method":"Target.createTarget"`) == 6 })
	for _, p := range process.Descendants(server.Process.Pid) {
		if strings.Contains(p.Command(), "--type=renderer") {
			p.Kill()
		}
	}
	run()
}
