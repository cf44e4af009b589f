package driver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// WriteLauncher makes the browser that every server is given: Chromium, unable to look up any host but loopback.
func WriteLauncher(folder string) (string, error) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return "", fmt.Errorf("put chromium on PATH: %w", err)
	}
	flags := "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync" +
		" '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'"
	if os.Geteuid() == 0 {
		flags += " --no-sandbox"
	}
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' %s \"$@\"\n", strings.ReplaceAll(chromium, "'", `'\''`), flags)
	launcher := filepath.Join(folder, "chromium")
	return launcher, os.WriteFile(launcher, []byte(script), 0o700)
}
