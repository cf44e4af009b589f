//go:build linux

package apps

import (
	"path/filepath"

	"spyglass/tests/harness"
)

var nodeRED = App{Name: "node-red", Start: nodeREDFrom("node-red"), StartEarlier: nodeREDFrom("node-red-2"), Jobs: nodeREDJobs}

func nodeREDFrom(module string) func(harness.T) *Site {
	return func(t harness.T) *Site { return startNodeRED(t, module) }
}

func startNodeRED(t harness.T, module string) *Site {
	s := newSite(t)
	s.configure(t, "flows.json", "flows.json")
	program := filepath.Join(install(t, "npm"), "node_modules", module, "red.js")
	serve(t, command("node", program, "--userDir", s.Dir, "--settings", s.configure(t, "settings.json", "node-red.json")), s.answers("/flows"))
	return s
}
