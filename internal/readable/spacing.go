package readable

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// spaceBoxes puts a space between elements that a style sheet most likely sets apart, as it does a label and its value.
// Without that, ISBN-10 and 0544 read as one figure.
func spaceBoxes(content *html.Node) {
	prune(content, func(node *html.Node) verdict {
		if is(node, atom.Pre, atom.Code) {
			return keep
		}
		before := node.PrevSibling
		for before != nil && before.Type == html.CommentNode {
			before = before.PrevSibling
		}
		if before != nil && is(before, atom.Span, atom.A, atom.Label, atom.Time, atom.Small, atom.Strong, atom.B) && is(node, atom.Span, atom.A, atom.Label, atom.Time, atom.Small) {
			end, _ := utf8.DecodeLastRuneInString(edgeText(before, func(n *html.Node) *html.Node { return n.LastChild }))
			start, _ := utf8.DecodeRuneInString(edgeText(node, func(n *html.Node) *html.Node { return n.FirstChild }))
			// Editors split a word, or a number, over elements of one class.
			differ := attr(before, "class") != attr(node, "class") || is(node, atom.A) || before.Data != node.Data
			if (unicode.IsLower(end) || unicode.IsDigit(end) || strings.ContainsRune(":)%", end)) && (unicode.IsUpper(start) || differ && (unicode.IsDigit(start) || unicode.Is(unicode.Sc, start))) {
				node.Parent.InsertBefore(textNode(" "), node)
			}
		}
		return enter
	})
}

func edgeText(node *html.Node, inward func(*html.Node) *html.Node) string {
	for node != nil && node.Type != html.TextNode {
		node = inward(node)
	}
	if node == nil {
		return ""
	}
	return node.Data
}
