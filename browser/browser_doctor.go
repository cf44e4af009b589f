package browser

import (
	"context"
	"crypto/rand"

	"spyglass/browser/chromium"
)

// Diagnosis says which browser works, and how it is set up.
type Diagnosis struct {
	Version    string `json:"version"`
	Executable string `json:"executable,omitempty" doc:"None in connect mode."`
	Profile    string `json:"profile,omitempty" doc:"Where the default session keeps its logins. None in connect mode."`
	Headless   bool   `json:"headless"`
	Sandbox    bool   `json:"sandbox"`
	Stealth    bool   `json:"stealth"`
}

// Diagnose opens and reads a blank page in a throwaway session. That has a browser of its own, so it also
// starts one as the default session would, but leaves that session's profile alone.
func (b *Browser) Diagnose(ctx context.Context) (Diagnosis, error) {
	h := b.Session("doctor-"+rand.Text()[:8], Call{Operation: "browser_doctor"})
	defer h.Close(ctx)
	if _, err := h.Navigate(ctx, blankPage); err != nil {
		return Diagnosis{}, err
	}
	if b.options.ConnectURL == "" {
		trial := b.options.Launch
		trial.Trial = true
		e, err := launchEngine(ctx, b, trial)
		if err != nil {
			return Diagnosis{}, err
		}
		e.stop()
	}
	return read(ctx, h, func(_ context.Context, t *tab) (found Diagnosis, err error) {
		found.Version = t.engine.version
		if launch := b.options.Launch; t.engine.process != nil {
			found.Headless, found.Sandbox, found.Stealth = launch.Headless, launch.Sandbox, launch.Stealth
			if found.Executable, err = chromium.Find(launch.Executable); err == nil {
				found.Profile, err = launch.ProfileDir()
			}
		}
		return found, err
	})
}
