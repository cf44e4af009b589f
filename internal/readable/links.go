package readable

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"spyglass/internal/words"
)

// Each relative link repeats the base address, however long that is.
const maxLinkBytes = 32 << 20

// Link is where a page leads.
type Link struct{ URL, Text string }

func (l Link) anchor() *html.Node {
	anchor := element(atom.A, textNode(l.Text))
	setAttr(anchor, "href", l.URL)
	return anchor
}

// resolver makes addresses absolute.
type resolver struct {
	base             *url.URL
	room, baseLength int
}

func newResolver(root *html.Node, address *url.URL) *resolver {
	if address == nil {
		address = new(url.URL)
	}
	if element := first(root, atom.Base); element != nil {
		if base, err := address.Parse(attr(element, "href")); err == nil {
			address = base
		}
	}
	return &resolver{address, maxLinkBytes, len(address.String())}
}

// resolve returns "" for an address that leads to no other page.
func (r *resolver) resolve(address string) string {
	address = strings.TrimSpace(address)
	if r.room -= r.baseLength; r.room < 0 || address == "" || address[0] == '#' {
		return ""
	}
	target, err := r.base.Parse(address)
	if err != nil || slices.Contains([]string{"javascript", "vbscript", "data", "blob"}, target.Scheme) {
		return ""
	}
	return target.String()
}

// followable lists the links that a robot may follow, those of menus too.
func (r resolver) followable(root *html.Node) (links []Link) {
	for node := range root.Descendants() {
		if node.DataAtom == atom.Meta && strings.EqualFold(attr(node, "name"), "robots") && saysNoFollow(attr(node, "content")) {
			return nil
		}
	}
	prune(root, func(node *html.Node) verdict {
		if !is(node, atom.A, atom.Area) {
			return enter
		}
		if address := r.resolve(attr(node, "href")); address != "" && !saysNoFollow(attr(node, "rel")) {
			links = append(links, Link{address, wordsAround(node)})
		}
		return keep
	})
	return links
}

func saysNoFollow(value string) bool { return strings.Contains(strings.ToLower(value), "nofollow") }

// wordsAround adds the text on either side of a link to its own, as an index has its terms there.
func wordsAround(link *html.Node) string {
	texts := []string{words.Shorten(textOf(link), maxTitleChars)}
	for _, beside := range []*html.Node{link.PrevSibling, link.NextSibling} {
		if isWords(beside) && len(beside.Data) < maxTitleChars {
			texts = append(texts, beside.Data)
		}
	}
	return strings.Join(texts, "\n")
}

// resolveAll makes every address absolute. A link that leads to no other
// page becomes plain text, and an image with no description is removed.
func (r *resolver) resolveAll(content *html.Node) {
	visit := func(node *html.Node) verdict {
		switch node.DataAtom {
		case atom.A:
			node.Attr = []html.Attribute{{Key: "href", Val: r.resolve(attr(node, "href"))}}
		case atom.Img:
			source, alt := r.resolve(attr(node, "src")), strings.TrimSpace(attr(node, "alt"))
			node.Attr = []html.Attribute{{Key: "src", Val: source}, {Key: "alt", Val: alt}}
			return dropIf(source == "" || alt == "")
		}
		return enter
	}
	visit(content)
	prune(content, visit)
}

var (
	lazyAttribute = regexp.MustCompile(`^data-(.*src|original)$`)
	placeholder   = regexp.MustCompile(`(?i)blank|placeholder|spacer|pixel|loading|lazy`)
)

// loadImage gives an image the address that a script would, in place of its placeholder.
func loadImage(image *html.Node) {
	var lazy, listed []string
	attributes := image.Attr
	if source := dom.PrevSiblingElement(image); source != nil && source.DataAtom == atom.Source {
		attributes = slices.Concat(attributes, source.Attr)
	}
	for _, a := range attributes {
		if strings.HasSuffix(a.Key, "srcset") {
			address, _, _ := strings.Cut(strings.TrimSpace(a.Val), " ")
			listed = append(listed, strings.TrimSuffix(address, ","))
		} else if strings.HasPrefix(a.Key, "data-") && lazyAttribute.MatchString(a.Key) {
			lazy = append(lazy, a.Val)
		}
	}
	if twin := dom.NextSiblingElement(image); twin != nil && twin.DataAtom == atom.Noscript && twin.FirstChild != nil && attr(twin.FirstChild, "alt") == attr(image, "alt") {
		lazy = append(lazy, attr(twin.FirstChild, "src"))
	}
	if placeholder.MatchString(attr(image, "src")) {
		lazy = append(lazy, listed...)
	}
	for _, address := range slices.Concat(lazy, []string{attr(image, "src")}, listed) {
		if strings.ContainsAny(address, "./") && !strings.HasPrefix(address, "data:") {
			setAttr(image, "src", address)
			return
		}
	}
}
