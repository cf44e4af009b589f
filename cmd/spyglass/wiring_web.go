package main

import (
	"context"
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"

	"spyglass/api"
	"spyglass/internal/datadir"
	"spyglass/internal/egress"
	"spyglass/internal/readable"
	"spyglass/internal/web"
)

func (p *parts) wireGuard(*api.Options) (err error) {
	security := p.settings.Security
	policy := egress.Policy{AllowPrivate: security.AllowPrivateNetwork, AllowLoopback: security.AllowLoopback}
	if policy.Allowed, err = egress.ParseDomains(security.AllowedDomains); err != nil {
		return exitError{fmt.Errorf("SPYGLASS_ALLOWED_DOMAINS: %w", err), exitUsage}
	}
	if policy.Blocked, err = egress.ParseDomains(security.BlockedDomains); err != nil {
		return exitError{fmt.Errorf("SPYGLASS_BLOCKED_DOMAINS: %w", err), exitUsage}
	}
	if policy.Upstream, err = egress.ParseUpstream(p.settings.Browser.Proxy); err != nil {
		return exitError{fmt.Errorf("SPYGLASS_BROWSER_PROXY: %w", err), exitUsage}
	}
	p.guard = egress.New(policy, p.stream)
	p.onListen = append(p.onListen, p.guard.CloseOwnPort)
	// Another server may listen on the configured port. It would let the guard's connections in, as they belong to the same user.
	p.guard.CloseOwnPort(p.settings.HTTP.Port)
	p.closeServersPort()
	return nil
}

// closeServersPort keeps this process's pages away from the data folder's running server, whose API would give them the user's logins.
func (p *parts) closeServersPort() {
	server, err := datadir.Find(context.Background(), p.settings.DataDir)
	if err != nil {
		return
	}
	if address, err := netip.ParseAddrPort(strings.TrimPrefix(server.URL, "http://")); err == nil {
		p.guard.CloseOwnPort(int(address.Port()))
	}
}

func (p *parts) wireWeb(options *api.Options) (err error) {
	settings := p.settings.Web
	addresses := map[string]string{
		"duckduckgo": settings.DuckDuckGoURL, "bing": settings.BingURL, "mojeek": settings.MojeekURL,
		"brave": settings.BraveURL, "searxng": settings.SearXNGURL,
	}
	keys := map[string]string{"brave": settings.BraveAPIKey}
	var engines []web.Engine
	for _, name := range settings.SearchEngines {
		engines = append(engines, web.Engine{Name: name, URL: addresses[name], Key: keys[name]})
	}

	var rendering web.Renderer
	if options.Browser != nil {
		rendering = renderer{options.Browser}
	}
	cache := filepath.Join(p.settings.DataDir, "cache")
	options.HTML, options.PDFs = readable.NewHTMLReader(), readable.NewPDFReader(cache)
	options.Web, err = web.New(web.Options{
		Guard: p.guard, HTML: options.HTML, PDFs: options.PDFs, SpoolDir: cache, Renderer: rendering, Secrets: p.secrets, Engines: engines,
		Timeout: settings.Timeout, MaxBytes: settings.MaxBytes, MaxRedirects: settings.MaxRedirects, UserAgent: settings.UserAgent,
		Stealth: p.settings.Browser.Stealth,
	})
	if err != nil {
		return exitError{err, exitUsage}
	}
	p.onClose = append(p.onClose, options.Web.Close, options.HTML.Close)
	return nil
}
