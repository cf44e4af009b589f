package main

import (
	"fmt"
	"os"

	"spyglass/internal/config"
	"spyglass/internal/install"
)

// clientFile is the part of the command line that install and uninstall share.
type clientFile struct {
	Client string `arg:"" help:"One of: ${clients}."`
	File   string `type:"path" placeholder:"PATH" help:"Edit this file, such as a project's .mcp.json, instead of the client's usual one."`
}

func (c clientFile) find() (install.Client, string, error) {
	client, err := install.Find(c.Client)
	if err != nil {
		return client, "", exitError{err, exitUsage}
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
	if err != nil {
		return exitError{err, exitUsage}
	}
	sample, err := client.Sample(server)
	if err != nil {
		return exitError{err, exitUsage}
	}
	if c.Print {
		fmt.Fprintf(os.Stderr, "For %s:\n", path)
		fmt.Print(sample)
		return nil
	}
	change, err := client.Add(path, server)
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

type uninstallCommand struct{ clientFile }

func (c uninstallCommand) Run() error {
	client, path, err := c.find()
	if err != nil {
		return err
	}
	change, err := client.Remove(path)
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
