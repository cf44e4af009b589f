package main

import (
	"context"
	"fmt"

	"spyglass/internal/config"
	"spyglass/internal/datadir"
)

type tokenCommand struct{}

func (tokenCommand) Help() string {
	return "It is the running server's, or else the one that the next start will use. " +
		`To change it, stop the server and delete the file "token" in the data folder.`
}

func (tokenCommand) Run(ctx context.Context, settings *config.Config) error {
	lease, running, err := claim(ctx, settings)
	if err != nil {
		return err
	}
	if lease == nil {
		fmt.Println(running.Token)
		return nil
	}
	defer lease.Release()
	token, err := serverToken(settings, lease)
	if err == nil {
		fmt.Println(token)
	}
	return err
}

func serverToken(settings *config.Config, lease *datadir.Lease) (string, error) {
	if settings.Security.AuthToken != "" {
		return settings.Security.AuthToken, nil
	}
	return lease.Token()
}

// tokenFor is the token to send to the address in --url. The data folder's goes only to
// the folder's own server, and only if that needs it, as it may end up in a client's file.
func tokenFor(address string, settings *config.Config) string {
	if settings.Security.AuthToken != "" {
		return settings.Security.AuthToken
	}
	if running, err := datadir.Find(context.Background(), settings.DataDir); err == nil && running.NeedsToken && running.URL == baseURL(address) {
		return running.Token
	}
	return ""
}
