package crawl

import (
	"net/url"
	"regexp"
	"strings"

	"spyglass/internal/web"
)

var markdownLink = regexp.MustCompile(`\[([^\]\n]*)\]\(([^)\s]+)(?: "[^"\n]*")?\)([^\[\n]*)`)

// link is an address as a page or a listing wrote it.
type link struct {
	base          *url.URL
	target, words string
}

func (l link) address() (*url.URL, error) { return l.base.Parse(strings.TrimSpace(l.target)) }

func linksOf(page web.Visited) (links []link) {
	base, _ := url.Parse(page.URL) // It was one a moment ago.
	for _, l := range page.Links {
		links = append(links, link{base, l.URL, l.Text})
	}
	if page.IsText { // It may be Markdown.
		for _, match := range markdownLink.FindAllStringSubmatch(page.Text, maxKnown) {
			links = append(links, link{base, match[2], match[1]})
		}
	}
	return links
}
