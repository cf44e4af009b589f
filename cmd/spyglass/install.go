package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"spyglass/internal/config"
	"spyglass/internal/install"
)

// clientFile is the part of the command line that install and uninstall share.
type clientFile struct {
	Client string `arg:"" help:"One of: ${clients}."`
	File   string `type:"path" placeholder:"PATH" help:"Edit this file, such as a project's .mcp.json, instead of the client's usual one."`
	Skill  bool   `help:"In place of the MCP entry, an Agent Skill: the client uses spyglass call from its shell, with no list of tools."`
}

func (c clientFile) find() (install.Client, string, error) {
	client, err := install.Find(c.Client)
	if err != nil {
		return client, "", exitError{err, exitUsage}
	}
	if c.Skill {
		path, err := client.SkillFile()
		if err != nil {
			return client, "", exitError{err, exitUsage}
		}
		return client, cmp.Or(c.File, path), nil
	}
	if c.File != "" {
		return client, c.File, nil
	}
	path, err := client.File()
	return client, path, err
}

type installCommand struct {
	clientFile

	URL      string   `placeholder:"URL" help:"Connect to the server running at this address, with SPYGLASS_AUTH_TOKEN as its token."`
	Toolsets []string `placeholder:"GROUP" help:"Offer only these groups of tools, such as core,web."`
	Dev      bool     `help:"For testing a web application: open loopback, and add this folder to the file roots."`
	Print    bool     `help:"Show the entry, and change nothing."`
}

func (installCommand) Help() string {
	return "The client will start Spyglass by itself. Settings that you give here as flags go into its entry, as in:\n\n" +
		"\tspyglass install cursor --allow-private-network --browser-headless=false"
}

func (c installCommand) Run(settings *config.Config, flags config.Flags) error {
	client, path, err := c.find()
	if err != nil {
		return err
	}
	server, err := c.server(settings, flags)
	if err == nil && c.Dev {
		earlier := client.Variable(path, rootsVariable)
		if c.Skill {
			earlier = install.SkillFlag(path, "allowed-file-roots")
		}
		err = addDevSettings(server.Env, earlier, settings)
	}
	if err != nil {
		return exitError{err, exitUsage}
	}
	word, add := client.Sample, func(string) (install.Change, error) { return client.Add(path, server) }
	if c.Skill {
		word, add = install.Skill, func(text string) (install.Change, error) { return install.AddSkill(path, text) }
	}
	sample, err := word(server)
	if err != nil {
		return exitError{err, exitUsage}
	}
	if c.Print {
		fmt.Fprintf(os.Stderr, "For %s:\n", path)
		fmt.Print(sample)
		return nil
	}
	change, err := add(sample)
	if err != nil {
		return err
	}
	if !change.Changed {
		fmt.Printf("Spyglass is already in %s. Nothing was changed.\n", path)
		return nil
	}
	reportChange(client, "Added Spyglass to "+path, change)
	return nil
}

func (c installCommand) server(settings *config.Config, flags config.Flags) (install.Server, error) {
	server := install.Server{URL: c.URL, Toolsets: c.Toolsets}
	_, err := chooseToolsets(c.Toolsets)
	if err != nil {
		return server, err
	}
	if server.Executable, err = install.Executable(); err != nil {
		return server, err
	}
	server.Env, err = settings.Variables(flags)
	if c.URL != "" {
		server.Token = tokenFor(c.URL, settings)
		delete(server.Env, "SPYGLASS_AUTH_TOKEN")
	}
	return server, err
}

const rootsVariable = "SPYGLASS_ALLOWED_FILE_ROOTS"

// addDevSettings keeps the roots that an earlier entry has, as one entry serves all of a user's projects.
func addDevSettings(env map[string]string, earlier string, settings *config.Config) error {
	project, err := os.Getwd()
	if err != nil {
		return err
	}
	home, _ := os.UserHomeDir()
	for _, private := range []string{home, settings.DataDir} {
		if inside, err := filepath.Rel(project, private); err == nil && filepath.IsLocal(inside) {
			return fmt.Errorf("--dev would open %s to pages and models. Run it in your project's folder", private)
		}
	}
	if strings.Contains(project, ",") {
		return fmt.Errorf("%s can't be a file root, as a comma separates those. Rename the folder, or list it in the settings file", project)
	}
	roots := strings.Split(cmp.Or(env[rootsVariable], earlier, strings.Join(settings.Security.AllowedFileRoots, ",")), ",")
	if !slices.Contains(roots, project) {
		roots = append(roots, project)
	}
	env[rootsVariable], env["SPYGLASS_ALLOW_LOOPBACK"] = strings.Join(roots, ","), "true"
	return nil
}

type uninstallCommand struct{ clientFile }

func (c uninstallCommand) Run() error {
	client, path, err := c.find()
	if err != nil {
		return err
	}
	remove := client.Remove
	if c.Skill {
		remove = install.RemoveSkill
	}
	change, err := remove(path)
	if err != nil {
		return err
	}
	if !change.Changed {
		fmt.Printf("Spyglass is not in %s. Nothing was changed.\n", path)
		return nil
	}
	reportChange(client, "Removed Spyglass from "+path, change)
	return nil
}

func reportChange(client install.Client, what string, change install.Change) {
	fmt.Println(what)
	if change.Backup != "" {
		fmt.Println("The file as it was is in", change.Backup)
	}
	fmt.Printf("Restart %s for this to take effect.\n", client.Title)
}
