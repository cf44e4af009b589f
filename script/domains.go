package script

import (
	"context"
	"net/url"
	"regexp"
	"slices"

	"spyglass/internal/egress"
)

const liftDomains = "A sub-agent wrote this version of the script, which is held to that run's domains. To lift that, read it with script_get, and save it with script_save."

// fenced holds a run to the script's domains, if it has any.
func (s Script) fenced(ctx context.Context) context.Context {
	fence, _ := egress.NewFence(s.Domains) // It was validated.
	if len(s.Domains) == 0 || fence == nil {
		return ctx
	}
	return egress.WithFence(ctx, fence.WithAdvice(liftDomains))
}

var webOrigin = regexp.MustCompile("(?i)https?://[^\\s/?#'\"`\\\\]+")

// hostsOf returns the hosts of the addresses that the texts start with, each once.
func hostsOf(texts []string) (hosts []string) {
	for _, text := range texts {
		if at := webOrigin.FindStringIndex(text); at != nil && at[0] == 0 {
			if address, err := url.Parse(text[:at[1]]); err == nil && isHost(address.Hostname()) {
				hosts = append(hosts, address.Hostname())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}

// isHost refuses a wildcard too, which a fence would take for many hosts.
func isHost(name string) bool {
	_, err := egress.ParseDomains([]string{name})
	return err == nil && name != "" && name[0] != '*'
}

// repairDomains are where a repair may go unasked: the hosts of the failed run, of the script and of its parameters.
// A script that has domains keeps just those, or a failure outside them would widen them.
func repairDomains(script Script, failed *runFile, values map[string]any) []string {
	if len(script.Domains) > 0 {
		return script.Domains
	}
	addresses := append(webOrigin.FindAllString(script.Source, -1), failed.Failure.URL)
	for _, value := range values {
		if text, ok := value.(string); ok {
			addresses = append(addresses, text)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(hostsOf(addresses), failed.Hosts))))
}
