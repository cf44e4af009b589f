package readable

import (
	"crypto/sha256"
	"regexp"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Layouts for several widths, and carousels, repeat their text.
var namesCopy = regexp.MustCompile(`(?i)mobile|desktop|tablet|clone|duplicate|hidden|hide|d-none|marquee|ticker|slide`)

// copies finds the paragraphs that have been said already.
type copies struct {
	*page
	said map[[sha256.Size]byte]bool
	// run is the latest repeats in a row, and longest the heaviest such run.
	run, longest repeats
}

type repeats struct {
	nodes []*html.Node
	text  int32
}

// dropCopies removes repeats that are marked as copies, and a second copy of most of the page. Others stay: a manual may say one thing of two subjects.
func (p *page) dropCopies(content *html.Node) {
	c := copies{page: p, said: map[[sha256.Size]byte]bool{}}
	c.visit(content, false)
	if len(c.longest.nodes) > 5 && c.longest.text*10 > p.sizes[content].prose*3 && c.longest.text*10 < p.sizes[content].prose*6 {
		for _, node := range c.longest.nodes {
			dom.RemoveNode(node)
		}
	}
}

func (c *copies) visit(parent *html.Node, inCopy bool) {
	isLong := func(node *html.Node) bool { return c.sizes[node].text >= minProseBytes }
	prune(parent, func(node *html.Node) verdict {
		if !isLong(node) || is(node, atom.Pre, atom.Td, atom.Th) {
			return keep
		}
		isCopy := inCopy || !c.isArticle && (attr(node, "aria-hidden") == "true" || namesCopy.MatchString(attr(node, "class")))
		if c.sizes[node].blocks > 1 || hasChild(node, func(child *html.Node) bool { return isLong(child) && isBlock(child) }) {
			c.visit(node, isCopy)
			return keep
		}
		text := sha256.Sum256([]byte(textOf(node)))
		if !c.said[text] {
			c.said[text], c.run = true, repeats{}
			return keep
		}
		if c.run = (repeats{append(c.run.nodes, node), c.run.text + c.sizes[node].text}); c.run.text > c.longest.text {
			c.longest = c.run
		}
		if isCopy {
			return drop
		}
		return keep
	})
}
