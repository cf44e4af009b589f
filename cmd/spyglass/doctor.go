package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"spyglass/agent/llm"
	"spyglass/browser"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/openapi"
)

type doctorCommand struct {
	Ping bool `help:"Also ask the model to call a tool."`
}

// examination is one run of the doctor. Each check returns what it found, or what is wrong and what to do.
type examination struct {
	flags    config.Flags
	ping     bool
	settings *config.Config
	parts    *parts
}

func (c doctorCommand) Run(ctx context.Context, flags config.Flags) error {
	e := &examination{flags: flags, ping: c.Ping}
	defer e.close()
	fmt.Println("spyglass", currentVersion())
	failed := 0
	for _, check := range []struct {
		name string
		run  func(context.Context) (string, error)
	}{
		{"settings", e.checkSettings},
		{"folders", e.checkFolders},
		{"browser", e.checkBrowser},
		{"model", e.checkModel},
		{"server", e.checkServer},
	} {
		verdict := "ok"
		finding, err := check.run(ctx)
		if err != nil {
			verdict, finding = "FAIL", err.Error()
			failed++
		}
		fmt.Printf("%-4s  %-8s  %s\n", verdict, check.name, strings.ReplaceAll(printable(finding), "\n", "\n"+strings.Repeat(" ", 16)))
		if e.parts == nil {
			return errors.New("the other checks need settings that load")
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of the checks failed", failed)
	}
	return nil
}

func (e *examination) close() {
	if e.parts != nil {
		e.parts.close()
	}
}

// checkSettings builds every part, as some settings name files that only their part reads.
func (e *examination) checkSettings(context.Context) (_ string, err error) {
	if e.settings, err = loadSettings(e.flags); err != nil {
		return "", err
	}
	if e.parts, err = assemble(e.settings, new(activity.Stream), nil); err != nil {
		return "", err
	}
	if unknown := config.UnknownVariables(); unknown != nil {
		return "", fmt.Errorf(`%s: no such setting, so it is ignored. "spyglass serve --help" lists them`, strings.Join(unknown, ", "))
	}
	return "valid; set: " + cmp.Or(strings.Join(e.settings.Given(), ", "), "none"), nil
}

func (e *examination) checkFolders(context.Context) (string, error) {
	s := e.settings
	for _, dir := range slices.Concat([]string{s.DataDir, s.Script.Dir, s.Browser.UserDataDir}, s.Security.AllowedFileRoots) {
		probe, err := os.CreateTemp(dir, ".doctor")
		// A missing folder is made on first use, which the nearest one above it must allow.
		for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
			probe, err = os.CreateTemp(dir, ".doctor")
		}
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
		if err != nil {
			return "", fmt.Errorf("can't write in %s: %w. Check its owner and its permissions", dir, cmp.Or(errors.Unwrap(err), err))
		}
	}
	return s.DataDir + " is private and can be written", nil
}

func (e *examination) checkServer(ctx context.Context) (string, error) {
	address, err := datadir.Find(ctx, e.settings.DataDir)
	if errors.Is(err, datadir.ErrNoServer) {
		listener, err := listen(ctx, e.settings, e.settings.HTTP.Port)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("not running; port %d is free", e.settings.HTTP.Port), listener.Close()
	}
	if err != nil {
		return "", err
	}
	if address.URL == "" {
		return fmt.Sprintf("running as process %d, with no port", address.PID), nil
	}
	if _, err := openapi.Dial(address.URL, address.Token).Call(ctx, "server_health", nil); err != nil {
		return "", err
	}
	return fmt.Sprintf("running at %s as process %d", address.URL, address.PID), nil
}

func (e *examination) checkBrowser(ctx context.Context) (string, error) {
	if e.settings.Browser.Mode == "disabled" {
		return "disabled, so only search and fetch work", nil
	}
	started := time.Now()
	found, err := callFor[browser.Diagnosis](ctx, e.parts.client, "browser_doctor", nil)
	if err != nil {
		return "", err
	}
	finding := fmt.Sprintf("%s opened a tab in %.1f s", cmp.Or(found.Executable, "the browser at SPYGLASS_BROWSER_URL"), time.Since(started).Seconds())
	if found.Profile == "" {
		return finding, nil
	}
	// The data folder's own server has every right to the profile.
	if _, absent := datadir.Find(ctx, e.settings.DataDir); absent != nil {
		err = launchOptions(e.settings).CheckProfileFree(ctx)
	}
	return finding + "\nits profile is " + found.Profile, err
}

func (e *examination) checkModel(ctx context.Context) (string, error) {
	// A local server may have to load the model first.
	const pingPatience = 3 * time.Minute
	model := e.parts.runs.Options().Model
	switch {
	case model == nil && e.ping:
		return "", llm.ErrNoModel
	case model == nil:
		return "none, so the agent tools are off. Set SPYGLASS_AGENT_LLM_URL to have them", nil
	}
	finding, err := describeModel(ctx, model)
	if err != nil || !e.ping {
		return finding, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pingPatience, fmt.Errorf("the model gave no reply in %v. Look in its server's log", pingPatience))
	defer cancel()
	started := time.Now()
	err = model.Ping(ctx)
	return fmt.Sprintf("%s\nit called a tool in %.1f s", finding, time.Since(started).Seconds()), err
}
