// Package doctor checks that this machine can run Spyglass as it is configured.
// Each check returns what it found, or an error that says what is wrong and what to do.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"spyglass/agent/llm"
	"spyglass/browser"
	"spyglass/browser/chromium"
	"spyglass/internal/datadir"
	"spyglass/internal/words"
	"spyglass/openapi"
)

// pingTimeout is long because a local server may have to load the model first.
const pingTimeout = 3 * time.Minute

// Options are the things to check.
type Options struct {
	DataDir string
	// Folders must be writable too.
	Folders []string

	// Client reaches a Spyglass in this process.
	Client          *openapi.Client
	BrowserDisabled bool
	Launch          chromium.Options

	// Model is nil if none is configured.
	Model *llm.Client
	// Ping also asks the model to call a tool, and sends it the result.
	Ping bool
	// Engines are the search engines to try.
	Engines []string

	Port int
	// Listen opens a port as the server would.
	Listen func(ctx context.Context, port int) (net.Listener, error)
}

// Check is one line of the report.
type Check struct {
	Name string
	Run  func(context.Context) (finding string, err error)
}

// Checks lists the checks in the order of the report.
func Checks(o Options) []Check {
	checks := []Check{{"folders", o.checkFolders}, {"browser", o.checkBrowser}, {"model", o.checkModel}, {"server", o.checkServer}}
	for _, engine := range o.Engines {
		checks = append(checks, Check{"search", func(ctx context.Context) (string, error) { return o.checkEngine(ctx, engine) }})
	}
	return checks
}

func (o Options) checkEngine(ctx context.Context, engine string) (string, error) {
	const query = "green tea"
	found, err := openapi.CallFor[struct{ Results []any }](ctx, o.Client, "web_search", map[string]any{"query": query, "engine": engine})
	if err == nil && len(found.Results) == 0 {
		err = fmt.Errorf("%s: found nothing for %q.", engine, query)
	}
	if err != nil {
		return "", fmt.Errorf("%w If that lasts, take it out of SPYGLASS_SEARCH_ENGINES", err)
	}
	return fmt.Sprintf("%s gave %s for %q", engine, words.Count(len(found.Results), "result"), query), nil
}

func (o Options) checkFolders(context.Context) (string, error) {
	for _, dir := range slices.Concat([]string{o.DataDir}, o.Folders) {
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
	return o.DataDir + " is private and can be written", nil
}

func (o Options) checkBrowser(ctx context.Context) (string, error) {
	if o.BrowserDisabled {
		return "disabled, so only search and fetch work", nil
	}
	started := time.Now()
	found, err := openapi.CallFor[browser.Diagnosis](ctx, o.Client, "browser_doctor", nil)
	if err != nil {
		return "", err
	}
	finding := fmt.Sprintf("%s opened a tab in %.1f s", cmp.Or(found.Executable, "the browser at SPYGLASS_BROWSER_URL"), time.Since(started).Seconds())
	if found.Profile == "" {
		return finding, nil
	}
	// A profile that is in use is a fault only if the data folder's own server isn't running.
	if _, absent := datadir.Find(ctx, o.DataDir); absent != nil {
		err = o.Launch.CheckProfileFree(ctx)
	}
	return finding + "\nits profile is " + found.Profile, err
}

func (o Options) checkModel(ctx context.Context) (string, error) {
	model := o.Model
	switch {
	case model == nil && o.Ping:
		return "", llm.ErrNoModel
	case model == nil:
		return "none, so the agent tools are off. Set SPYGLASS_AGENT_LLM_URL to have them", nil
	}
	if !o.Ping {
		return model.Describe(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pingTimeout, fmt.Errorf("the model gave no reply in %v. Look in its server's log", pingTimeout))
	defer cancel()
	started := time.Now()
	finding, err := model.Ping(ctx)
	return fmt.Sprintf("%s\nit called a tool and took its result in %.1f s", finding, time.Since(started).Seconds()), err
}

func (o Options) checkServer(ctx context.Context) (string, error) {
	address, err := datadir.Find(ctx, o.DataDir)
	if errors.Is(err, datadir.ErrNoServer) {
		listener, err := o.Listen(ctx, o.Port)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("not running; port %d is free", o.Port), listener.Close()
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
