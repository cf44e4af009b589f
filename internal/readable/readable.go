// Package readable turns HTML and PDF into Markdown for a model to read.
package readable

import (
	"fmt"
	"net/url"

	"spyglass/internal/words"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxTitleChars = 300

// Document is the readable form of a page or a file.
type Document struct {
	Title    string
	Markdown string
	// Notes say what the Markdown lacks. It says so too, but at a place that an excerpt may leave out.
	Notes []string
}

// readHTML returns a page's main content or, when full is set, all of its text.
// Links are resolved against base, which may be nil.
func readHTML(page string, base *url.URL, full bool) (Document, error) {
	root, cut, err := parse(page)
	if err != nil {
		return Document{}, err
	}
	document, linkBase := Document{Title: titleOf(root)}, baseOf(root, base)
	content := first(root, atom.Body)
	if content == nil {
		return document, nil
	}
	isArticle, measured := declaresArticle(root), sizes{}
	dropUnseen(content, measured)
	if !full {
		content = mainContent(content, isArticle, measured)
	}
	resolveLinks(content, linkBase)
	document.Markdown, err = toMarkdown(content)
	if !full && document.Markdown == "" {
		return readHTML(page, base, true)
	}
	if cut {
		document.Markdown += fmt.Sprintf("\n\n[The page was cut here, after %d tags.]", maxTags)
		document.Notes = []string{fmt.Sprintf("The page was cut after %d tags, and the rest was not read.", maxTags)}
	}
	return document, err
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

func baseOf(root *html.Node, address *url.URL) *url.URL {
	if address == nil {
		address = new(url.URL)
	}
	if element := first(root, atom.Base); element != nil {
		if base, err := address.Parse(attr(element, "href")); err == nil {
			return base
		}
	}
	return address
}
