package main

import (
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"spyglass/bridge"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/mcp"
	"spyglass/openapi"
)

type mcpCommand struct {
	URL      string `xor:"where" help:"Bridge to the server at this address, with SPYGLASS_AUTH_TOKEN as its token."`
	NoListen bool   `xor:"where" help:"Open no port. No other client, command or dashboard can then reach this browser."`
}

func (mcpCommand) Help() string {
	return "It bridges to the server of its data folder, so that all your clients share one browser. " +
		"When none runs, or the one that did goes away, it becomes that server."
}

func (c mcpCommand) Run(ctx context.Context, settings *config.Config) error {
	// A client that dies closes our pipes, and the next write would end the process before it had closed the browser.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	stream := new(activity.Stream)
	if c.URL != "" {
		client, err := dialURL(c.URL, settings)
		if err != nil {
			return err
		}
		return mcp.ServeStdio(ctx, client, mcpOptions(settings, stream), os.Stdin, os.Stdout)
	}
	shared := &bridge.Server{DataDir: settings.DataDir, Policy: settings.Policy()}
	shared.Start = func(ctx context.Context, lease *datadir.Lease) (*openapi.Client, func(), error) {
		s, err := startUnasked(ctx, *settings, stream, lease, !c.NoListen)
		if err != nil {
			return nil, nil, err
		}
		return s.client, s.stop, nil
	}
	defer shared.Close()
	return mcp.ServeStdio(ctx, shared, mcpOptions(settings, stream), os.Stdin, os.Stdout)
}

// startUnasked starts a server that the user didn't ask for, so it always needs its token, and takes any free port if its own is busy.
func startUnasked(ctx context.Context, settings config.Config, stream *activity.Stream, lease *datadir.Lease, listens bool, adjust ...func(*server)) (_ *server, err error) {
	if settings.Security.AuthToken, err = serverToken(&settings, lease); err != nil {
		lease.Release()
		return nil, err
	}
	var listener net.Listener
	if listens {
		if listener, err = listen(ctx, &settings, settings.HTTP.Port); err != nil {
			listener, err = listen(ctx, &settings, 0)
		}
		if err != nil {
			lease.Release()
			return nil, err
		}
	}
	return startServer(&settings, stream, lease, listener, adjust...)
}

// dialURL takes a server's address, with or without the /mcp that other clients need.
func dialURL(address string, settings *config.Config) (*openapi.Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, exitError{errors.New("--url takes a plain address such as http://127.0.0.1:8931. " +
			"The token goes in SPYGLASS_AUTH_TOKEN, and toolsets in --toolsets"), exitUsage}
	}
	return openapi.Dial(baseURL(address), tokenFor(address, settings)), nil
}

func baseURL(address string) string {
	return strings.TrimSuffix(strings.TrimRight(address, "/"), "/mcp")
}
