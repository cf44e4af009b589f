// Clients proves the specification from outside Go. It generates a Python and a TypeScript client, type-checks
// an example of each and has it record and replay a job, and then lets schemathesis make up requests.
package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
	"spyglass/tests/site"
)

const token = "a-token-for-the-clients"

// workshop is a folder with this one's files and tools, in which the clients are generated.
type workshop struct {
	t             harness.T
	dir           string
	specification string
}

func main() {
	harness.Main(func(t harness.T) {
		w := newWorkshop(t)
		for name, check := range map[string]func(){"examples": w.examples, "schemathesis": w.schemathesis} {
			if len(os.Args) == 1 || slices.Contains(os.Args[1:], name) {
				check()
				fmt.Println(name, "passed")
			}
		}
	})
}

func newWorkshop(t harness.T) workshop {
	w := workshop{t, t.TempDir(), filepath.Join(harness.Root(), "openapi", "openapi.yaml")}
	source := filepath.Join(harness.Root(), "tests", "clients")
	w.run("cp", filepath.Join(source, "example.py"), filepath.Join(source, "example.ts"), filepath.Join(source, "package.json"),
		filepath.Join(source, "python.yaml"), filepath.Join(source, "schemathesis.toml"), ".")
	w.run("ln", "-s", filepath.Join(source, "node_modules"))
	tools := []string{filepath.Join(harness.Root(), ".cache", "clients", "python", "bin"), filepath.Join(source, "node_modules", ".bin"), os.Getenv("PATH")}
	if err := os.Setenv("PATH", strings.Join(tools, string(os.PathListSeparator))); err != nil {
		t.Fatalf("%v", err)
	}
	return w
}

func (w workshop) run(program string, args ...string) {
	command := exec.CommandContext(w.t.Context(), program, args...)
	command.Dir, command.Env = w.dir, append(os.Environ(), "SPYGLASS_AUTH_TOKEN="+token)
	if output, err := command.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v\n%s", program, err, output)
	} else if program == "schemathesis" {
		fmt.Printf("%s", output)
	}
}

func (w workshop) examples() {
	var mu sync.Mutex
	var orders []string
	shop := site.Start(w.t)
	shop.HandleFunc("POST /order", func(reply http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		orders = append(orders, r.FormValue("item"))
		fmt.Fprint(reply, "Ordered")
	})
	page := shop.Page(`<form method=post action=/order><label>Item <input name=item></label><button>Order</button></form>`)
	server := harness.Start(w.t, harness.Settings{"AUTH_TOKEN": token, "ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1"})

	w.run("openapi-python-client", "generate", "--path", w.specification, "--config", "python.yaml", "--meta", "none", "--output-path", "spyglass")
	w.run("mypy", "--strict", "--follow-imports", "silent", "example.py")
	w.run("python", "example.py", server.URL, page)

	w.run("openapi-typescript", w.specification, "--default-non-nullable=false", "--output", "spyglass.d.ts")
	w.run("tsc", "--strict", "--target", "es2022", "--module", "nodenext", "--types", "node", "example.ts")
	w.run("node", "example.js", server.URL, page)

	mu.Lock()
	defer mu.Unlock()
	if want := []string{"saw", "axe", "rake", "hoe"}; !slices.Equal(orders, want) {
		w.t.Fatalf("the shop got %q, and not %q", orders, want)
	}
}

// schemathesis gets a server whose guard refuses every address: the one that is allowed is private.
func (w workshop) schemathesis() {
	model, engine := scripted.Start(scripted.Options{}), site.Start(w.t)
	w.t.Cleanup(model.Close)
	server := harness.Start(w.t, harness.Settings{
		"AUTH_TOKEN": token, "ALLOWED_DOMAINS": "127.0.0.1", "ACTION_TIMEOUT_MS": "50", "NAVIGATION_TIMEOUT_MS": "1000", "AGENT_LLM_URL": model.URL, "AGENT_WAIT_SECONDS": "1",
		"SEARCH_ENGINES": "searxng", "SEARXNG_URL": engine.URL + "/search", "LOG_LEVEL": "error", "LOG_FILE_LEVEL": "error",
	})
	server.Call("browser_navigate", harness.Args{"session": "fuzz", "url": "about:blank"})
	server.Call("script_save", harness.Args{"name": "job", "source": "async function run() { return 1 }"})
	server.Call("schedule_save", harness.Args{"name": "job", "script": "job", "cron": "@yearly"})
	batch := server.Call("script_batch_start", harness.Args{"name": "job", "params": []harness.Args{{}}}).Field("batch_id")
	if err := os.Setenv("BATCH", fmt.Sprint(batch)); err != nil {
		w.t.Fatalf("%v", err)
	}
	w.run("schemathesis", "run", w.specification, "--url", server.URL, "--header", "Authorization: Bearer "+token)
	server.Call("server_health", nil)
}
