package main

import (
	"context"
	"fmt"
	"path/filepath"

	"spyglass/api"
	"spyglass/browser"
	"spyglass/browser/chromium"
	"spyglass/internal/config"
	"spyglass/internal/egress"
	"spyglass/internal/jsonfile"
	"spyglass/internal/secret"
	"spyglass/internal/web"
)

func (p *parts) wireBrowser(options *api.Options) error {
	// The web tools hide these too, with or without a browser.
	secrets, err := readSecrets(p.settings.Security.SecretsFile)
	if err != nil {
		return exitError{fmt.Errorf("SPYGLASS_SECRETS_FILE: %w", err), exitUsage}
	}
	p.secrets, options.Secrets = secrets, secrets.Mask()
	secrets.HideIn(&p.stream.Secrets)

	settings := p.settings.Browser
	if settings.Mode == "disabled" {
		return nil
	}
	wanted := browser.Options{
		Launch: launchOptions(p.settings), Guard: p.guard, Stream: p.stream, Secrets: secrets, BlockTrackers: settings.BlockTrackers,
		Files: p.settings.Security.AllowedFileRoots, Downloads: filepath.Join(p.settings.DataDir, "downloads"), MaxDownloadBytes: int64(settings.MaxDownloadBytes),
		ActionTimeout: settings.ActionTimeout, NavigationTimeout: settings.NavigationTimeout, SessionIdle: settings.SessionIdle,
		MaxSessions: settings.MaxSessions, MaxTabs: settings.MaxTabs, MaxPageMemoryMB: settings.MaxPageMemoryMB, MaxActionDownloads: settings.MaxActionDownloads,
	}
	if settings.Mode == "connect" {
		wanted.ConnectURL = settings.URL
	}
	if wanted.Blocklist, err = readBlocklist(settings.BlocklistFile); err != nil {
		return exitError{fmt.Errorf("SPYGLASS_BLOCKLIST_FILE: %w", err), exitUsage}
	}
	options.Browser, options.Files, options.AllowEval = browser.New(wanted), wanted.Files, p.settings.Security.AllowEval
	p.onClose = append(p.onClose, options.Browser.Close)
	return nil
}

func launchOptions(settings *config.Config) chromium.Options {
	b := settings.Browser
	return chromium.Options{Executable: b.Executable, Profile: b.UserDataDir, Headless: b.Headless, Sandbox: b.Sandbox, Stealth: b.Stealth}
}

func readBlocklist(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	text, err := jsonfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	hosts, err := browser.ParseHosts(text)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	return hosts, nil
}

func readSecrets(path string) (secret.Vault, error) {
	vault := secret.Vault{}
	if path == "" {
		return vault, nil
	}
	if config.OthersCanRead(path) {
		return nil, fmt.Errorf("other users can read %s. Run: chmod 600 %[1]s", path)
	}
	var entries map[string]struct {
		Value     string   `json:"value"`
		Username  string   `json:"username"`
		Domains   []string `json:"domains"`
		AnyField  bool     `json:"any_field"`
		AllowHTTP bool     `json:"allow_http"`
	}
	if err := jsonfile.ReadStrict(path, &entries); err != nil {
		return nil, err
	}
	for name, entry := range entries {
		domains, err := egress.ParseDomains(entry.Domains)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: the domains of %s: %w", path, name, err)
		case len(entry.Domains) == 0 || len(entry.Value) < secret.MinLength:
			return nil, fmt.Errorf(`%s: %s needs a "value" of at least %d characters, and the "domains" that it may be typed on`, path, name, secret.MinLength)
		}
		vault[name] = secret.Secret{
			Value: entry.Value, Username: entry.Username, Allows: domains.Match, AnyField: entry.AnyField,
			AllowsHTTP: func(host string) bool { return entry.AllowHTTP || egress.IsPrivateHost(host) },
		}
	}
	return vault, nil
}

// renderer gives the web tools the browser.
type renderer struct{ browser *browser.Browser }

func (r renderer) Render(ctx context.Context, url, waitFor string) (web.Rendered, error) {
	page, err := r.browser.Render(ctx, url, waitFor)
	return web.Rendered(page), err
}
