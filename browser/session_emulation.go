package browser

import (
	"context"
	"reflect"
	"slices"
	"time"

	cdpbrowser "github.com/mafredri/cdp/protocol/browser"

	"spyglass/browser/devtools"
	"spyglass/browser/emulate"
	"spyglass/internal/fault"
)

// Emulate changes what the session's pages and workers, and those to come, take the browser for. reset first undoes all of that.
func (h Handle) Emulate(ctx context.Context, change emulate.Settings, reset bool) (outcome Outcome, err error) {
	options := h.browser.options
	if change, err = change.Check(); err != nil {
		return outcome, err
	}
	if err := change.Headers.FillSecrets(options.Secrets, &options.Stream.Secrets); err != nil {
		return outcome, err
	}
	err = h.inTurn(ctx, func(ctx context.Context, s *session) error {
		was := locked(s, func() emulate.Settings { return s.emulated })
		now := was.With(change)
		if reset {
			now = emulate.Settings{}.With(change)
		}
		if err := s.checkPermissions(now.Permissions); err != nil {
			return err
		}
		a := h.newAction(nil)
		a.beginPassive("")
		var sent []*devtools.Pending
		s.update(func() {
			if a.tab = s.active; change.Device != "" || now.Device != was.Device {
				sent = s.setViewportLocked(now.Metrics())
			}
			sent, a.summary = append(sent, s.emulateLocked(now)...), now.Describe(s.viewport)
			if a.tab != nil && a.tab.url != blankPage && (now.Device != was.Device || now.Locale != was.Locale) {
				s.notifyLocked(NoticeNeedsReload, "The open page was loaded before this. Use %s for the site to see it too.", tool("browser_reload", "reload"))
			}
		})
		awaitAll(ctx, sent)
		if outcome.Step.Summary = a.summary; a.tab != nil {
			outcome, err = a.finish(ctx)
		}
		return err
	})
	return outcome, err
}

// checkPermissions refuses those that would reach beyond the session, in a browser that is a person's own.
func (s *session) checkPermissions(names []string) error {
	switch attached := s.browser.options.ConnectURL != ""; {
	case attached && s.options.persistent && len(names) > 0:
		return fault.New(fault.Forbidden, "Nothing was changed: in connect mode the default session shares its permissions with the browser's other tabs. Use a named session.")
	case attached && (slices.Contains(names, "camera") || slices.Contains(names, "microphone")):
		return fault.New(fault.Forbidden, "Nothing was changed: in connect mode a page would get the real camera and microphone. Let Spyglass start the browser, which has made-up ones.")
	}
	return nil
}

func (s *session) emulateLocked(now emulate.Settings) (sent []*devtools.Pending) {
	was := s.emulated
	s.emulated = now
	if s.engine == nil {
		return nil
	}
	if !slices.Equal(was.Permissions, now.Permissions) {
		sent = s.grantPermissionsLocked()
	}
	for c, kind := range s.targetsLocked() {
		for _, command := range emulate.Changes(was, now, kind, s.engine.described) {
			sent = append(sent, c.Post(command.Method, command.Args))
		}
	}
	return sent
}

func (s *session) grantPermissionsLocked() []*devtools.Pending {
	root, forget := s.engine.conn.Root, cdpbrowser.NewResetPermissionsArgs()
	if s.contextID != "" {
		forget.SetBrowserContextID(s.contextID)
	}
	sent := []*devtools.Pending{root.Post("Browser.resetPermissions", forget)}
	for _, name := range s.emulated.Permissions {
		grant := cdpbrowser.NewSetPermissionArgs(cdpbrowser.PermissionDescriptor{Name: name}, cdpbrowser.PermissionSettingGranted)
		grant.BrowserContextID = forget.BrowserContextID
		sent = append(sent, root.Post("Browser.setPermission", grant))
	}
	return sent
}

// prepareTargetLocked gives a new tab, frame or worker what the session emulates, and its routes' need.
func (s *session) prepareTargetLocked(e *engine, c *devtools.Session, kind emulate.Target) {
	for _, command := range emulate.Changes(emulate.Settings{}, s.emulated, kind, e.described) {
		c.Post(command.Method, command.Args)
	}
	if len(s.routes) > 0 {
		s.setCachingLocked(c)
	}
}

// renewEmulationLocked follows the end of a target, which takes with it what it had set for its whole process.
func (s *session) renewEmulationLocked() {
	if reflect.ValueOf(s.emulated).IsZero() {
		return
	}
	for c, kind := range s.targetsLocked() {
		for _, command := range emulate.Changes(emulate.Settings{}, s.emulated, kind, s.engine.described) {
			if command.ProcessWide {
				c.Post(command.Method, command.Args)
			}
		}
	}
}

// targetsLocked returns the session's tabs, remote frames and workers.
func (s *session) targetsLocked() map[*devtools.Session]emulate.Target {
	targets := map[*devtools.Session]emulate.Target{}
	if s.engine == nil {
		return nil
	}
	for _, t := range s.tabs {
		targets[t.cdp] = emulate.Tab
		for _, frame := range t.remoteFrames {
			targets[frame] = emulate.Frame
		}
	}
	for _, w := range s.workers {
		targets[w.cdp] = emulate.Worker
	}
	for _, c := range s.engine.backgroundWorkersIn(s.contextID) {
		targets[c] = emulate.Worker
	}
	return targets
}

// awaitAll waits briefly for commands to several targets. One that is busy, or held by a dialog, still gets its own, in order.
func awaitAll(ctx context.Context, sent []*devtools.Pending) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, pending := range sent {
		_ = pending.Wait(ctx, nil) // A target may be gone, or another in its process may hold the setting.
	}
}
