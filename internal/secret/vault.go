package secret

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"spyglass/internal/fault"
)

var placeholder = regexp.MustCompile(`\{\{\s*secret:\s*([^{}]*?)\s*\}\}`)

// Secret is a value that a model may have typed on some sites, and never sees.
type Secret struct {
	Value string
	// Username, if set, makes the secret answer HTTP authentication.
	Username string
	// Allows reports whether the secret belongs on a host.
	Allows func(host string) bool
}

// Vault holds the secrets by name. A nil one holds none.
type Vault map[string]Secret

// Expand fills in each {{secret:NAME}} of a text that is bound for host.
func (v Vault) Expand(text, host string) (expanded string, used bool, err error) {
	expanded = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		name := placeholder.FindStringSubmatch(match)[1]
		s, known := v[name]
		switch {
		case !known:
			err = fault.New(fault.InvalidArgument, "There is no secret %q. %s", name, v.choices())
		case !s.Allows(host):
			err = fault.New(fault.Blocked, "The secret %s may not be typed on %q. Add that host to its domains in SPYGLASS_SECRETS_FILE if it belongs there.", name, host)
		}
		used = true
		return s.Value
	})
	if err != nil {
		return "", false, err
	}
	return expanded, used, nil
}

func (v Vault) choices() string {
	if len(v) == 0 {
		return "Define it in the file that SPYGLASS_SECRETS_FILE names."
	}
	return fmt.Sprintf("SPYGLASS_SECRETS_FILE has %s.", strings.Join(v.names(), ", "))
}

func (v Vault) names() []string { return slices.Sorted(maps.Keys(v)) }

// NamesFor lists the secrets that belong on a host.
func (v Vault) NamesFor(host string) []string {
	return slices.DeleteFunc(v.names(), func(name string) bool { return !v[name].Allows(host) })
}

// Login returns the secret that answers a host's HTTP authentication.
func (v Vault) Login(host string) (Secret, bool) {
	for _, name := range v.NamesFor(host) {
		if v[name].Username != "" {
			return v[name], true
		}
	}
	return Secret{}, false
}

// HideIn has a mask hide every secret.
func (v Vault) HideIn(mask *Mask) {
	for _, s := range v {
		mask.pin(s.Value)
	}
}
