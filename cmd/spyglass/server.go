package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"spyglass/api"
	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/internal/peer"
)

// gracePeriod is how long calls in progress may take to finish at a stop.
const gracePeriod = 5 * time.Second

// server is the process that holds the data folder's lease.
type server struct {
	*parts
	lease *datadir.Lease
	http  *http.Server
	// url is empty if it has no port.
	url string
	// failed gets the reason if the port stops taking connections.
	failed chan error
}

// startServer takes over the lease and the listener, which may be nil.
func startServer(settings *config.Config, stream *activity.Stream, lease *datadir.Lease, listener net.Listener, adjust ...func(*server)) (*server, error) {
	if mode := settings.Browser.Mode; mode == "managed" || mode == "launch" {
		go launchOptions(settings).Prepare()
	}
	var p *parts
	token, err := serverToken(settings, lease)
	if err == nil {
		p, err = assemble(settings, stream, os.Stderr, func(p *parts) { p.access.Token, p.access.Tokenless = token, tokenlessCallers(settings) })
	}
	if err != nil {
		if listener != nil {
			_ = listener.Close()
		}
		lease.Release()
		return nil, err
	}
	s := &server{parts: p, lease: lease, failed: make(chan error, 1)}
	s.http = &http.Server{
		Handler: p.api, ConnContext: peer.ConnContext,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	s.http.RegisterOnShutdown(p.api.EndStreams)
	for _, change := range adjust {
		change(s)
	}
	if listener != nil {
		s.serve(listener)
	}
	address := datadir.Address{URL: s.url, Token: token, NeedsToken: p.access.Tokenless == api.Nobody, Policy: settings.Policy()}
	if err := lease.Publish(address); err != nil {
		s.stop()
		return nil, err
	}
	p.jobs.Start()
	p.watchRuns()
	for _, name := range config.UnknownVariables() {
		s.log(slog.LevelWarn, name+" is not a setting, and is ignored. See spyglass serve --help")
	}
	if proxyLoginIsExposed(settings) {
		s.log(slog.LevelWarn, "this system can't tell whose a socket is, so its other users can use SPYGLASS_BROWSER_PROXY as you while a browser runs")
	}
	return s, nil
}

func (s *server) serve(listener net.Listener) {
	address, _ := listener.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	s.url = "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
	for _, notify := range s.onListen {
		notify(address.Port)
	}
	go func() { s.failed <- s.http.Serve(listener) }()
	s.log(slog.LevelInfo, "listening on "+s.url)
}

// stop lets calls in progress finish, and keeps the lease until the browser has let go of its profile.
func (s *server) stop() {
	s.lease.Withdraw()
	s.log(slog.LevelInfo, "stopping")
	ctx, cancel := context.WithTimeout(context.Background(), gracePeriod)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	s.close()
	s.lease.Release()
}

func (s *server) log(level slog.Level, message string) {
	s.stream.Publish(activity.Event{Level: level, Component: activity.HTTP, Message: message})
}

// claim returns the lease on the data folder, or the address of the process that has it.
func claim(ctx context.Context, settings *config.Config) (*datadir.Lease, *datadir.Address, error) {
	if err := datadir.Prepare(settings.DataDir); err != nil {
		return nil, nil, err
	}
	return datadir.Claim(ctx, settings.DataDir)
}

func listen(ctx context.Context, settings *config.Config, port int) (net.Listener, error) {
	host, token := settings.HTTP.Host, settings.Security.AuthToken
	if !api.IsLoopback(host) && token != "" && len(token) < datadir.MinTokenLength && !settings.Security.AllowUnauthenticated {
		return nil, fmt.Errorf("SPYGLASS_HTTP_HOST=%s lets other machines use your browser. Set SPYGLASS_AUTH_TOKEN to %d characters or more, "+
			"or unset it to have one made", host, datadir.MinTokenLength)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("can't listen on %s, port %d: %w. Choose another with SPYGLASS_HTTP_PORT or SPYGLASS_HTTP_HOST", host, port, failure.Err)
	}
	return listener, err
}
