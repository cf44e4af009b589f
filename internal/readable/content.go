package readable

import (
	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// thresholds say how readily the rest of a page is dropped. The shares are of
// the weight of the page, or of the parent.
type thresholds struct {
	// A cue that marks more than this share is how the site names its content.
	trustedCue float64
	// A child with this share stands for its parent. A landmark needs less.
	child, landmark float64
}

var (
	// An article is one text, and all else is clutter.
	articleThresholds = thresholds{trustedCue: 0.7, child: 0.75, landmark: 0.55}
	// A listing, a thread or a product page is made of many parts.
	pageThresholds = thresholds{trustedCue: 0.4, child: 0.85, landmark: 0.6}
	// A product's name and price weigh nothing beside its description.
	productThresholds = thresholds{trustedCue: 0.4, child: 0.95, landmark: 0.6}
)

// Amounts of prose.
const (
	leadProse     = 350  // more than a standfirst or a notice
	articleProse  = 400  // enough for an article
	minNotedProse = 1000 // more than a sidebar's
)

// page is a body on its way to being its main content. Each step is one pass.
type page struct {
	thresholds
	body                 *html.Node
	isArticle, isProduct bool
	sizes                sizes
	cues                 map[*html.Node]cues
	// The elements that hold the <main> landmark, and those that hold an <h1>.
	holdsMain, holdsTitle map[*html.Node]bool
}

// mainContent removes the clutter from body, and returns the element that holds the rest.
func mainContent(body *html.Node, genre genre, measured sizes) (content *html.Node, notes []string) {
	p := &page{thresholds: pageThresholds, body: body, isArticle: genre == article, isProduct: genre == product, sizes: measured, cues: map[*html.Node]cues{}}
	if p.isArticle {
		p.thresholds = articleThresholds
	}
	p.sizes.measure(body)
	p.holdsMain = holders(body, func(node *html.Node) bool { return isMain(node) && p.sizes[node].text > 0 })
	p.holdsTitle = holders(body, p.isTitle)
	p.findCues()
	p.dropFrame()
	before := p.sizes[body].prose
	if p.isProduct {
		p.thresholds = productThresholds
		p.dropBesideProduct()
	}
	p.dropOtherPages()
	p.dropClutter()
	content = p.narrow()
	p.dropCopies(content)
	p.dropLinkLists(content)
	if left := before - p.sizes[content].prose; left > max(minNotedProse, before/3) {
		notes = []string{"Much text was left out as comments, reviews or side matter. full=true keeps it."}
	}
	return content, notes
}

func isMain(node *html.Node) bool {
	return node.DataAtom == atom.Main || attr(node, "role") == "main" || attr(node, "itemprop") == "articleBody"
}

func (p *page) isTitle(node *html.Node) bool {
	return node.DataAtom == atom.H1 && p.sizes[node].text > 0
}

// findCues passes over code, headings and words in a sentence, whose classes
// (comment, meta, date) say what they are rather than where they belong.
func (p *page) findCues() {
	prune(p.body, func(node *html.Node) verdict {
		if is(node, atom.Pre, atom.Code, atom.Td, atom.Th) && !p.isLayoutCell(node) {
			return keep
		}
		found := cuesOf(node)
		if node.DataAtom == atom.A && isHeading(node.Parent) && p.sizes[node].text == p.sizes[node.Parent].text {
			found = 0
		}
		if size := p.sizes[node]; size.prose > 2*articleProse && size.linked*5 < size.text {
			found &^= cards // No advertisement says so much.
		}
		if found&labels != 0 && (p.sizes[node].prose > 0 || first(node, atom.Code) != nil) {
			found &^= labels
		}
		if found != 0 && !p.isInset(node) && !p.holdsMain[node] && !isInSentence(node) {
			p.cues[node] = found
		}
		return enter
	})
}

// isInset reports whether an aside is a box in the flow of a manual's text, such as a summary or a tip.
func (p *page) isInset(node *html.Node) bool {
	if node.DataAtom != atom.Aside || p.isArticle || p.sizes[node].linked*2 > p.sizes[node].text {
		return false
	}
	isFlow := func(sibling *html.Node) bool {
		return sibling != nil && (isText(sibling) || sibling.DataAtom == atom.Section && node.Parent.DataAtom == atom.Section)
	}
	return isFlow(dom.PrevSiblingElement(node)) || isFlow(dom.NextSiblingElement(node))
}

func (p *page) isLayoutCell(node *html.Node) bool {
	return node.DataAtom == atom.Td && hasChild(node, isBlock)
}

func isInSentence(node *html.Node) bool {
	return !isBlock(node) && isWords(node.PrevSibling) && isWords(node.NextSibling)
}

// dropFrame removes navigation, footers and consent notices, unless one wraps the page.
func (p *page) dropFrame() {
	maxWeight := 0.9 * p.sizes[p.body].weight()
	prune(p.body, func(node *html.Node) verdict {
		if p.cues[node]&frame == 0 {
			return enter
		}
		// Links weigh little, so the small print under an index can outweigh it.
		size := p.sizes[node]
		wraps := size.weight() >= maxWeight && (size.prose > minNotedProse || !p.holdsTitle[p.body] || p.holdsTitle[node])
		return dropIf(!wraps && (!p.holdsTitle[node] || size.blocks < 3))
	})
	p.sizes.measure(p.body)
}

// dropClutter removes what the other cues mark. It distrusts a cue that marks
// too much: page builders call every paragraph a widget.
func (p *page) dropClutter() {
	whole := p.sizes[p.body]
	isWrapper := func(node *html.Node) bool { return p.sizes[node].weight() > whole.weight()/2 }

	var marked [64]size
	var commentProse int32
	var tally func(node *html.Node, inside cues)
	tally = func(node *html.Node, inside cues) {
		if p.holdsTitle[node] {
			p.cues[node] &^= comments
		}
		fresh := p.cues[node] &^ inside
		if fresh&comments != 0 {
			commentProse += p.sizes[node].prose
		}
		if fresh != 0 && isWrapper(node) {
			fresh &= comments
		}
		for cue := range fresh.each() {
			marked[cue] = marked[cue].plus(p.sizes[node])
		}
		for child := range node.ChildNodes() {
			tally(child, inside|fresh)
		}
	}
	tally(p.body, 0)

	var trusted cues
	for cue, size := range marked {
		// Cards are links, which weigh little even where they are the page.
		if size.weight() <= p.trustedCue*whole.weight() && (p.isArticle || cards&(1<<cue) == 0 || size.text*2 <= whole.text) {
			trusted |= 1 << cue
		}
	}
	trusted &^= frame | comments
	if !p.isArticle {
		trusted &^= articleClutter
	}
	// Comments are the content of a thread, and of a page that has nothing else.
	dropComments := p.isArticle && whole.prose-commentProse > 2*minProseBytes
	prune(p.body, func(node *html.Node) verdict {
		return dropIf(p.cues[node]&trusted != 0 && !isWrapper(node) || dropComments && p.cues[node]&comments != 0)
	})
	p.sizes.measure(p.body)
}

// dropLinkLists removes an article's blocks of links to other articles.
func (p *page) dropLinkLists(content *html.Node) {
	if whole := p.sizes[content]; !p.isArticle || whole.prose*2 < whole.text {
		return
	}
	prune(content, func(node *html.Node) verdict {
		if is(node, atom.Pre, atom.Table) {
			return keep
		}
		size := p.sizes[node]
		return dropIf(is(node, atom.Div, atom.Section, atom.Ul) && size.prose == 0 && size.text > 0 && size.linked*5 >= size.text*4)
	})
}
