package crawl

import (
	"context"
	"encoding/xml"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/web"
)

const (
	maxSitemaps = 12
	// listedDepth puts a listed page behind those that the start links to.
	listedDepth = 2
)

// readRobots takes the rules of the scope's host.
func (j *job) readRobots(ctx context.Context, site *url.URL) error {
	file, err := j.visit(ctx, web.Visit{URL: site.ResolveReference(&url.URL{Path: "/robots.txt"}), Raw: true})
	if err != nil {
		return err
	}
	if file.Status >= http.StatusInternalServerError || file.Status == http.StatusTooManyRequests {
		return fault.New(fault.FetchFailed, "%s answers HTTP %d for robots.txt, so robots must stay away for now. Try again later, or read single pages with fetch_url.", site.Host, file.Status)
	}
	if j.robots = (robots{}); file.Status == http.StatusOK {
		j.robots = parseRobots(file.Text)
	}
	return nil
}

// readListings returns the pages that the folders' llms.txt and sitemaps name. A site need have neither.
func (j *job) readListings(ctx context.Context, start *url.URL, folders ...string) (links []link) {
	at := func(name string) (addresses []string) {
		for _, folder := range folders {
			addresses = append(addresses, start.ResolveReference(&url.URL{Path: folder + name}).String())
		}
		return slices.Compact(addresses)
	}
	for _, address := range at("llms.txt") {
		file, base := j.readListing(ctx, start, address)
		for _, match := range markdownLink.FindAllStringSubmatch(file, maxKnown) {
			links = append(links, link{base, match[2], match[1] + "\n" + match[3]})
		}
	}
	sitemaps := slices.Concat(j.robots.sitemaps, at("sitemap.xml"))
	for i := 0; i < len(sitemaps); i++ {
		if i == maxSitemaps {
			j.notes = append(j.notes, "The site has more sitemaps than were read, so it may have pages that were not heard of.")
			break
		}
		if slices.Contains(sitemaps[:i], sitemaps[i]) {
			continue
		}
		file, base := j.readListing(ctx, start, sitemaps[i])
		var listed struct {
			Pages    []string `xml:"url>loc"`
			Sitemaps []string `xml:"sitemap>loc"`
		}
		decoder := xml.NewDecoder(strings.NewReader(file))
		decoder.Strict, decoder.CharsetReader = false, func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
		_ = decoder.Decode(&listed) // What came before a cut or a fault is still of use.
		for _, page := range listed.Pages {
			links = append(links, link{base: base, target: page})
		}
		sitemaps = append(sitemaps, listed.Sitemaps...)
	}
	return links
}

// readListing returns no text for a file that is elsewhere, missing or forbidden.
func (j *job) readListing(ctx context.Context, start *url.URL, address string) (string, *url.URL) {
	mayRead := func(address *url.URL) error {
		if !j.isOnHost(address) || !j.robots.allows(address) {
			return errLeaves
		}
		return nil
	}
	target, err := start.Parse(strings.TrimSpace(address))
	if err != nil || mayRead(target) != nil {
		return "", nil
	}
	if file, err := j.visit(ctx, web.Visit{URL: target, Raw: true, Follow: mayRead}); err == nil && file.Status == http.StatusOK {
		return file.Text, target
	}
	return "", nil
}
