package readable

import (
	"iter"
	"math/bits"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The words that mark an element as not being the page's content, in its tag,
// role, class or id. Words joined by a slash are one cue.
const (
	// What surrounds every page of a site.
	frameWords = `<nav>/navbar/megamenu/[navigation]/[menu]/[menubar]/[toolbar]/[search]/[banner]/breadcrumb/breadcrumbs/` +
		`<footer>/footer/[contentinfo]/<dialog>/[dialog]/[alertdialog]/cookie/cookies/consent/gdpr`
	// What is usually clutter, though some sites use the word for their content.
	clutterWords = `<aside>/[complementary] <header> <form> <button> nav/navigation menu sidebar masthead modal popup drawer dropdown tooltip
		newsletter subscribe/signup share/sharing related/similar recommended/recommendations trending/popular ad/ads/advert/advertisement/sponsored
		announcement pagination/pager toc toolbar skip sr/screenreader/visually/visuallyhidden/clipped/offscreen login cart/minicart filter/filters/facets
		disclaimer/legal`
	// What is clutter where it has no prose and no code.
	labelWords = `actions/controls reactions/likes avatar [button]/btn wishlist/swatch/swatches`
	// The same, and some sites build whole pages of them.
	cardWords = `promo banner cta widget`
	// What is clutter around an article, and content in a thread or a listing.
	articleWords = `byline author bio meta tags date/timestamp <figcaption>/caption credit`
	commentWords = `comment/comments/disqus`
)

// A manual has signatures too, which are those of its functions.
var forumSignature = regexp.MustCompile(`(?i)(message|post|user)[_-]*signature`)

// cues is a set of cues, a bit for each.
type cues uint64

var cueOf, frame, cards, labels, articleClutter, comments = func() (cueOf map[string]cues, frame, cards, labels, article, comments cues) {
	cueOf = map[string]cues{}
	next := cues(1)
	assign := func(list string) (all cues) {
		for cue := range strings.FieldsSeq(list) {
			for word := range strings.SplitSeq(cue, "/") {
				cueOf[word] = next
			}
			all, next = all|next, next<<1
		}
		return all
	}
	assign(clutterWords)
	return cueOf, assign(frameWords), assign(cardWords), assign(labelWords), assign(articleWords), assign(commentWords)
}()

func (c cues) each() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(c); rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}

func cuesOf(node *html.Node) cues {
	role := attr(node, "role")
	var found cues
	isContent := isContentDespiteTag(node, role)
	if !isContent {
		found = cueOf["["+role+"]"] | cueOf["<"+node.Data+">"]
	}
	for name := range strings.FieldsSeq(attr(node, "class")) {
		found |= cuesInName(name)
	}
	if class := attr(node, "class"); strings.Contains(class, "ignature") && forumSignature.MatchString(class) {
		found |= cueOf["disclaimer"]
	}
	if isContent {
		found &^= cueOf["btn"]
	}
	// A section's id is often made from its heading, which may be about anything.
	if is(node, atom.Div, atom.Section, atom.Ul) && !hasChild(node, isHeading) && !namesSection(attr(node, "id")) {
		found |= cuesInName(attr(node, "id"))
	}
	return found
}

// namesSection reports whether an id is an anchor that an author gave, which manuals write in capitals.
func namesSection(id string) bool { return strings.Contains(id, "-") && id == strings.ToUpper(id) }

func isContentDespiteTag(node *html.Node, role string) bool {
	if is(node, atom.Button, atom.A) || role == "button" { // The title of an accordion's panel, or a link.
		return attr(node, "aria-expanded") != "" || attr(node, "aria-controls") != "" || isHeading(node.Parent) || len(attr(node, "href")) > 1 || hasChild(node, isHeading)
	}
	switch node.DataAtom {
	case atom.Header:
		return role == "" && is(node.Parent, atom.Section, atom.Article, atom.Main) && hasChild(node, isHeading)
	case atom.Footer:
		return node.Parent.DataAtom == atom.Blockquote
	case atom.Aside:
		return role == "note" || strings.HasPrefix(role, "doc-") || strings.Contains(attr(node, "class"), "note")
	}
	return false
}

// cuesInName reads a name such as site-footer or shareButtons.
func cuesInName(name string) (found cues) {
	if strings.ContainsAny(name, "[:") { // A utility class, which describes a style.
		return 0
	}
	start, lower := 0, false
	for at, letter := range name + " " {
		if isLetter := unicode.IsLetter(letter); !isLetter || lower && unicode.IsUpper(letter) {
			switch word := strings.ToLower(name[min(start, at):at]); word {
			case "has", "no", "with", "without", "tag", "category": // What follows is a state or a topic.
				return found
			default:
				found |= cueOf[word]
			}
			if start = at; !isLetter {
				start++
			}
		}
		lower = unicode.IsLower(letter)
	}
	return found
}
