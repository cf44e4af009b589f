//go:build linux

package apps

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"spyglass/tests/harness"
)

// saveTimeout is how long an application may take to store what its page has sent.
const saveTimeout = 5 * time.Second

// NewPlayer connects to a new private session, which is closed when the test ends.
func NewPlayer(t harness.T, server *harness.Server, site *Site) *Player {
	t.Helper()
	session := "job-" + rand.Text()
	files := filepath.Join(server.DataDir, "files")
	must(t, os.MkdirAll(files, 0o700))
	t.Cleanup(func() { _, _ = server.Try("browser_close", harness.Args{"session": session}) })
	return &Player{URL: site.URL, t: t, client: server.For(t).MCP(harness.Revision2025, "?session="+session).ClientSession, files: files, session: session}
}

// Verify runs the job's check until it passes or the time is up, since a page may save in the background.
func (j Job) Verify(t harness.T, outcome Outcome, in Params) {
	t.Helper()
	var err error
	deadline := time.Now().Add(saveTimeout)
	harness.Eventually(t, j.Name, func() bool {
		err = j.Check(outcome, in)
		return err == nil || time.Now().After(deadline)
	})
	if err != nil {
		t.Fatalf("every call succeeded, but the job isn't done: %v", err)
	}
}
