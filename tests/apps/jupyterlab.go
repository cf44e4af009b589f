//go:build linux

package apps

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"spyglass/tests/harness"
)

var jupyterLab = App{Name: "jupyterlab", Start: jupyterLabFrom("jupyterlab"), StartEarlier: jupyterLabFrom("jupyterlab-3"), SignIn: signInToJupyterLab, Jobs: jupyterLabJobs}

func jupyterLabFrom(name string) func(harness.T) *Site {
	return func(t harness.T) *Site { return startJupyterLab(t, filepath.Join(install(t, name), "bin")) }
}

func startJupyterLab(t harness.T, bin string) *Site {
	s := newSite(t)
	s.authorization = "token " + Password
	seedJupyterLab(t, s)
	cmd := command(filepath.Join(bin, "jupyter-lab"), "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port="+s.port,
		"--ServerApp.port_retries=0", "--ServerApp.root_dir="+s.path("files"), "--IdentityProvider.token="+Password,
		"--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
	cmd.Env = []string{"HOME=" + s.Dir, "PATH=" + bin + ":" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	serve(t, cmd, s.answers("/api/status"))
	return s
}

func seedJupyterLab(t harness.T, s *Site) {
	// Otherwise it asks whether to fetch news, until someone answers.
	s.write(t, ".jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings", `{"fetchNews": "false"}`)
	var limits strings.Builder
	for line := 1; line <= 440; line++ {
		fmt.Fprintf(&limits, "limit_%03d = %d\n", line, line*7919%10007)
	}
	for name, content := range map[string]string{
		"limits.py":          limits.String(),
		"bounds.py":          strings.ReplaceAll(limits.String(), " = ", " = 1"),
		"summary.py":         "print('draft')\n",
		"outline.txt":        "A first draft.\n",
		"bills.txt":          "Twine: 3.20\n",
		"options.json":       "{\"beds\": 2}\n",
		"paid/README.txt":    "Paid bills go here.\n",
		"report.py":          "print('draft')\n",
		"draft.txt":          "A first draft.\n",
		"receipts.txt":       "Twine: 3.20\n",
		"settings.json":      "{\"beds\": 4}\n",
		"archive/README.txt": "Old files go here.\n",
	} {
		s.write(t, "files/"+name, content)
	}
}
