package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

const prefix = "SPYGLASS_"

// Setting describes one field of [Config], from its tags:
//
//	name      the variable, without its prefix; one that ends in _MS or _SECONDS is a duration
//	default   may start with DATA_DIR
//	shown     the default in words, where it is not a value
//	min, max  a number's range; from 1 unless it says
//	oneof     the allowed values
//	is        path, json, secret, credentials (a URL that may hold some), policy (what calls may reach)
type Setting struct {
	Section  string
	Variable string
	Flag     string
	// Key is its place in the settings file, such as http.port.
	Key     string
	Default string
	// DefaultInWords describes a default that is empty or computed.
	DefaultInWords string
	Help           string

	tag   reflect.StructTag
	value reflect.Value
}

// Settings lists every setting, section by section.
func Settings() []Setting { return new(Config).settings() }

func (c *Config) settings() []Setting {
	var all []Setting
	for section, fields := range reflect.ValueOf(c).Elem().Fields() {
		sectionName, isSection := section.Tag.Lookup("section")
		if !isSection {
			continue
		}
		for field, value := range fields.Fields() {
			name := field.Tag.Get("name")
			key := strings.ToLower(name)
			if sectionName != "" {
				key = sectionName + "." + strings.TrimPrefix(key, sectionName+"_")
			}
			all = append(all, Setting{
				Section: cmp.Or(sectionName, "general"), Variable: prefix + name, Key: key,
				Flag:    "--" + strings.ToLower(strings.ReplaceAll(name, "_", "-")),
				Default: field.Tag.Get("default"), DefaultInWords: field.Tag.Get("shown"), Help: field.Tag.Get("help"),
				tag: field.Tag, value: value,
			})
		}
	}
	return all
}

func (s Setting) is(trait string) bool {
	return slices.Contains(strings.Split(s.tag.Get("is"), ","), trait)
}

// given is a value as someone wrote it.
type given struct {
	text string
	// list is set instead of text by a JSON array, whose items may hold commas.
	list []string
	// source and folder say where it was written: relative paths start there.
	source, folder string
}

func (s Setting) set(g given, dataDir string) error {
	items := []string{g.text}
	if _, isList := reflect.TypeAssert[[]string](s.value); isList {
		if items = g.list; items == nil {
			items = strings.Split(g.text, ",")
		}
	} else if g.list != nil {
		return errors.New("takes one value, not a list")
	}
	var values []string
	for _, item := range items {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		value, err := s.normalize(item, g.folder, dataDir)
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	switch {
	case len(values) > 0:
		return s.store(values)
	case g.text != "" || len(g.list) > 0:
		// Taken as unset, a blank list of allowed domains would allow them all.
		return errors.New("has only blanks. Give it a value, or leave it out")
	default:
		return nil
	}
}

func (s Setting) normalize(text, folder, dataDir string) (string, error) {
	if choices := s.tag.Get("oneof"); choices != "" {
		if !slices.Contains(strings.Split(choices, ","), strings.ToLower(text)) {
			return "", fmt.Errorf("must be one of %s, not %q", strings.ReplaceAll(choices, ",", ", "), text)
		}
		return strings.ToLower(text), nil
	}
	if !s.is("path") || text == "none" && s.Key == "agent.models_file" {
		return text, nil
	}
	switch first, rest, _ := strings.Cut(filepath.ToSlash(text), "/"); {
	case first == "DATA_DIR":
		return filepath.Join(dataDir, rest), nil
	case first == "~":
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("must be a full path, as there is no home folder: %w", err)
		}
		return filepath.Join(home, rest), nil
	case filepath.IsAbs(text):
		return filepath.Clean(text), nil
	default:
		return filepath.Abs(filepath.Join(folder, text))
	}
}

func (s Setting) store(values []string) (err error) {
	text := values[0]
	switch field := s.value.Addr().Interface().(type) {
	case *[]string:
		*field = values
	case *string:
		*field = text
	case *bool:
		if *field, err = strconv.ParseBool(text); err != nil {
			err = fmt.Errorf("must be true or false, not %q", text)
		}
	case *slog.Level:
		err = field.UnmarshalText([]byte(text))
	case *int:
		*field, err = s.number(text)
	case *time.Duration:
		unit := time.Millisecond
		if strings.HasSuffix(s.Variable, "_SECONDS") {
			unit = time.Second
		}
		var count int
		count, err = s.number(text)
		*field = time.Duration(count) * unit
	}
	return err
}

func (s Setting) number(text string) (int, error) {
	minimum, _ := strconv.Atoi(cmp.Or(s.tag.Get("min"), "1"))
	maximum, _ := strconv.Atoi(cmp.Or(s.tag.Get("max"), strconv.Itoa(math.MaxInt32)))
	n, err := strconv.Atoi(text)
	if err != nil || n < minimum || n > maximum {
		return 0, fmt.Errorf("must be a whole number from %d to %d, not %q", minimum, maximum, text)
	}
	return n, nil
}
