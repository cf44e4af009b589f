package login

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	"spyglass/browser"
	"spyglass/internal/atomicfile"
	"spyglass/internal/egress"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/jsonfile"
)

// file is NAME.json: a storage state, with one more key that Playwright ignores.
type file struct {
	Record record `json:"spyglass"`
	browser.State
}

type record struct {
	// Save tells one save of a name from the next. Refreshing cookies keeps it.
	Save    string    `json:"save"`
	Domains []string  `json:"domains"`
	SavedAt time.Time `json:"saved_at"`
	// Refreshed says, by each cookie's key, when the site gave a run the value that is stored.
	Refreshed map[string]time.Time `json:"refreshed,omitempty"`
}

// readFile makes up the record of a state that a person dropped in.
func readFile(path string) (f file, err error) {
	stat, err := os.Stat(path)
	switch {
	case err != nil:
		return f, err
	case !stat.Mode().IsRegular() || stat.Size() > browser.MaxStateBytes:
		return f, fmt.Errorf("%s is not a file of up to %d MB", path, browser.MaxStateBytes>>20)
	}
	if err := jsonfile.Read(path, &f); err != nil {
		return f, err
	}
	if len(f.Cookies)+len(f.Origins) == 0 {
		return f, errors.New("it has neither cookies nor origins")
	}
	if err := f.Check(); err != nil {
		return f, err
	}
	if f.Record.Save == "" {
		f.Record.Save = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, stat.ModTime().UnixNano(), stat.Size())))
		f.Record.SavedAt = stat.ModTime().UTC().Truncate(time.Second)
	}
	if len(f.Record.Domains) == 0 {
		f.Record.Domains = DomainsOf(f.State)
	}
	_, err = egress.ParseDomains(f.Record.Domains)
	return f, err
}

func writeFile(path string, content any) error {
	text, err := exactjson.MarshalLine(content)
	if err != nil {
		return err
	}
	if len(text) > browser.MaxStateBytes {
		return fault.New(fault.TooLarge, "Nothing was saved: a login may have %d MB, and this one has %d. Name fewer domains.", browser.MaxStateBytes>>20, len(text)>>20)
	}
	return atomicfile.Write(path, text, 0o600)
}

func (f file) info(name string) Info {
	info := Info{Name: name, Domains: f.Record.Domains, Cookies: len(f.Cookies), Origins: len(f.Origins), SavedAt: f.Record.SavedAt}
	for _, at := range f.Record.Refreshed {
		if at.After(info.RefreshedAt) {
			info.RefreshedAt = at
		}
	}
	return info
}
