package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"spyglass/tests/driver"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

var exportedTasks = strings.Fields(`autocomplete codemirror-editor confirm-dialog custom-select form hash-route hover-menu
	hidden-upload new-tab shadow-open styled-checkbox tinymce-frame`)

// outcomeCheck follows an exported test, which stays as it is, and looks for the task's last words in every frame.
const outcomeCheck = `
test.afterEach(({ context }) => expect.poll(async () => {
  const frames = context.pages().flatMap((page) => page.frames());
  return (await Promise.all(frames.map((frame) => frame.locator('body').ariaSnapshot()))).join(' ');
}).toContain(%q));
`

func TestExportedTestsPassUnderPlaywright(t *testing.T) {
	t.Parallel()
	tasks, err := driver.Tasks(os.DirFS(filepath.Join(site.Dir(), "tasks")))
	if err != nil {
		t.Fatal(err)
	}
	shop, files, project := site.Start(t), t.TempDir(), t.TempDir()
	server := harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,localhost", "ALLOWED_FILE_ROOTS": files})
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(project, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tasks = slices.DeleteFunc(tasks, func(task driver.Task) bool { return !slices.Contains(exportedTasks, task.Name) })
	for _, task := range tasks {
		client := server.MCP(harness.Revision2025, "?session="+task.Name)
		player := driver.Player{Session: client.ClientSession, Dialect: driver.Spyglass{}, Files: files, SearchTimeout: harness.Timeout / 4}
		if err := player.Play(t.Context(), shop.URL+"/task/"+task.Name, task.Steps); err != nil {
			t.Fatal(err)
		}
		source := server.Call("browser_steps", harness.Args{"session": task.Name, "format": "playwright"}).Text
		write(task.Name+".spec.mjs", source+fmt.Sprintf(outcomeCheck, task.Steps[len(task.Steps)-1].Text))
		client.Call("browser_close", nil)
	}
	write("playwright.config.mjs", fmt.Sprintf(`export default { workers: 1, timeout: 20_000, expect: { timeout: 10_000 }, use: { launchOptions: { executablePath: %q,
		args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'] } } }`, installedBrowser(t)))
	modules := filepath.Join(harness.Root(), "tests", "node_modules")
	if err := os.Symlink(modules, filepath.Join(project, "node_modules")); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("node", filepath.Join(modules, "@playwright", "test", "cli.js"), "test", "--reporter=line")
	command.Dir, command.Env = project, append(os.Environ(), "GIFT_CARD_NUMBER=6001 2345")
	output, err := command.CombinedOutput()
	if passed := fmt.Sprintf("%d passed", len(tasks)); err != nil || !strings.Contains(string(output), passed) {
		t.Fatalf("want %s: %v\n%s", passed, err, output)
	}
}
