package readable

import (
	"cmp"
	"regexp"
	"strings"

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
)

// Amounts of prose.
const (
	leadProse    = 350 // more than a standfirst or a notice
	articleProse = 400 // enough for an article
)

// page is a body on its way to being its main content. Each step is one pass.
type page struct {
	thresholds
	body      *html.Node
	isArticle bool
	sizes     sizes
	cues      map[*html.Node]cues
	// The elements that hold the <main> landmark, and those that hold an <h1>.
	holdsMain, holdsTitle map[*html.Node]bool
}

// mainContent removes the clutter from body, and returns the element that holds the rest.
func mainContent(body *html.Node, isArticle bool, measured sizes) *html.Node {
	p := &page{thresholds: pageThresholds, body: body, isArticle: isArticle, sizes: measured, cues: map[*html.Node]cues{}}
	if p.isArticle {
		p.thresholds = articleThresholds
	}
	p.sizes.measure(body)
	p.holdsMain = holders(body, func(node *html.Node) bool { return isMain(node) && p.sizes[node].text > 0 })
	p.holdsTitle = holders(body, p.isTitle)
	p.findCues()
	p.dropFrame()
	p.dropClutter()
	content := p.narrow()
	p.dropLinkLists(content)
	return content
}

var articleSchema = regexp.MustCompile(`"(NewsArticle|BlogPosting)"`)

// declaresArticle reads what the page tells social networks and search engines.
func declaresArticle(root *html.Node) bool {
	for node := range root.Descendants() {
		switch {
		case node.DataAtom == atom.Meta && cmp.Or(attr(node, "property"), attr(node, "name")) == "og:type":
			if strings.EqualFold(attr(node, "content"), "article") {
				return true
			}
		case node.DataAtom == atom.Script && attr(node, "type") == "application/ld+json" && node.FirstChild != nil:
			if articleSchema.MatchString(node.FirstChild.Data) {
				return true
			}
		}
	}
	return false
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
		if found := cuesOf(node); found != 0 && !p.holdsMain[node] && !isInSentence(node) {
			p.cues[node] = found
		}
		return enter
	})
}

func (p *page) isLayoutCell(node *html.Node) bool {
	return node.DataAtom == atom.Td && hasChild(node, isBlock)
}

func isInSentence(node *html.Node) bool {
	isWords := func(sibling *html.Node) bool {
		return sibling != nil && sibling.Type == html.TextNode && strings.TrimSpace(sibling.Data) != ""
	}
	return !isBlock(node) && isWords(node.PrevSibling) && isWords(node.NextSibling)
}

// dropFrame removes navigation, footers and consent notices, unless one wraps the page.
func (p *page) dropFrame() {
	maxWeight := 0.9 * p.sizes[p.body].weight()
	prune(p.body, func(node *html.Node) verdict {
		if p.cues[node]&frame == 0 {
			return enter
		}
		size := p.sizes[node]
		return dropIf(size.weight() < maxWeight && (!p.holdsTitle[node] || size.blocks < 3))
	})
	p.sizes.measure(p.body)
}

// dropClutter removes what the other cues mark. It distrusts a cue that marks
// too much: page builders call every paragraph a widget.
func (p *page) dropClutter() {
	whole := p.sizes[p.body]
	isWrapper := func(node *html.Node) bool { return p.sizes[node].weight() > whole.weight()/2 }

	var marked [64]float64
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
			marked[cue] += p.sizes[node].weight()
		}
		for child := range node.ChildNodes() {
			tally(child, inside|fresh)
		}
	}
	tally(p.body, 0)

	var trusted cues
	for cue, weight := range marked {
		if weight <= p.trustedCue*whole.weight() {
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
