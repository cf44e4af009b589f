//go:build linux

// Container drives a page with the binary and Chromium under the limits of
// compose.yaml. It uses bubblewrap, so that it needs no Docker engine.
package main

import (
	"fmt"
	"os/exec"
	"strings"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// limits are those of the Dockerfile and compose.yaml. Bubblewrap adds an init
// and no-new-privileges by itself. The network stays the host's, for the site.
const limits = `--unshare-user --uid 1000 --gid 1000 --cap-drop ALL --disable-userns --unshare-pid --unshare-ipc --die-with-parent
	--ro-bind /usr /usr --ro-bind /etc /etc --ro-bind-try /bin /bin --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64
	--proc /proc --dev /dev --tmpfs /dev/shm --tmpfs /tmp --remount-ro / --chdir /data
	--clearenv --setenv PATH /opt:/usr/bin:/bin --setenv HOME /data
	--setenv SPYGLASS_DATA_DIR /data --setenv SPYGLASS_BROWSER_SANDBOX false`

func main() {
	harness.Main(func(t harness.T) {
		data := t.TempDir()
		confined := func(command ...string) *exec.Cmd {
			mounts := []string{"--bind", data, "/data", "--ro-bind", harness.Binary(t), "/opt/spyglass"}
			return exec.Command("bwrap", append(append(mounts, strings.Fields(limits)...), command...)...)
		}

		seen := harness.Finish(t, confined("sh", "-c", "id -u; cat /proc/self/status; touch /file"))
		harness.Contains(t, seen.Stdout+seen.Stderr, "1000\n", "CapEff:\t0000000000000000", "NoNewPrivs:\t1", "Read-only file system")

		shop := site.Start(t)
		server := harness.Launch(t, nil, confined("spyglass", "serve", "--http-port=0", "--allow-private-network", "--allowed-domains=127.0.0.1"))
		if health := harness.Finish(t, confined("spyglass", "call", "server_health")); health.ExitCode != 0 {
			t.Fatalf("the image's health check failed: %s", health.Stderr)
		}
		for _, session := range []string{"default", "private"} {
			server.Call("browser_navigate", harness.Args{"session": session, "url": shop.URL + "/task/button"})
			server.Call("browser_click", harness.Args{"session": session, "selector": "text=Add to basket"}).Has("Basket: 1 item")
			server.Call("browser_screenshot", harness.Args{"session": session})
		}
		server.Call("script_save", harness.Args{"name": "sum", "source": "async function run() { return 40 + 2 }"})
		server.Call("script_run", harness.Args{"name": "sum"}).Has("42")
		fmt.Println("Both browsers, a script and the health check work under the container's limits.")
	})
}
