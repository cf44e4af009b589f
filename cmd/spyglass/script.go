package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"spyglass/api"
	"spyglass/internal/config"
	"spyglass/internal/nesting"
	"spyglass/openapi"
	"spyglass/script"
)

type scriptCommand struct {
	Run scriptRunCommand `cmd:"" help:"Run a saved script, and print its output as JSON."`
}

type scriptRunCommand struct {
	Name      string   `arg:"" help:"The script's name."`
	Params    []string `arg:"" optional:"" name:"key=value" sep:"none" help:"Its parameters. Write a list or an object as JSON."`
	Login     string   `placeholder:"NAME" help:"Start signed in, with this saved login."`
	URL       string   `help:"Run it on the server at this address, with SPYGLASS_AUTH_TOKEN as its token."`
	eachFlags `embed:""`
}

func (scriptRunCommand) Help() string {
	return "It runs on the data folder's server, with that server's settings. When none runs, it starts a browser of its own."
}

func (c scriptRunCommand) Run(ctx context.Context, settings *config.Config) error {
	params, err := scriptParams(c.Params)
	if err != nil {
		return exitError{err, exitUsage}
	}
	if c.isBatch() {
		return c.runEach(ctx, settings, params)
	}
	client, done, err := c.connect(ctx, settings)
	if err != nil {
		return err
	}
	defer done()
	result, err := client.Call(ctx, "script_run", map[string]any{"name": c.Name, "params": params, "login": c.Login})
	if err != nil {
		return err
	}

	var reply struct {
		Output   json.RawMessage  `json:"output"`
		Log      []string         `json:"log"`
		Warnings []string         `json:"warnings"`
		Files    []script.File    `json:"files"`
		Healed   []script.Healing `json:"healed"`
	}
	if err := json.Unmarshal(result.JSON, &reply); err != nil {
		return err
	}
	for _, line := range reply.Log {
		fmt.Fprintln(os.Stderr, line)
	}
	for _, warning := range reply.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", printable(warning))
	}
	for _, healing := range reply.Healed {
		fmt.Fprintln(os.Stderr, "healed:", printable(healing.String()))
	}
	for _, file := range reply.Files {
		fmt.Fprintln(os.Stderr, "file:", printable(file.Path))
	}
	_, err = fmt.Println(string(nesting.Indent(reply.Output)))
	return err
}

func (c scriptRunCommand) connect(ctx context.Context, settings *config.Config, ifOwn ...func(*parts)) (client *openapi.Client, done func(), err error) {
	if c.URL == "" {
		return runningOrOwn(ctx, settings, ifOwn...)
	}
	client, err = dialURL(c.URL, settings)
	return client, func() {}, err
}

// scriptParams leaves each value as text. The script's declaration gives it its type.
func scriptParams(pairs []string) (map[string]any, error) {
	params := map[string]any{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not a parameter. Write it as key=value", pair)
		}
		if _, repeated := params[key]; repeated {
			return nil, fmt.Errorf(`%s is given twice. Write a list as JSON: %[1]s='["a","b"]'`, key)
		}
		params[key] = value
	}
	return params, nil
}

func (p *parts) wireScripts(options *api.Options) error {
	settings := p.settings.Script
	options.Scripts = script.New(script.Options{
		Dir: settings.Dir, CacheDir: filepath.Join(p.settings.DataDir, "cache"),
		MemoryMB: settings.MemoryMB, Timeout: settings.Timeout, MaxCalls: settings.MaxCalls, MaxConcurrent: settings.MaxConcurrent,
		Files: options.Files, DataDir: p.settings.DataDir,
	}, p.client, p.stream)
	p.onClose = append(p.onClose, options.Scripts.Close)
	return nil
}
