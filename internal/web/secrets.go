package web

import (
	"encoding/json"
	"net/url"
	"strings"

	"spyglass/internal/secret"
)

// fillSecrets puts the vault's values in a request's query, headers and body, each in the spelling of its place.
func (out *outgoing) fillSecrets(vault secret.Vault) (err error) {
	// fill takes a text, and the same with its credentials hidden: a placeholder that is in both is not in a credential's field.
	fill := func(text, scrubbed string, spell func(string) string) (string, bool) {
		to := secret.Destination{Origin: out.url.Scheme + "://" + out.url.Host, Private: !secret.HasPlaceholder(scrubbed), Spell: spell}
		filled, used, problem := vault.Expand(text, to)
		if err == nil {
			err = problem
		}
		return filled, used
	}
	for name, values := range out.header {
		if filled, used := fill(values[0], secret.Header(name, values[0]), nil); used {
			out.header.Set(name, filled)
			out.secretHeaders = append(out.secretHeaders, name)
		}
	}
	if filled, used := fill(out.url.Path, out.url.Path, nil); used {
		out.url.Path, out.url.RawPath = filled, ""
	}
	out.url.RawQuery, _ = fill(out.url.RawQuery, secret.Scrub(out.url.RawQuery), url.QueryEscape)
	out.body, out.secretBody = fill(out.body, secret.Scrub(out.body), spellingFor(out.header.Get("Content-Type")))
	return err
}

func spellingFor(contentType string) func(string) string {
	switch {
	case strings.Contains(contentType, "json"):
		return func(value string) string {
			quoted, _ := json.Marshal(value) // A string always encodes.
			return string(quoted[1 : len(quoted)-1])
		}
	case strings.Contains(contentType, "urlencoded"):
		return url.QueryEscape
	}
	return nil
}
