package route

import (
	"regexp"
	"strings"

	"spyglass/internal/fault"
)

const maxPattern = 2000

var (
	patternStart = regexp.MustCompile(`^(?:https?://[^/]|[*/])`)
	stars        = regexp.MustCompile(`\*+`)
	originPart   = regexp.MustCompile(`^https?://[^/*?]+`)
	bareOrigin   = regexp.MustCompile(`^https?://[^/*]+$`)
)

// compile makes an expression of a pattern, which must match a whole address.
// One that starts with a slash leaves the origin open, and one with no question mark the query.
func compile(pattern string) (*regexp.Regexp, error) {
	const choices = "Give a whole address, a path such as /api/cart, or either with * for anything, such as */api/*."
	switch {
	case len(pattern) > maxPattern:
		return nil, fault.New(fault.InvalidArgument, "url has more than %d bytes. Put * for a part of it.", maxPattern)
	case !patternStart.MatchString(pattern):
		return nil, fault.New(fault.InvalidArgument, "%.100q can match no address. %s", pattern, choices)
	case strings.ContainsFunc(pattern, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fault.New(fault.InvalidArgument, "%.100q has a space or a letter that the browser escapes. Write it as browser_network_requests shows it, or put * there.", pattern)
	case strings.ContainsAny(pattern, `#\^`) || strings.ContainsAny(strings.Split(pattern, "?")[0], "{}"):
		return nil, fault.New(fault.InvalidArgument, "%.100q can match no request: * is the only wildcard, and a #fragment is never sent. %s", pattern, choices)
	}
	pattern = originPart.ReplaceAllStringFunc(pattern, strings.ToLower)
	if bareOrigin.MatchString(pattern) {
		pattern += "/"
	}
	parts := stars.Split(pattern, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	expression := strings.Join(parts, ".*")
	if strings.HasPrefix(pattern, "/") {
		expression = `https?://[^/]*` + expression
	}
	if !strings.Contains(pattern, "?") {
		expression += `(?:\?.*)?`
	}
	return regexp.Compile("^" + expression + "$")
}
