package agent

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"spyglass/internal/egress"

	"golang.org/x/text/unicode/norm"
)

// page is what a run has read at one address.
type page struct {
	url, title string
	// passages have been through [normalizeQuote].
	passages []string
}

// containsQuote reports whether a normalized quote is in what was read.
func (p *page) containsQuote(quote string) bool {
	return slices.ContainsFunc(p.passages, func(text string) bool { return containsWhole(text, quote) })
}

var (
	runsOnAfter  = regexp.MustCompile(`^[.,]?\d`)
	runsOnBefore = regexp.MustCompile(`\d[.,]?$`)
)

// containsWhole finds a quote where it cuts no number in two: "costs 5" is not in "costs 50".
func containsWhole(text, quote string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], quote)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(quote)
		cutsBefore := isDigit(quote[0]) && runsOnBefore.MatchString(text[max(0, start-2):start])
		cutsAfter := isDigit(quote[len(quote)-1]) && runsOnAfter.MatchString(text[end:min(len(text), end+2)])
		if !cutsBefore && !cutsAfter {
			return true
		}
		from = start + 1
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// A link's target or ref, and an inline tag.
var markup = regexp.MustCompile(`\]\((?:[^()\n]|\([^()\n]*\))*\)|</?(?:a|b|i|em|strong|code|span|br|sup|sub)\b[^<>]*>`)

// normalizeQuote removes what differs between a page and a faithful quote
// of it: case, spacing, quote marks and markup.
func normalizeQuote(text string) string {
	var kept []byte
	var apart bool
	for _, r := range strings.ToLower(norm.NFKC.String(markup.ReplaceAllString(text, ""))) {
		switch {
		case unicode.In(r, unicode.White_Space, unicode.Quotation_Mark, unicode.Cf), strings.ContainsRune("*_`#>|[]\\~", r):
			apart = true
			continue
		case unicode.Is(unicode.Dash, r):
			r = '-'
		case apart && unicode.IsDigit(r) && runsOnBefore.Match(kept[max(0, len(kept)-2):]):
			kept = append(kept, ' ') // Two numbers stay two.
		}
		kept, apart = append(kept, string(r)...), false
	}
	return string(kept)
}

// pageKey is the same for the spellings of one page's address.
func pageKey(address string) string {
	u, err := egress.ParseURL(address)
	if err != nil {
		return address
	}
	key := strings.TrimPrefix(strings.ToLower(u.Host), "www.") + strings.TrimSuffix(u.Path, "/") + "?" + u.RawQuery
	// Such a fragment is an app's route, and not a place in a page.
	if strings.HasPrefix(u.Fragment, "/") {
		key += "#" + u.Fragment
	}
	return key
}

// site returns an address's registrable domain: news.example.co.uk is example.co.uk.
func site(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return egress.SiteOf(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."))
}
