package web

import (
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/language"

	"spyglass/internal/fault"
)

const maxQueryLength = 2000

// Search asks for results.
type Search struct {
	Query string
	// Site keeps results to one domain and those under it.
	Site string
	// Recency is day, week, month or year.
	Recency string
	// Region is a country, with or without a language: de, en-US or us-en.
	Region string
	// Engine asks only that one, and never the cache.
	Engine     string
	MaxResults int
	// MaxChars is one budget for all the snippets.
	MaxChars int
}

var recencies = map[string]time.Duration{"day": 24 * time.Hour, "week": 7 * 24 * time.Hour, "month": 31 * 24 * time.Hour, "year": 365 * 24 * time.Hour}

// query is a checked search, as far as it concerns the engines.
type query struct {
	words, site, recency string
	// Both are in lower case, and either both or neither are set.
	country, language string
}

func (s Search) check() (query, error) {
	q := query{words: strings.Join(strings.Fields(s.Query), " "), recency: s.Recency}
	if q.words == "" || len(q.words) > maxQueryLength {
		return q, fault.New(fault.InvalidArgument, "The query is empty, or longer than %d bytes. Give a few words to search for.", maxQueryLength)
	}
	if _, known := recencies[s.Recency]; !known && s.Recency != "" {
		return q, fault.New(fault.InvalidArgument, "%.40q is not a recency. Use day, week, month or year.", s.Recency)
	}
	if s.Site != "" {
		site, err := ParseURL(strings.TrimPrefix(strings.TrimPrefix(s.Site, "site:"), "*."))
		if err != nil || site.Hostname() == "" {
			return q, fault.New(fault.InvalidArgument, "%.80q is not a site. Give one domain, such as example.com.", s.Site)
		}
		q.site = bareHost(site)
		q.words += " site:" + q.site + strings.TrimSuffix(site.EscapedPath(), "/")
	}
	err := q.setRegion(s.Region)
	return q, err
}

var regionForm = regexp.MustCompile(`^([a-zA-Z]{2})(?:[-_]([a-zA-Z]{2}))?$`)

func (q *query) setRegion(region string) error {
	if region == "" || region == "wt-wt" { // DuckDuckGo's name for no region.
		return nil
	}
	if parts := regionForm.FindStringSubmatch(region); parts != nil {
		readings := [][2]string{{parts[1], parts[2]}, {parts[2], parts[1]}}
		if parts[2] != strings.ToLower(parts[2]) {
			readings = readings[1:]
		}
		for _, reading := range readings {
			country, err := language.ParseRegion(strings.Replace(strings.ToLower(reading[0]), "uk", "gb", 1))
			if err != nil || !country.IsCountry() {
				continue
			}
			spoken, err := language.ParseBase(reading[1])
			if err != nil {
				spoken, _ = language.Make("und-" + country.String()).Base()
			}
			q.country, q.language = strings.ToLower(country.String()), spoken.String()
			return nil
		}
	}
	return fault.New(fault.InvalidArgument, "%.40q is not a region. Give a country, such as de, or a language and a country, such as en-US.", region)
}

// locale is the region as en-US, or empty.
func (q query) locale() string {
	if q.country == "" {
		return ""
	}
	return q.language + "-" + strings.ToUpper(q.country)
}

func bareHost(u *url.URL) string { return strings.TrimPrefix(strings.ToLower(u.Hostname()), "www.") }
