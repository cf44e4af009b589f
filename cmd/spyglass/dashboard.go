package main

import (
	"context"
	"fmt"
	"net/url"
	"os"

	"spyglass/bridge"
	"spyglass/internal/config"
	"spyglass/internal/openlink"
)

type dashboardCommand struct {
	Print bool `help:"Print the link, which holds the token, and open nothing."`
}

func (c dashboardCommand) Run(ctx context.Context, settings *config.Config) error {
	address, err := findRunning(ctx, settings)
	if err == nil {
		_, err = bridge.Dial(address, settings.DataDir)
	}
	if err != nil {
		return exitError{err, exitNoServer}
	}
	link := signInLink(address.URL, address.Token)
	if !c.Print {
		if err = openlink.Open(ctx, link); err == nil {
			fmt.Println("Opened", address.URL+"/")
			return nil
		}
		fmt.Fprintf(os.Stderr, "No browser opened (%v). Open this link yourself:\n", err)
	}
	fmt.Println(link)
	return nil
}

func signInLink(server, token string) string { return server + "/?token=" + url.QueryEscape(token) }
