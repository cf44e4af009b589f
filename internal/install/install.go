// Package install adds Spyglass to an MCP client's configuration file, and
// takes it out again. The files are their users' own work, so only Spyglass's
// entry is ever rewritten.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"spyglass/internal/jsonfile"
)

// serverName is the key of our entry in every client.
const serverName = "spyglass"

// Change says what was done to a file.
type Change struct {
	Changed bool
	// Backup holds the file as it was; empty when there was no file, or no change.
	Backup string
}

// format edits the text of a file. Its keys lead from the top of the file to an entry.
type format interface {
	decode(text string) (map[string]any, error)
	put(text string, keys []string, e entry) (string, error)
	remove(text string, keys []string) (string, error)
}

// Add makes the client's file at path reach the server. It keeps the settings
// that the user added to an earlier entry.
func (c Client) Add(path string, server Server) (Change, error) {
	wanted, err := c.entryFor(server)
	if err != nil {
		return Change{}, err
	}
	file, err := c.open(path)
	if err != nil {
		return Change{}, err
	}
	merged := wanted.over(file.entry, c.defaults)
	if reflect.DeepEqual(merged, file.entry) {
		return Change{}, nil
	}
	text, err := c.format.put(file.text, file.keys, merged)
	if err != nil {
		return Change{}, untouched(path, err)
	}
	return save(path, text, server.Token != "" || len(server.Env) > 0)
}

// Remove takes Spyglass's entry out of the client's file at path.
func (c Client) Remove(path string) (Change, error) {
	file, err := c.open(path)
	if err != nil || file.entry == nil {
		return Change{}, err
	}
	text, err := c.format.remove(file.text, file.keys)
	if err != nil {
		return Change{}, untouched(path, err)
	}
	return save(path, text, false)
}

// Variable returns one from the environment of Spyglass's entry in the file at path, or "".
func (c Client) Variable(path, name string) string {
	file, _ := c.open(path) // Add reports a file that can't be read.
	value, _ := tableAt(file.entry, []string{cmp.Or(c.envKey, "env")})[name].(string)
	return value
}

// Sample returns a file for the client that holds nothing but the server.
func (c Client) Sample(server Server) (string, error) {
	wanted, err := c.entryFor(server)
	if err != nil {
		return "", err
	}
	return c.format.put("", []string{c.section, serverName}, wanted.over(nil, c.defaults))
}

type configFile struct {
	text  string
	keys  []string
	entry entry // nil when Spyglass isn't there
}

// open reads a client's file. One that doesn't exist is an empty one.
func (c Client) open(path string) (configFile, error) {
	text, err := jsonfile.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return configFile{}, err
	}
	settings, err := c.format.decode(text)
	if err != nil {
		return configFile{}, untouched(path, err)
	}
	keys := []string{c.section, serverName}
	if c.newerSection != "" && tableAt(settings, keys) == nil && tableAt(settings, []string{c.section, c.newerSection}) != nil {
		keys = []string{c.section, c.newerSection, serverName}
	}
	return configFile{text: text, keys: keys, entry: tableAt(settings, keys)}, nil
}

func tableAt(table map[string]any, keys []string) map[string]any {
	for _, key := range keys {
		table, _ = table[key].(map[string]any)
	}
	return table
}

func untouched(path string, cause error) error {
	return fmt.Errorf("%s, %w. The file was left as it is: correct it, and run this again", path, cause)
}
