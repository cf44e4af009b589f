package config

import (
	"fmt"

	"spyglass/internal/jsonfile"
)

// ReadBlocklist returns the hosts that parse finds in BLOCKLIST_FILE, if one is set.
func (b Browser) ReadBlocklist(parse func(text string) ([]string, error)) ([]string, error) {
	if b.BlocklistFile == "" {
		return nil, nil
	}
	text, err := jsonfile.ReadText(b.BlocklistFile)
	if err != nil {
		return nil, err
	}
	hosts, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", b.BlocklistFile, err)
	}
	return hosts, nil
}
