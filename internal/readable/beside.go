package readable

import (
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxRatingBytes is about "4.8 out of 5, from 120 reviews", which is a part of the product's own facts.
const maxRatingBytes = 80

var (
	// otherPagesHeading is that of a list of other pages, on any site.
	otherPagesHeading = regexp.MustCompile(`(?i)^(.*\b(also (like|love|enjoy|bought|viewed|need)|bought together|recently viewed|more like this|be interested in)\b.*|` +
		`(related|similar|recommended|popular|trending|latest|recent|more) (articles|posts|stories|threads|searches|content|news|blogs?)|(read|up) next|keep reading)\W*$`)
	// What a shop puts around a product: its buyers' words, and its other products.
	buyersName = regexp.MustCompile(`(?i)(^|[^p])review|testimonial|\bugc|questions-?and|q-?and-?a`)
	// These can name a product's own facts too, as "suggested use" does, so they count only with links.
	othersName    = regexp.MustCompile(`(?i)bundle|up-?sell|cross-?sell|suggest|similar|featured-?(product|collection)|recently|listings`)
	besideHeading = regexp.MustCompile(`(?i)^(.{0,30}\breviews\b.{0,40}|(related|similar|recommended|featured|other|more) (products|items|from)\b.*|complete (the|your) .*|questions (&|and) answers)$`)
)

// dropOtherPages removes the sections that their headings show to be about other pages, unless one is much of this one.
func (p *page) dropOtherPages() {
	whole := p.sizes[p.body]
	prune(p.body, func(node *html.Node) verdict {
		size := p.sizes[node]
		return dropIf(size.linked*4 > size.text && size.text*3 < whole.text && !p.holdsTitle[node] && p.isHeadedBy(node, otherPagesHeading))
	})
	p.sizes.measure(p.body)
}

// dropBesideProduct leaves a product's page with the product.
func (p *page) dropBesideProduct() {
	isListing := p.sizes[p.body].linked*2 > p.sizes[p.body].text
	prune(p.body, func(node *html.Node) verdict {
		size, name := p.sizes[node], node.Data+" "+attr(node, "id")+" "+attr(node, "class")
		switch {
		case is(node, atom.Table, atom.Pre, atom.Dl):
			return keep
		case p.holdsTitle[node] || p.holdsMain[node]:
			return enter
		case size.text > maxRatingBytes && (buyersName.MatchString(name) || size.linked*8 > size.text && othersName.MatchString(name) || p.isHeadedBy(node, besideHeading)):
			return drop
		case isBlock(node) && size.text > minNotedProse/4 && size.linked*3 > size.text*2 && !isListing:
			return drop
		}
		return enter
	})
	p.sizes.measure(p.body)
}

// isHeadedBy reports whether an element is the section of such a heading: it starts with that, and has no other of its rank.
func (p *page) isHeadedBy(node *html.Node, pattern *regexp.Regexp) bool {
	heading := node
	for heading != nil && !isHeading(heading) {
		for heading = heading.FirstChild; heading != nil && p.sizes[heading].text == 0 && !isWords(heading); {
			heading = heading.NextSibling
		}
	}
	if heading == nil || heading == node || p.sizes[heading].text > maxRatingBytes || !pattern.MatchString(textOf(heading)) {
		return false
	}
	for other := range node.Descendants() {
		if other != heading && isHeading(other) && other.Data <= heading.Data {
			return false
		}
	}
	return true
}
