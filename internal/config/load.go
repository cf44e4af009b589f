package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
)

const (
	fileFlag     = "--config"
	fileVariable = prefix + "CONFIG"
	byDefault    = "its default"
)

// Flags are the settings given on a command line, by flag.
type Flags map[string]string

// SplitFlags takes the settings out of a command line, but for the flags that the command has itself.
func SplitFlags(args, except []string) (flags Flags, rest []string, err error) {
	isSwitch := map[string]bool{fileFlag: false}
	for _, s := range Settings() {
		isSwitch[s.Flag] = s.value.Kind() == reflect.Bool
	}
	flags = Flags{}
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return flags, append(rest, args[i:]...), nil
		}
		flag, value, hasValue := strings.Cut(args[i], "=")
		alone, known := isSwitch[flag]
		next := strings.Join(args[i+1:min(i+2, len(args))], "")
		switch {
		case !known || slices.Contains(except, flag):
			rest = append(rest, args[i])
		case hasValue:
			flags[flag] = value
		case alone && next != "true" && next != "false":
			flags[flag] = "true"
		case next == "" || strings.HasPrefix(next, "--"):
			return nil, nil, fmt.Errorf("%s needs a value, as in %s=VALUE", flag, flag)
		default:
			flags[flag] = next
			i++
		}
	}
	return flags, rest, nil
}

// Load reads the settings: a flag beats the environment, which beats the file, which beats the default.
// An empty variable counts as unset.
func Load(flags Flags) (*Config, error) {
	c := &Config{Browser: Browser{Sandbox: os.Geteuid() != 0}}
	settings := c.settings()
	inFile, err := readFile(cmp.Or(flags[fileFlag], os.Getenv(fileVariable)), settings)
	if err != nil {
		return nil, err
	}
	for _, s := range settings {
		value := given{text: s.Default, source: byDefault}
		if text := flags[s.Flag]; text != "" {
			value = given{text: text, source: s.Flag}
		} else if text := strings.TrimSpace(os.Getenv(s.Variable)); text != "" {
			value = given{text: text, source: "the environment"}
		} else if written, ok := inFile[s.Key]; ok {
			value = written
		}
		if value.source != byDefault {
			c.given = append(c.given, s.Variable)
		}
		if err := s.set(value, c.DataDir); err != nil {
			return nil, fmt.Errorf("%s (from %s) %w", s.Variable, value.source, err)
		}
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Config) check() error {
	switch {
	case c.Browser.Mode == "launch" && c.Browser.Executable == "":
		return errors.New("SPYGLASS_BROWSER_MODE=launch needs SPYGLASS_BROWSER_EXECUTABLE")
	case c.Browser.Mode == "connect" && c.Browser.URL == "":
		return errors.New("SPYGLASS_BROWSER_MODE=connect needs SPYGLASS_BROWSER_URL")
	}
	for _, origin := range c.Security.AllowedOrigins {
		if u, err := url.Parse(origin); err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host {
			return fmt.Errorf("SPYGLASS_ALLOWED_ORIGINS takes origins such as https://app.example.com, not %q", origin)
		}
	}
	for _, host := range c.Security.AllowedHosts {
		if strings.ContainsAny(host, "/*") {
			return fmt.Errorf("SPYGLASS_ALLOWED_HOSTS takes exact names such as spyglass.example.com, not %q", host)
		}
	}
	return nil
}

// Given lists the settings that a flag, a variable or the file set.
func (c *Config) Given() []string { return c.given }

// Policy returns a digest of each setting that limits what a call may reach, by variable.
func (c *Config) Policy() map[string]string {
	digests := map[string]string{}
	for _, s := range c.settings() {
		if s.is("policy") {
			digests[s.Variable] = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", s.value.Interface())))
		}
	}
	return digests
}

// UnknownVariables lists the SPYGLASS_ variables that are no setting. They don't stop
// the start, as an orchestrator may add some of its own for a service of that name.
func UnknownVariables() []string {
	settings := Settings()
	var unknown []string
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, prefix) && name != fileVariable &&
			!slices.ContainsFunc(settings, func(s Setting) bool { return s.Variable == name }) {
			unknown = append(unknown, name)
		}
	}
	return unknown
}
