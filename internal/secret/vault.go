package secret

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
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
	// AllowsHTTP reports whether it may go to such a host unencrypted.
	AllowsHTTP func(host string) bool
	// AnyField lets it go where others may read it, such as into a comment.
	AnyField bool
	// TOTP, if set, gives {{secret:NAME.totp}} its code. Value may then be empty.
	TOTP *TOTP
}

// Destination is where a text is bound.
type Destination struct {
	Origin string
	// Private is set for a password field, or a header or parameter that is named as a credential.
	Private bool
	// Spell, if set, escapes a value for the place.
	Spell func(string) string
}

// Vault holds the secrets by name. A nil one holds none.
type Vault map[string]Secret

// HasPlaceholder reports whether a text asks for a secret.
func HasPlaceholder(text string) bool { return placeholder.MatchString(text) }

// Expand fills in each {{secret:NAME}} of a text.
func (v Vault) Expand(text string, to Destination) (expanded string, used bool, err error) {
	expanded = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		name, isCode := v.resolve(placeholder.FindStringSubmatch(match)[1])
		switch used, err = true, cmp.Or(err, v.refusal(name, isCode, to)); {
		case err != nil:
			return ""
		case isCode:
			return v[name].TOTP.code()
		case to.Spell != nil:
			return to.Spell(v[name].Value)
		}
		return v[name].Value
	})
	if err != nil {
		return "", false, err
	}
	return expanded, used, nil
}

func (v Vault) refusal(name string, isCode bool, to Destination) error {
	s, known := v[name]
	origin, err := url.Parse(to.Origin)
	if err != nil {
		origin = new(url.URL)
	}
	switch host := origin.Hostname(); {
	case !known:
		return fault.New(fault.InvalidArgument, "There is no secret %q. %s", name, v.choices())
	case isCode && s.TOTP == nil:
		return fault.New(fault.InvalidArgument, `The secret %s has no one-time code. Give it "totp" in SPYGLASS_SECRETS_FILE.`, name)
	case !isCode && s.Value == "":
		return fault.New(fault.InvalidArgument, "The secret %s has only a one-time code. Write {{secret:%[1]s%s}}.", name, codeSuffix)
	case !s.Allows(host):
		return fault.New(fault.Blocked, "The secret %s may not go to %q. Add that host to its domains in SPYGLASS_SECRETS_FILE if it belongs there.", name, host)
	case origin.Scheme != "https" && !s.AllowsHTTP(host):
		return fault.New(fault.Blocked, `The secret %s would go to %q unencrypted. Use https, or give it "allow_http": true in SPYGLASS_SECRETS_FILE.`, name, host)
	case !to.Private && !s.AnyField && !isCode: // A code's field is a plain one, of any name.
		return fault.New(fault.Blocked, `The secret %s goes only into a password field, or a header or parameter that is named as a credential. If it belongs here, give it "any_field": true in SPYGLASS_SECRETS_FILE.`, name)
	}
	return nil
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

// Login returns the secret that answers an origin's HTTP authentication.
func (v Vault) Login(origin string) (Secret, bool) {
	for _, name := range v.names() {
		if v[name].Username != "" && v.refusal(name, false, Destination{Origin: origin, Private: true}) == nil {
			return v[name], true
		}
	}
	return Secret{}, false
}

// HideIn has a log's mask hide every secret.
func (v Vault) HideIn(mask *Mask) {
	for _, s := range v {
		for _, value := range s.hidden() {
			mask.remember(&mask.pinned, remembered{value: value})
		}
	}
}

// Mask returns one that hides every secret in replies.
func (v Vault) Mask() *Mask {
	mask := new(Mask)
	for _, s := range v {
		for _, value := range s.hidden() {
			mask.remember(&mask.pinned, remembered{value, IsCommon(value)})
		}
	}
	return mask
}

// NameOf returns the name of the secret that has a value, or "".
func (v Vault) NameOf(value string) string {
	for _, name := range v.names() {
		if v[name].Value == value {
			return name
		}
	}
	return ""
}
