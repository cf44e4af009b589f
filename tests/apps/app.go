//go:build linux

// Package apps runs real applications on loopback, and plays jobs on them through MCP.
package apps

import (
	"path/filepath"

	"spyglass/tests/harness"
)

// All lists the applications.
var All = []App{gitea, wordPress, phpMyAdmin, jupyterLab, nodeRED, agGrid}

// Every application has this one account.
const (
	User     = "tester"
	Password = "loopback-only-1"
)

// App is an application, and the jobs that are played on it.
type App struct {
	Name string
	// Start installs it if need be, and serves it with fresh data until the test ends.
	Start func(harness.T) *Site
	// StartEarlier, if set, does the same for an earlier major version.
	StartEarlier func(harness.T) *Site
	// SignIn comes before each job, since each has a new session. It is nil where there are no accounts.
	SignIn func(*Player)
	Jobs   []Job
}

// Params are the values that a job enters or looks for.
type Params map[string]string

// Job is a piece of work that a person might hand over. No job depends on another.
type Job struct {
	Name   string
	Params Params
	// SignedOut leaves signing in to Play.
	SignedOut bool
	// Recent is set when Play needs words that the earlier version lacks.
	Recent bool
	Play   func(p *Player, in Params)
	// Check asks the application whether the job has been done.
	Check  func(o Outcome, in Params) error
	Replay Replay
}

// Outcome is what a job leaves behind.
type Outcome struct {
	*Site
	// Downloads is the folder of the files that the browser has downloaded.
	Downloads string
	// Answer is what the job was asked to find out, if anything.
	Answer string
}

// StartSpyglass runs a server that can reach the applications, and nothing else.
func StartSpyglass(t harness.T) *harness.Server {
	t.Helper()
	return harness.Start(t, harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,localhost"})
}

// install returns the folder of something that the install script knows.
func install(t harness.T, name string) string {
	t.Helper()
	run(t, command(filepath.Join(harness.Root(), "tests", "apps", "install"), name))
	return filepath.Join(harness.Root(), ".cache", "apps", name)
}
