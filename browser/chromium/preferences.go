package chromium

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"spyglass/internal/atomicfile"
)

// preferences turn off what has no flag: the download of a spelling dictionary, and
// autofill and the password manager, which would keep what is typed.
var preferences = map[string]string{
	"browser.enable_spellchecking":            "false",
	"spellcheck.dictionaries":                 "[]",
	"spellcheck.dictionary":                   `""`,
	"autofill.profile_enabled":                "false",
	"autofill.credit_card_enabled":            "false",
	"credentials_enable_service":              "false",
	"profile.password_manager_leak_detection": "false",
}

// sessionFolders are where Chromium records the open tabs, with what their fields hold.
var sessionFolders = []string{"Sessions", "Sessions_Encrypted"}

// setPreferences puts ours among those that the profile has.
func (p *profile) setPreferences() error {
	path := filepath.Join(p.dir, "Default", "Preferences")
	stored, err := os.ReadFile(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	for name, value := range preferences {
		stored = withMember(stored, strings.Split(name, "."), json.RawMessage(value))
	}
	if isNew {
		return os.WriteFile(path, stored, 0o600) // With nothing to lose, the start needn't wait for the disk.
	}
	return atomicfile.Write(path, stored, 0o600)
}

// withMember sets a nested member of a JSON object. What is no object counts as an empty one, as it does for Chromium.
func withMember(object json.RawMessage, path []string, value json.RawMessage) json.RawMessage {
	if len(path) == 0 {
		return value
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members == nil {
		members = map[string]json.RawMessage{}
	}
	members[path[0]] = withMember(members[path[0]], path[1:], value)
	object, _ = json.Marshal(members) // Each member is valid JSON.
	return object
}

// blockSessionFiles forgets the last run's tabs, and puts a file in the place of each folder, so that
// Chromium can record no more. No preference stops it: keeping session cookies needs the restoring of tabs to be on.
func (p *profile) blockSessionFiles() (err error) {
	for _, name := range sessionFolders {
		path := filepath.Join(p.dir, "Default", name)
		err = errors.Join(err, os.RemoveAll(path), os.WriteFile(path, nil, 0o600))
	}
	return err
}

// unblockSessionFiles leaves the profile fit for use without Spyglass.
func (p *profile) unblockSessionFiles() {
	for _, name := range sessionFolders {
		_ = os.Remove(filepath.Join(p.dir, "Default", name)) // One that stays is replaced at the next start.
	}
}
