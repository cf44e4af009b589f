package web

import (
	"net/url"
	"regexp"
	"strings"
)

// minLinkSaving is what shorter links must save to be worth the line that explains them, and the risk of a slip.
const minLinkSaving = 300

var (
	linkTarget = regexp.MustCompile(`\]\([^)]*\)`)
	linkOrCode = regexp.MustCompile("`[^`]*`|\\]\\(https?://[^)\\s]*\\)")
)

// shortenLinks makes the links to a page's own site relative, and gives the address of a repeated one once.
// It returns nothing if that saves little.
func shortenLinks(markdown, address string, inCode bool) string {
	page, err := url.Parse(address)
	if err != nil || page.Host == "" {
		return ""
	}
	var brief strings.Builder
	given := map[string]string{}
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(strings.TrimLeft(line, " >"), "```") {
			inCode = !inCode
		}
		done := 0
		for _, at := range linkOrCode.FindAllStringIndex(line, -1) {
			if inCode || line[at[0]] == '`' {
				continue
			}
			before, target := line[done:at[0]], line[at[0]+len("]("):at[1]-len(")")]
			label := before[strings.LastIndexByte(before, '[')+1:]
			if brief.WriteString(before + "]"); given[label] != target {
				brief.WriteString("(" + relative(target, page) + ")")
			}
			given[label], done = target, at[1]
		}
		brief.WriteString(line[done:])
	}
	if len(markdown)-brief.Len() < minLinkSaving {
		return ""
	}
	return brief.String()
}

// relative returns the shortest spelling that leads from a page to the target.
func relative(target string, page *url.URL) string {
	rooted, onSite := strings.CutPrefix(target, page.Scheme+"://"+page.Host)
	if !onSite {
		return target
	}
	spellings, path := []string{rooted}, page.EscapedPath()
	if at := strings.IndexByte(rooted, '#'); at >= 0 {
		spellings = append(spellings, rooted[at:])
	}
	for up := ""; strings.Contains(path, "/") && len(up) <= len("../../"); up += "../" {
		path = path[:strings.LastIndexByte(path, '/')]
		spellings = append(spellings, up+strings.TrimPrefix(rooted, path+"/"))
	}
	best := target
	for _, spelling := range spellings {
		if resolved, err := page.Parse(spelling); err == nil && spelling != "" && len(spelling) < len(best) && resolved.String() == target {
			best = spelling
		}
	}
	return best
}
