package login

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"spyglass/browser"
	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
)

// Refresh writes a session's new cookies to the login that it started with, and counts them.
// A login that was deleted or saved again since stays as it is. Of two sessions' values for
// one cookie, that which the site gave later stays, whichever session ends last.
func (s *Store) Refresh(ctx context.Context, status browser.LoginStatus) (written int, err error) {
	if len(status.Refreshed) == 0 || !s.exists(status.Name) {
		return 0, nil
	}
	err = s.lock.Writing(ctx, s.dir, func() error {
		f, err := s.read(status.Name)
		switch {
		case fault.CodeOf(err) == fault.NotFound:
			return nil
		case err != nil || f.Record.Save != status.Save:
			return err
		}
		if written = f.merge(status.Refreshed); written == 0 {
			return nil
		}
		// The other keys stay as they are: Playwright may have written some that we don't know.
		var stored map[string]json.RawMessage
		if err := jsonfile.Read(s.path(status.Name), &stored); err != nil {
			return err
		}
		content := map[string]any{}
		for key, value := range stored {
			content[key] = value
		}
		content["spyglass"], content["cookies"] = f.Record, f.Cookies
		return writeFile(s.path(status.Name), content)
	})
	return written, explainDisk(err)
}

func (f *file) merge(refreshed []browser.RefreshedCookie) (written int) {
	times := map[string]time.Time{}
	maps.Copy(times, f.Record.Refreshed)
	for _, fresh := range refreshed {
		key := fresh.Key()
		if !fresh.At.After(times[key]) {
			continue
		}
		f.Cookies = append(slices.DeleteFunc(f.Cookies, func(c browser.Cookie) bool { return c.Key() == key }), fresh.Cookie)
		times[key] = fresh.At.UTC()
		written++
	}
	// Some sites give each visit a cookie of a new name, and these would pile up.
	f.Cookies = slices.DeleteFunc(f.Cookies, browser.Cookie.Expired)
	f.Record.Refreshed = map[string]time.Time{}
	for _, c := range f.Cookies {
		if at, ok := times[c.Key()]; ok {
			f.Record.Refreshed[c.Key()] = at
		}
	}
	return written
}
