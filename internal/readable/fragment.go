package readable

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// startMark follows a fragment's first word through the conversion. It is a noncharacter, which no text should hold.
const startMark = "\ufdd0"

// textFrom returns the pieces of text from the element that a fragment names onwards, and how many of them it holds.
func textFrom(body *html.Node, fragment string) (pieces []*html.Node, own int) {
	var target *html.Node
	for node := range body.Descendants() {
		switch {
		case fragment == "":
			return nil, 0
		case target == nil:
			// GitHub and its like prefix the ids that users' headings get.
			if id := attr(node, "id"); id == fragment || id == "user-content-"+fragment || node.DataAtom == atom.A && attr(node, "name") == fragment {
				target = node
			}
		case isWords(node):
			if pieces = append(pieces, node); own == len(pieces)-1 && holds(target, node) {
				own++
			}
		}
	}
	return pieces, own
}

// stillIn returns those of the target's own pieces that can be seen or, if none can, the first after them that can.
func stillIn(body *html.Node, pieces []*html.Node, own int) (seen []*html.Node) {
	for i, piece := range pieces {
		if i >= own && seen != nil {
			break
		}
		if holds(body, piece) {
			seen = append(seen, piece)
		}
	}
	return seen
}

// markStart marks the first of the pieces that is still in content.
func markStart(content *html.Node, pieces []*html.Node) bool {
	at := slices.IndexFunc(pieces, func(piece *html.Node) bool { return holds(content, piece) })
	if at < 0 {
		return false
	}
	rest := strings.TrimLeftFunc(strings.TrimLeftFunc(pieces[at].Data, unicode.IsSpace), func(r rune) bool { return !unicode.IsSpace(r) })
	pieces[at].Data = strings.TrimSuffix(pieces[at].Data, rest) + startMark + rest
	return true
}

// takeStart removes the mark, and notes where its line starts.
func (d *Document) takeStart() {
	if before, after, found := strings.Cut(d.Markdown, startMark); found {
		d.Markdown, d.Start, d.HasStart = before+after, strings.LastIndexByte(before, '\n')+1, true
	}
}
