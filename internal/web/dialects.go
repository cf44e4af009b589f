package web

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"spyglass/internal/fault"
	"spyglass/internal/passage"
)

var (
	errChallenged   = fault.New(fault.Challenge, "blocked the search with a bot challenge")
	errUnrecognised = fault.New(fault.Challenge, "sent neither results nor word that there are none, so it has blocked the search or changed its page")
	errUnrelated    = fault.New(fault.Challenge, "sent results that have nothing to do with the query, as it does to block a search")
	errNeedsScripts = fault.New(fault.Challenge, "keeps to a recency only in a browser")
	errQueueFull    = fault.New(fault.Busy, "has too many searches waiting")
)

// DuckDuckGo redirects to another site for a word such as !w, unless it is quoted.
var bang = regexp.MustCompile(`(^| )(![^\s"]+)`)

var dialects = map[string]dialect{
	"duckduckgo": {
		address: "https://html.duckduckgo.com/html/", posts: true, isPage: true, maxQuery: 499,
		parameters: func(q query) map[string]string {
			return map[string]string{"q": bang.ReplaceAllString(q.words, `$1"$2"`), "b": "", "kl": duckDuckGoRegion(q), "df": q.recency[:min(len(q.recency), 1)]}
		},
		header: func(_ query, address *url.URL) http.Header {
			origin := address.Scheme + "://" + address.Host
			return http.Header{
				"Origin": {origin}, "Referer": {origin + "/"},
				"Sec-Fetch-Dest": {"document"}, "Sec-Fetch-Mode": {"navigate"}, "Sec-Fetch-Site": {"same-origin"}, "Sec-Fetch-User": {"?1"},
			}
		},
		parse: markup{
			result: "div.web-result:not(.result--ad)", link: "a.result__a", snippet: ".result__snippet",
			blocked: "form#challenge-form, [class*=anomaly-modal]", empty: ".no-results", unwrap: unwrapDuckDuckGo,
		}.parse,
	},
	"bing": {
		address: "https://www.bing.com/search", isPage: true, datesNeedScripts: true,
		parameters: func(q query) map[string]string {
			return map[string]string{"mkt": q.locale(), "filters": bingRecency(q.recency)}
		},
		parse: markup{
			result: "li.b_algo:not(.b_ad, .b_ad *)", link: "h2 a", snippet: "p",
			blocked: "div.captcha", empty: `body:contains("There are no results for")`, unwrap: unwrapBing,
		}.parse,
	},
	"mojeek": {
		address: "https://www.mojeek.com/search", isPage: true,
		parameters: func(q query) map[string]string {
			parameters := map[string]string{"arc": strings.Replace(q.country, "gb", "uk", 1)}
			if q.recency != "" {
				parameters["since"] = time.Now().Add(-recencies[q.recency]).Format("20060102")
			}
			return parameters
		},
		header: func(q query, _ *url.URL) http.Header {
			if q.country == "" {
				return nil
			}
			return http.Header{"Cookie": {"arc=" + strings.Replace(q.country, "gb", "uk", 1)}}
		},
		parse: markup{
			result: "ul.results-standard > li", link: "h2 a", snippet: "p.s",
			empty: `body:contains("No pages found matching")`, unwrap: (*url.URL).String,
		}.parse,
	},
	"searxng": {
		parameters: func(q query) map[string]string {
			return map[string]string{"format": "json", "language": q.locale(), "time_range": q.recency}
		},
		parse: parseSearXNG,
	},
	"brave": {
		address: "https://api.search.brave.com/res/v1/web/search", keyHeader: "X-Subscription-Token",
		parameters: func(q query) map[string]string {
			freshness := map[string]string{"day": "pd", "week": "pw", "month": "pm", "year": "py"}
			return map[string]string{"country": strings.ToUpper(q.country), "freshness": freshness[q.recency]}
		},
		parse: parseBrave,
	},
}

// markup is the selectors of a page of results.
type markup struct {
	result, link, snippet string
	blocked, empty        string
	// unwrap returns where a result's link leads, or "" for an advertisement.
	unwrap func(*url.URL) string
}

func (m markup) parse(body string) ([]Result, error) {
	page, err := goquery.NewDocumentFromReader(strings.NewReader(body))
	if err != nil {
		return nil, errUnrecognised
	}
	// Bing's scripts hold the words of its empty page on every page.
	page.Find("script, style, .algoSlug_icon").Remove()

	var results []Result
	for _, item := range page.Find(m.result).EachIter() {
		link := item.Find(m.link).First()
		if address, err := url.Parse(strings.TrimSpace(link.AttrOr("href", ""))); err == nil {
			if target := m.unwrap(address); target != "" {
				results = append(results, Result{Title: link.Text(), URL: target, Snippet: item.Find(m.snippet).First().Text()})
			}
		}
	}
	switch {
	case len(results) > 0:
		return results, nil
	case m.blocked != "" && page.Find(m.blocked).Length() > 0:
		return nil, errChallenged
	case page.Find(m.empty).Length() > 0:
		return nil, nil
	}
	return nil, errUnrecognised
}

func isOn(link *url.URL, domain string) bool {
	return link.Host == "" || strings.HasSuffix("."+bareHost(link), "."+domain)
}

func unwrapDuckDuckGo(link *url.URL) string {
	if target, err := url.Parse(link.Query().Get("uddg")); isOn(link, "duckduckgo.com") && err == nil && target.Host != "" {
		link = target
	}
	if isOn(link, "duckduckgo.com") && link.Path == "/y.js" {
		return ""
	}
	return link.String()
}

// duckDuckGoRegions are those in its own menu. Each country's usual one comes first.
var duckDuckGoRegions = strings.Fields(`ar-es au-en at-de be-nl be-fr br-pt bg-bg ca-en ca-fr cl-es cn-zh co-es hr-hr cz-cs dk-da ee-et fi-fi fr-fr de-de gr-el
	hk-tzh hu-hu is-is in-en id-en ie-en il-en it-it jp-jp kr-kr lv-lv lt-lt my-en mx-es nl-nl nz-en no-no pk-en pe-es ph-en pl-pl pt-pt ro-ro ru-ru xa-ar sg-en
	sk-sk sl-sl za-en es-es es-ca se-sv ch-de ch-fr tw-tzh th-en tr-tr us-en us-es ua-uk uk-en vn-en`)

func duckDuckGoRegion(q query) string {
	country := cmp.Or(map[string]string{"gb": "uk", "sa": "xa", "si": "sl", "sl": "none"}[q.country], q.country)
	for _, start := range []string{country + "-" + q.language, country + "-"} {
		if at := slices.IndexFunc(duckDuckGoRegions, func(region string) bool { return strings.HasPrefix(region, start) }); at >= 0 {
			return duckDuckGoRegions[at]
		}
	}
	return "wt-wt"
}

func unwrapBing(link *url.URL) string {
	switch {
	case isOn(link, "bing.com") && link.Path == "/ck/a":
		target, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(link.Query().Get("u"), "a1"), "="))
		return string(target)
	case isOn(link, "bing.com") && strings.HasPrefix(link.Path, "/acl"):
		return ""
	}
	return link.String()
}

func bingRecency(recency string) string {
	if recency == "year" { // It has no name for a year, but takes a range of days since 1970.
		today := time.Now().Unix() / (24 * 60 * 60)
		return fmt.Sprintf(`ex1:"ez5_%d_%d"`, today-365, today)
	}
	return map[string]string{"day": `ex1:"ez1"`, "week": `ex1:"ez2"`, "month": `ex1:"ez3"`}[recency]
}

func parseSearXNG(body string) (results []Result, err error) {
	var reply struct {
		Results []struct {
			URL     string `json:"url"`
			Title   string `json:"title"`
			Content string `json:"content"`
		} `json:"results"`
		Unresponsive []any `json:"unresponsive_engines"`
	}
	if json.Unmarshal([]byte(body), &reply) != nil || reply.Results == nil {
		return nil, errUnrecognised
	}
	if len(reply.Results) == 0 && len(reply.Unresponsive) > 0 {
		return nil, fault.New(fault.Challenge, "got no answer from its own engines: %s", passage.Shortened(fmt.Sprint(reply.Unresponsive), 200))
	}
	for _, result := range reply.Results {
		results = append(results, Result{Title: result.Title, URL: result.URL, Snippet: result.Content})
	}
	return results, nil
}

var emphasis = regexp.MustCompile(`</?strong>`)

func parseBrave(body string) (results []Result, err error) {
	var reply struct {
		Error any `json:"error"`
		Web   struct {
			Results []struct {
				URL         string `json:"url"`
				Title       string `json:"title"`
				Description string `json:"description"`
			} `json:"results"`
		} `json:"web"`
	}
	if json.Unmarshal([]byte(body), &reply) != nil || reply.Error != nil {
		return nil, errUnrecognised
	}
	plain := func(text string) string { return html.UnescapeString(emphasis.ReplaceAllString(text, "")) }
	for _, result := range reply.Web.Results {
		results = append(results, Result{Title: plain(result.Title), URL: result.URL, Snippet: plain(result.Description)})
	}
	return results, nil
}
