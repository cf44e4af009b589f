package readable

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// narrow walks down from the body for as long as one child stands for the whole.
func (p *page) narrow() *html.Node {
	p.holdsTitle = holders(p.body, p.isTitle)
	isStory := func(node *html.Node) bool { return node.DataAtom == atom.Article && p.sizes[node].prose > articleProse }
	holdsStory := holders(p.body, isStory)
	holdsTitledStory := holders(p.body, func(node *html.Node) bool { return p.isArticle && p.holdsTitle[node] && isStory(node) })

	for parent := p.body; ; {
		if story := p.heaviestChild(parent, func(child *html.Node) bool { return holdsTitledStory[child] }); story != nil {
			parent = story
			continue
		}
		best := p.heaviestChild(parent, func(*html.Node) bool { return true })
		if best == nil || isText(best) || isList(best) || !isBlock(best) && p.sizes[best].blocks == 0 {
			return parent
		}
		if p.isProduct && p.holdsTitle[parent] && !p.holdsTitle[best] {
			return parent
		}
		need := p.child
		if p.holdsMain[best] || p.holdsTitle[best] || holdsStory[best] {
			need = p.landmark
		}
		if p.sizes[best].weight() < need*p.sizes[parent].weight() || !isMain(best) && p.continuesOutside(best) {
			return parent
		}
		parent = best
	}
}

func (p *page) heaviestChild(parent *html.Node, eligible func(*html.Node) bool) (best *html.Node) {
	bestWeight := 0.0
	for child := range parent.ChildNodes() {
		if weight := p.sizes[child].weight(); weight > bestWeight && eligible(child) {
			best, bestWeight = child, weight
		}
	}
	return best
}

// continuesOutside reports whether the text in best has more parts beside it:
// an introduction, a paragraph, or the next section or post of the same kind.
func (p *page) continuesOutside(best *html.Node) bool {
	inDocument := !p.isArticle && p.holdsTitle[best.Parent] && best.Parent != p.body
	var lead int32
	for sibling := range best.Parent.ChildNodes() {
		size := p.sizes[sibling]
		isTwin := sibling.Data == best.Data && attr(sibling, "class") == attr(best, "class") && (!p.isArticle || best.DataAtom == atom.Section)
		switch {
		case sibling == best:
			if lead > leadProse {
				return true
			}
		case size.prose > 0 && (isText(sibling) || isTwin), size.text > 0 && inDocument && (isText(sibling) || isList(sibling)):
			return true
		}
		lead += size.prose
	}
	return false
}

func isText(node *html.Node) bool {
	return is(node, atom.P, atom.Pre, atom.Table, atom.Dl, atom.Blockquote) || isHeading(node)
}

func isList(node *html.Node) bool { return is(node, atom.Ul, atom.Ol) }
