package readable

import (
	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// minProseBytes is about a sentence.
	minProseBytes = 60
	// labelWorth is what text that is not prose counts for: labels, links, prices.
	labelWorth = 0.15
)

// size counts an element's text in bytes other than spaces, which gives
// scripts with no spaces between their words a fair weight.
type size struct {
	text   int32
	linked int32 // the text that is in links
	prose  int32 // the text that is in sentences or code
	blocks int32 // the number of blocks that hold prose
}

func (s size) weight() float64 { return float64(s.prose) + labelWorth*float64(s.text-s.prose) }

func (s size) plus(other size) size {
	return size{s.text + other.text, s.linked + other.linked, s.prose + other.prose, s.blocks + other.blocks}
}

type sizes map[*html.Node]size

// measure records the size of root and of every element under it.
func (s sizes) measure(root *html.Node) { s.add(root, false) }

// add returns the size of node, and how much of that is on its parent's line.
func (s sizes) add(node *html.Node, inLink bool) (total, line size) {
	if node.Type == html.TextNode {
		for i := range len(node.Data) {
			if node.Data[i] > ' ' {
				total.text++
			}
		}
		if inLink {
			total.linked = total.text
		}
		return total, total
	}
	inLink = inLink || node.DataAtom == atom.A && attr(node, "name") == ""
	for child := range node.ChildNodes() {
		part, run := s.add(child, inLink)
		total, line = total.plus(part), line.plus(run)
	}
	if isBlock(node) {
		if plain := line.text - line.linked; plain >= minProseBytes && plain > line.linked || node.DataAtom == atom.Pre {
			total.prose += line.text
			total.blocks++
		}
		line = size{}
	}
	s[node] = total
	return total, line
}

func isBlock(node *html.Node) bool {
	return node.Type == html.ElementNode && (dom.NameIsBlockNode(node.Data) || is(node, atom.Td, atom.Th, atom.Body))
}
