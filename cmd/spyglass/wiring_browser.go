package main

import (
	"context"
	"fmt"
	"path/filepath"

	"spyglass/api"
	"spyglass/browser"
	"spyglass/browser/chromium"
	"spyglass/browser/trackers"
	"spyglass/internal/config"
	"spyglass/internal/web"
)

func (p *parts) wireBrowser(options *api.Options) error {
	// The web tools hide these too, with or without a browser.
	secrets, err := p.settings.Security.ReadSecrets()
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
		Files: options.Files, Downloads: filepath.Join(p.settings.DataDir, "downloads"), MaxDownloadBytes: int64(settings.MaxDownloadBytes),
		ActionTimeout: settings.ActionTimeout, NavigationTimeout: settings.NavigationTimeout, SessionIdle: settings.SessionIdle,
		MaxSessions: settings.MaxSessions, MaxTabs: settings.MaxTabs, MaxPageMemoryMB: settings.MaxPageMemoryMB, MaxActionDownloads: settings.MaxActionDownloads,
	}
	if settings.Mode == "connect" {
		wanted.ConnectURL = settings.URL
	}
	if wanted.Blocklist, err = settings.ReadBlocklist(trackers.ParseHosts); err != nil {
		return exitError{fmt.Errorf("SPYGLASS_BLOCKLIST_FILE: %w", err), exitUsage}
	}
	options.Browser, options.AllowEval = browser.New(wanted), p.settings.Security.AllowEval
	p.onClose = append(p.onClose, options.Browser.Close)
	return nil
}

func launchOptions(settings *config.Config) chromium.Options {
	b := settings.Browser
	return chromium.Options{Executable: b.Executable, Profile: b.UserDataDir, Headless: b.Headless, Sandbox: b.Sandbox, Stealth: b.Stealth}
}

// renderer gives the web tools the browser.
type renderer struct{ browser *browser.Browser }

func (r renderer) Render(ctx context.Context, url, waitFor string) (web.Rendered, error) {
	page, err := r.browser.Render(ctx, url, waitFor)
	return web.Rendered(page), err
}
