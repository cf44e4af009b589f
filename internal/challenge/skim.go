package challenge

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// A page with more text than this has content, whatever else it holds.
	maxTextBytes = 2000
	// A page with less than this has nothing but its widget.
	bareText = 200
)

// skimmed is what a page shows and what it loads, all in lower case.
type skimmed struct {
	text     string
	elements string // ids, classes and frames' addresses
	scripts  string // addresses and inline source
	// hasFields says that there is something to fill in, as on a sign-in form.
	hasFields bool
	// invisible says that the widget scores visitors, and asks nothing of them.
	invisible bool
}

func (s skimmed) bare() bool { return len(s.text) < bareText && !s.invisible }

// skim reads page only for as long as it may be a challenge.
func skim(page string) (seen skimmed, short bool) {
	var text, elements, scripts strings.Builder
	var inside atom.Atom
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); token.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			inside = token.DataAtom
			if inside == atom.Script {
				writeNames(&scripts, token)
			} else {
				writeNames(&elements, token)
			}
			seen.hasFields = seen.hasFields || isField(token)
			seen.invisible = seen.invisible || slices.ContainsFunc(token.Attr, marksInvisible)
		case html.TextToken:
			if inside == atom.Script {
				scripts.WriteString(token.Data)
			} else if inside != atom.Style && inside != atom.Noscript && inside != atom.Iframe {
				for word := range strings.FieldsSeq(token.Data) {
					if text.WriteString(word + " "); text.Len() > maxTextBytes {
						return skimmed{}, false
					}
				}
			}
		default:
			inside = 0
		}
	}
	seen.text = strings.ToLower(strings.ReplaceAll(text.String(), "’", "'"))
	seen.elements, seen.scripts = strings.ToLower(elements.String()), strings.ToLower(scripts.String())
	return seen, true
}

func writeNames(to *strings.Builder, token html.Token) {
	for _, attr := range token.Attr {
		if attr.Key == "id" || attr.Key == "class" || attr.Key == "src" {
			to.WriteString(attr.Val + " ")
		}
	}
}

func marksInvisible(attr html.Attribute) bool {
	return attr.Key == "data-size" && attr.Val == "invisible" || strings.Contains(attr.Val, "size=invisible")
}

func isField(token html.Token) bool {
	if token.DataAtom != atom.Input && token.DataAtom != atom.Textarea {
		return false
	}
	return !slices.ContainsFunc(token.Attr, func(attr html.Attribute) bool {
		value := strings.ToLower(attr.Val)
		return attr.Key == "type" && slices.Contains([]string{"hidden", "submit", "button", "checkbox", "search"}, value) ||
			attr.Key == "name" && strings.Contains(value, "captcha")
	})
}
