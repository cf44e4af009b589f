package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"spyglass/doctor"
	"spyglass/internal/activity"
	"spyglass/internal/config"
)

type doctorCommand struct {
	Ping   bool `help:"Also ask the model to call a tool, and send it the result."`
	Search bool `help:"Also try each search engine."`
}

func (c doctorCommand) Run(ctx context.Context, flags config.Flags) error {
	fmt.Println("spyglass", currentVersion())
	failed := 0
	report := func(name, finding string, err error) {
		verdict := "ok"
		if err != nil {
			verdict, finding = "FAIL", err.Error()
			failed++
		}
		fmt.Printf("%-4s  %-8s  %s\n", verdict, name, strings.ReplaceAll(printable(finding), "\n", "\n"+strings.Repeat(" ", 16)))
	}

	// Every part is built, as some settings name files that are read only then.
	var p *parts
	settings, err := loadSettings(flags)
	if err == nil {
		p, err = assemble(settings, new(activity.Stream), nil)
	}
	if err != nil {
		report("settings", "", err)
		return errors.New("the other checks need settings that load")
	}
	defer p.close()
	if unknown := config.UnknownVariables(); unknown != nil {
		err = fmt.Errorf(`%s: no such setting, so it is ignored. "spyglass serve --help" lists them`, strings.Join(unknown, ", "))
	}
	report("settings", "valid; set: "+cmp.Or(strings.Join(settings.Given(), ", "), "none"), err)

	for _, check := range doctor.Checks(c.options(p)) {
		finding, err := check.Run(ctx)
		report(check.Name, finding, err)
	}
	if failed > 0 {
		return fmt.Errorf("%d of the checks failed", failed)
	}
	return nil
}

func (c doctorCommand) options(p *parts) doctor.Options {
	s := p.settings
	var engines []string
	if c.Search {
		engines = s.Web.SearchEngines
	}
	return doctor.Options{
		DataDir: s.DataDir, Folders: append([]string{s.Script.Dir, s.Security.LoginsDir, s.Browser.UserDataDir}, s.Security.AllowedFileRoots...),
		Client: p.client, BrowserDisabled: s.Browser.Mode == "disabled", Launch: launchOptions(s),
		Model: p.runs.Options().Model, Ping: c.Ping, Engines: engines,
		Port: s.HTTP.Port, Listen: func(ctx context.Context, port int) (net.Listener, error) { return listen(ctx, s, port) },
	}
}
