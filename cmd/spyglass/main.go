// Spyglass gives AI agents the web: a browser, search, sub-agents and scripts, over MCP and REST.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"spyglass/internal/child"
	"spyglass/internal/config"
	"spyglass/internal/install"
	"spyglass/internal/readable"
	"spyglass/internal/sheet"
	"spyglass/script/sandbox"
)

// commandLine lists the commands. Run may ask for a context.Context, which ends
// at an interrupt, and for the *config.Config.
type commandLine struct {
	Serve     serveCommand     `cmd:"" help:"Serve REST, MCP, the dashboard and metrics on one port."`
	Stop      stopCommand      `cmd:"" help:"Stop the data folder's server."`
	MCP       mcpCommand       `cmd:"" name:"mcp" help:"Speak MCP on standard input and output, for a desktop client."`
	Dashboard dashboardCommand `cmd:"" help:"Open the running server's dashboard, signed in."`
	Token     tokenCommand     `cmd:"" help:"Print the token that lets a caller in."`
	Call      callCommand      `cmd:"" help:"Call any operation, or list them. It starts a server if none runs."`
	Doctor    doctorCommand    `cmd:"" help:"Check the settings, the folders, the browser and the model."`
	Agent     agentCommand     `cmd:"" help:"Have a model do a task on the web, and print each step."`
	Fetch     fetchCommand     `cmd:"" help:"Print a page or a PDF as Markdown."`
	Crawl     crawlCommand     `cmd:"" help:"Save a site's pages as a folder of Markdown."`
	Search    searchCommand    `cmd:"" help:"Search the web."`
	Script    scriptCommand    `cmd:"" help:"Run saved scripts."`
	Schedule  scheduleCommand  `cmd:"" help:"Have saved scripts run at set times."`
	Worker    workerCommand    `cmd:"" help:"Take jobs from a shared database."`

	Install   installCommand   `cmd:"" help:"Add Spyglass to an MCP client's configuration."`
	Uninstall uninstallCommand `cmd:"" help:"Take Spyglass out of an MCP client's configuration."`

	Version kong.VersionFlag `help:"Print the version."`
}

const description = `Spyglass gives AI agents the web: a browser, search, sub-agents and scripts.

Start with "spyglass install CLIENT" to connect an MCP client, or with "spyglass serve".
Every command also takes the settings that "spyglass serve --help" lists.`

// The exit codes.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitNoServer = 3
)

// exitError ends the process with a code other than exitFailed.
type exitError struct {
	error
	code int
}

// version is set by the linker for a release.
var version string

func main() {
	child.Dispatch(sandbox.Program, readable.HTMLProgram, readable.PDFProgram, sheet.Program)

	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "spyglass:", printable(err.Error()))
		if exit, ok := errors.AsType[exitError](err); ok {
			os.Exit(exit.code)
		}
		os.Exit(exitFailed)
	}
}

func run(args []string) error {
	parser := kong.Must(&commandLine{}, kong.Name("spyglass"), kong.Description(description),
		kong.Vars{"version": "spyglass " + currentVersion(), "clients": strings.Join(install.Names(), ", ")},
		kong.Help(printHelp), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	flags, args, err := config.SplitFlags(args, ownFlags(parser, args[0]))
	if err != nil {
		return exitError{err, exitUsage}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return exitError{fmt.Errorf("%w\nSee spyglass --help", err), exitUsage}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)
	command.BindTo(ctx, (*context.Context)(nil))
	command.Bind(flags)
	if err := command.BindSingletonProvider(loadSettings); err != nil {
		return err
	}
	return command.Run()
}

func loadSettings(flags config.Flags) (*config.Config, error) {
	settings, err := config.Load(flags)
	if err == nil {
		settings.Toolsets, err = chooseToolsets(settings.Toolsets)
	}
	if err != nil {
		return nil, exitError{err, exitUsage}
	}
	return settings, nil
}

// ownFlags lists a command's flags, as one may have a setting's name.
func ownFlags(parser *kong.Kong, command string) []string {
	var names []string
	for _, node := range parser.Model.Children {
		if node.Name == command {
			for _, flag := range node.Flags {
				names = append(names, "--"+flag.Name)
			}
		}
	}
	return names
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}
