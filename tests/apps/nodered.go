//go:build apps && linux

package apps

import (
	"path/filepath"

	"spyglass/tests/harness"
)

var nodeRED = App{Name: "node-red", Start: startNodeRED, Jobs: nodeREDJobs}

func startNodeRED(t harness.T) *Site {
	s := newSite(t)
	s.configure(t, "flows.json", "flows.json")
	program := filepath.Join(install(t, "npm"), "node_modules", "node-red", "red.js")
	serve(t, command("node", program, "--userDir", s.Dir, "--settings", s.configure(t, "settings.json", "node-red.json")), s.answers("/flows"))
	return s
}
