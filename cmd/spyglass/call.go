package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"spyglass/bridge"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/internal/fault"
	"spyglass/openapi"
)

type callCommand struct {
	Operation string   `arg:"" optional:"" help:"The operation, such as browser_navigate. Without one, they are listed."`
	Arguments []string `arg:"" optional:"" name:"key=value" sep:"none" help:"Its arguments. Write an object as JSON, and a list as JSON or by repeating the key."`

	JSON   bool   `help:"Print the reply's JSON, or the error's, in place of its text."`
	Output string `short:"o" placeholder:"FILE" help:"Save the reply here, as for a screenshot."`
	URL    string `help:"Call the server at this address, with SPYGLASS_AUTH_TOKEN as its token."`

	KeepServer time.Duration `default:"30m" help:"If no server runs, start one that stops after this long with nothing to do. 0 starts none."`
}

func (callCommand) Help() string {
	return `For an operation's arguments: spyglass call OPERATION --help

Exit codes: 0 it worked, 1 it failed, 2 the command or its arguments are wrong, 3 no server answers.`
}

func (c callCommand) Run(ctx context.Context, settings *config.Config, flags config.Flags) error {
	arguments, err := parseArguments(c.Arguments)
	if err != nil {
		return exitError{err, exitUsage}
	}
	client, operations, err := c.connect(ctx, settings, flags)
	if c.Operation == "" {
		// Without a server, it lists all that one could have.
		printOperations(os.Stdout, operations)
		return nil
	}
	if err != nil {
		return err
	}
	if !has(operations, c.Operation) {
		return c.absent(ctx, client)
	}

	ctx = openapi.WithProgress(ctx, func(message string) { fmt.Fprintln(os.Stderr, printable(message)) })
	result, err := client.Call(ctx, c.Operation, arguments)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		return c.failed(problem)
	} else if err != nil {
		return err
	}
	return c.print(result)
}

var errOtherPolicy = errors.New("the running server has another")

func (c callCommand) connect(ctx context.Context, settings *config.Config, flags config.Flags) (*openapi.Client, []openapi.Tool, error) {
	var client *openapi.Client
	var err error
	if c.URL != "" {
		if client, err = dialURL(c.URL, settings); err != nil {
			return nil, nil, err
		}
	} else if client, err = c.dialOrStart(ctx, settings, flags); errors.Is(err, errOtherPolicy) {
		return nil, nil, exitError{err, exitUsage}
	} else if err != nil {
		return nil, nil, exitError{err, exitNoServer}
	}
	operations, err := client.Operations(ctx)
	if err != nil {
		return nil, nil, exitError{err, exitNoServer}
	}
	return client, operations, nil
}

// dialOrStart starts no server for a look at the operations, or for a probe of whether one runs.
func (c callCommand) dialOrStart(ctx context.Context, settings *config.Config, flags config.Flags) (*openapi.Client, error) {
	address, err := findRunning(ctx, settings)
	if errors.Is(err, datadir.ErrNoServer) && c.KeepServer > 0 && c.Operation != "" && c.Operation != "server_health" {
		if err = startInBackground(ctx, settings, flags, c.KeepServer); err == nil {
			address, err = findRunning(ctx, settings)
		}
	}
	if err != nil {
		return nil, err
	}
	// A flag that limits a server which this starts must not be dropped in silence when one runs already.
	given, err := settings.Variables(flags)
	for variable, digest := range settings.Policy() {
		if theirs, known := address.Policy[variable]; err == nil && given[variable] != "" && known && theirs != digest {
			err = fmt.Errorf(`%w %s. Leave that flag out, or end the server with "spyglass stop"`, errOtherPolicy, variable)
		}
	}
	if err != nil {
		return nil, err
	}
	return bridge.Dial(address, settings.DataDir)
}

// absent explains a missing operation: either a setting has turned it off, or it doesn't exist.
func (c callCommand) absent(ctx context.Context, client *openapi.Client) error {
	problem, ok := errors.AsType[*openapi.Problem](client.Check(ctx, c.Operation, nil))
	if ok && fault.Code(problem.Code) != fault.NotFound {
		return c.failed(problem)
	}
	return exitError{fmt.Errorf(`this server has no operation %q. "spyglass call" lists them`, c.Operation), exitUsage}
}

// parseArguments leaves each value as text. The operation's schema gives it its type.
func parseArguments(pairs []string) (map[string]any, error) {
	arguments := map[string]any{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not an argument. Write it as key=value", pair)
		}
		switch earlier := arguments[key].(type) {
		case nil:
			arguments[key] = value
		case []any:
			arguments[key] = append(earlier, value)
		default:
			arguments[key] = []any{earlier, value}
		}
	}
	return arguments, nil
}

func (c callCommand) failed(problem *openapi.Problem) error {
	if c.JSON {
		_ = json.NewEncoder(os.Stdout).Encode(problem)
	}
	err := fmt.Errorf("%s: %w", problem.Code, problem)
	if fault.Code(problem.Code) == fault.InvalidArgument {
		return exitError{err, exitUsage}
	}
	return err
}

func (c callCommand) print(result *openapi.Result) error {
	content := []byte(strings.TrimSuffix(result.Text, "\n") + "\n")
	switch {
	case result.JSON == nil:
		content = result.Data
		if result.Text != "" {
			fmt.Fprintln(os.Stderr, printable(result.Text))
		}
	case c.JSON:
		content = result.JSON
	}

	switch {
	case c.Output != "":
		return os.WriteFile(c.Output, content, 0o600)
	case isTerminal(os.Stdout) && result.JSON == nil:
		return exitError{fmt.Errorf("the reply is %s. Save it with --output FILE", result.MediaType), exitUsage}
	case isTerminal(os.Stdout):
		content = []byte(printable(string(content)))
	}
	_, err := os.Stdout.Write(content)
	return err
}
