package crawl

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
)

const (
	// robotName is what robots.txt can call us.
	robotName = "spyglass"
	// maxRobotsBytes is the least that RFC 9309 has a robot read.
	maxRobotsBytes = 500 << 10
)

// robots is what a robots.txt says to us, by RFC 9309. The usual library matches names by their start, and refuses a file for one odd line.
type robots struct {
	rules    []rule
	delay    time.Duration
	sitemaps []string
}

type rule struct {
	// pieces are what stands between the pattern's stars.
	pieces        []string
	length        int
	allows, toEnd bool
}

func parseRobots(text string) robots {
	groups := map[string]*robots{}
	var sitemaps []string
	var current map[string]bool
	inNames := false
	for line := range strings.FieldsFuncSeq(text[:min(len(text), maxRobotsBytes)], func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		field, value, _ := strings.Cut(line, ":")
		switch field, value = strings.ToLower(strings.TrimSpace(field)), strings.TrimSpace(value); field {
		case "sitemap":
			sitemaps = append(sitemaps, value)
		case "user-agent":
			if !inNames {
				current, inNames = map[string]bool{}, true
			}
			if name, _, _ := strings.Cut(strings.ToLower(value), "/"); name == robotName || name == "*" {
				current[name], groups[name] = true, cmp.Or(groups[name], &robots{})
			}
		case "allow", "disallow", "crawl-delay":
			inNames = false
			for name := range current {
				groups[name].take(field, value)
			}
		}
	}
	ours := *cmp.Or(groups[robotName], groups["*"], &robots{})
	ours.sitemaps = sitemaps
	return ours
}

func (r *robots) take(field, value string) {
	if seconds, err := strconv.ParseFloat(value, 64); field == "crawl-delay" && err == nil && seconds > 0 {
		r.delay = time.Duration(min(seconds, 1e6) * float64(time.Second))
	} else if field != "crawl-delay" && value != "" {
		pattern, toEnd := strings.CutSuffix(value, "$")
		pieces := strings.Split(pattern, "*")
		for i, piece := range pieces {
			pieces[i] = unescaped(piece)
		}
		r.rules = append(r.rules, rule{pieces, len(unescaped(value)), field == "allow", toEnd})
	}
}

func unescaped(text string) string {
	decoded, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return decoded
}

// allows goes by the longest rule that matches the path, as a server would tidy it. On a tie, it allows.
func (r *robots) allows(address *url.URL) bool {
	target := path.Clean("/" + address.Path)
	if target != "/" && strings.HasSuffix(address.Path, "/") {
		target += "/"
	}
	if address.RawQuery != "" {
		target += "?" + unescaped(address.RawQuery)
	}
	best := rule{allows: true}
	for _, rule := range r.rules {
		if (rule.length > best.length || rule.length == best.length && rule.allows) && rule.matches(target) {
			best = rule
		}
	}
	return best.allows
}

func (r rule) matches(target string) bool {
	rest, found := strings.CutPrefix(target, r.pieces[0])
	for i := 1; found && i < len(r.pieces); i++ {
		if r.toEnd && i == len(r.pieces)-1 {
			return strings.HasSuffix(rest, r.pieces[i])
		}
		_, rest, found = strings.Cut(rest, r.pieces[i])
	}
	return found && (!r.toEnd || rest == "")
}
