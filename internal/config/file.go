package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"spyglass/internal/jsonfile"
)

// readFile returns what the settings file gives, by key.
func readFile(path string, settings []Setting) (map[string]given, error) {
	values := map[string]given{}
	if path == "" {
		return values, nil
	}
	var top map[string]json.RawMessage
	if err := jsonfile.Read(path, &top); err != nil {
		return nil, fmt.Errorf("the settings file (%s): %w", fileVariable, err)
	}
	written := flatten(top, settings)
	for _, key := range slices.Sorted(maps.Keys(written)) {
		i := slices.IndexFunc(settings, func(s Setting) bool { return s.Key == key })
		if i < 0 {
			return nil, fmt.Errorf("%s: unknown key %q. %s", path, key, suggestKey(key, settings))
		}
		value, ok := settings[i].fromJSON(written[key])
		if !ok {
			return nil, fmt.Errorf("%s: %q must be text, a number, true, false or a list of text", path, key)
		}
		if settings[i].holdsSecret(value.text) && OthersCanRead(path) {
			return nil, fmt.Errorf("%s holds a secret (%q), and other users can read it. Run: chmod 600 %s", path, key, path)
		}
		if value.text != "" || value.list != nil {
			value.source, value.folder = fmt.Sprintf("%q in %s", key, path), filepath.Dir(path)
			values[key] = value
		}
	}
	return values, nil
}

func flatten(top map[string]json.RawMessage, settings []Setting) map[string]json.RawMessage {
	flat := map[string]json.RawMessage{}
	for name, value := range top {
		var section map[string]json.RawMessage
		isSection := slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.Key, name+".") })
		if !isSection || json.Unmarshal(value, &section) != nil {
			flat[name] = value
		}
		for key, value := range section {
			flat[name+"."+key] = value
		}
	}
	return flat
}

func (s Setting) fromJSON(raw json.RawMessage) (value given, ok bool) {
	switch raw[0] {
	case '"', 'n':
		ok = json.Unmarshal(raw, &value.text) == nil
	case '[':
		ok = json.Unmarshal(raw, &value.list) == nil
	default:
		value.text, ok = string(raw), raw[0] != '{' || s.is("json")
	}
	return value, ok
}

func (s Setting) holdsSecret(text string) bool {
	return s.is("secret") && text != "" || s.is("credentials") && strings.Contains(text, "@")
}

// OthersCanRead reports whether a file is open to other users, which one with a secret must not be.
func OthersCanRead(path string) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o044 != 0
}

// suggestKey knows a setting that is in the wrong section, or spelt as its variable or in camel case.
func suggestKey(key string, settings []Setting) string {
	letters := func(name string) string {
		name = strings.ToLower(strings.TrimPrefix(name[strings.LastIndex(name, ".")+1:], prefix))
		return strings.NewReplacer("_", "", "-", "").Replace(name)
	}
	for _, s := range settings {
		if letters(key) == letters(s.Key) || letters(key) == letters(s.Variable) {
			return fmt.Sprintf("Did you mean %q?", s.Key)
		}
	}
	return `docs/settings.md lists the keys, which go in sections: {"http": {"port": 9000}}`
}
