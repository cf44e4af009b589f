// Package readable turns HTML, PDF and office files into Markdown for a model to read.
package readable

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"spyglass/internal/words"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxTitleChars = 300
	// A page with less Markdown than this may only wrap another.
	wrapperBytes = 600
)

// Options say how a page is read.
type Options struct {
	// Base is what links are resolved against.
	Base string
	// Full keeps what surrounds the main content.
	Full bool
	// Fragment names the element whose place is wanted as [Document.Start].
	Fragment string
	// Links asks for [Document.Links].
	Links bool
}

// Document is the readable form of a page or a file.
type Document struct {
	Title    string
	Markdown string
	// Notes say what the Markdown lacks. It says so too, but at a place that an excerpt may leave out.
	Notes []string
	// Start is the byte at which the fragment's line starts, if HasStart.
	Start    int
	HasStart bool
	Links    []Link
}

// readHTML returns a page's main content, or all of its text.
func readHTML(page string, o Options) (Document, error) {
	root, cut, err := parse(page)
	if err != nil {
		return Document{}, err
	}
	base, _ := url.Parse(o.Base) // Without one, links stay as they are.
	document, addresses := Document{Title: titleOf(root)}, newResolver(root, base)
	embedded := linkEmbedded(root)
	if o.Links {
		document.Links = addresses.followable(root)
	}
	content := cmp.Or(first(root, atom.Body), element(atom.Body))
	genre, striking, measured := declaredGenre(root), strikingRules(root), sizes{}
	description := ""
	if genre == product {
		description = describedProduct(root)
	}
	placeStreamed(content, measured)
	writeFormulas(content)
	following, own := textFrom(content, o.Fragment)
	dropUnseen(content, measured)
	markNotation(content, striking, measured)
	spaceBoxes(content)
	following = stillIn(content, following, own)
	if !o.Full {
		content, document.Notes = mainContent(content, genre, measured)
	}
	if description != "" {
		addDescription(content, description)
	}
	lostStart := following != nil && !markStart(content, following)
	addresses.resolveAll(content)
	document.Markdown, err = toMarkdown(content)
	if !o.Full && (document.Markdown == "" || lostStart) {
		o.Full = true
		return readHTML(page, o)
	}
	document.takeStart()
	document.nameWrapped(embedded, addresses)
	if cut {
		document.Markdown += fmt.Sprintf("\n\n[The page was cut here, after %d tags.]", maxTags)
		document.Notes = append(document.Notes, fmt.Sprintf("The page was cut after %d tags, and the rest was not read.", maxTags))
	}
	return document, err
}

// nameWrapped adds the links to what a page with little text of its own shows, or leads on to.
func (d *Document) nameWrapped(links []Link, addresses *resolver) {
	for _, link := range links {
		if link.URL = addresses.resolve(link.URL); len(d.Markdown) < wrapperBytes && link.URL != "" && !strings.Contains(d.Markdown, link.URL) {
			written, _ := toMarkdown(element(atom.P, link.anchor())) // One link always converts.
			d.Markdown = strings.TrimLeft(d.Markdown+"\n\n"+written, "\n")
		}
	}
}

func titleOf(root *html.Node) string {
	for _, tag := range []atom.Atom{atom.Title, atom.H1} {
		if element := first(root, tag); element != nil {
			if title := textOf(element); title != "" {
				return words.Shorten(title, maxTitleChars)
			}
		}
	}
	return ""
}
