package readable

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// An element's attributes are searched once for each of its children.
	maxAttributes = 100
	// Each relative link repeats the base address, however long that is.
	maxLinkBytes = 32 << 20
)

var (
	hidingStyle    = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	permalinkMarks = []string{"¶", "#", "§", "🔗", "\u200b"}
)

// dropUnseen removes what no reader sees as text. It leaves measured out of date.
func dropUnseen(body *html.Node, measured sizes) {
	prune(body, func(node *html.Node) verdict {
		node.Attr = node.Attr[:min(len(node.Attr), maxAttributes)]
		return dropIf(is(node, atom.Script, atom.Style, atom.Template, atom.Svg, atom.Iframe, atom.Object, atom.Canvas, atom.Video, atom.Audio,
			atom.Input, atom.Textarea, atom.Select, atom.Datalist, atom.Title, atom.Noframes, atom.Noembed, atom.Annotation))
	})
	measured.measure(body)
	prune(body, func(node *html.Node) verdict {
		if isPermalink(node, measured) {
			return drop
		}
		hidden := isHidden(node)
		if node.DataAtom == atom.Noscript {
			rename(node, atom.Div)
		}
		// A page that hides most of itself is waiting for its script to show it.
		return dropIf(hidden && (measured[node].text*2 <= measured[body].text || measured[node].prose < articleProse))
	})
}

func isHidden(node *html.Node) bool {
	// A reader can open a closed tab or accordion.
	if role := attr(node, "role"); role == "tabpanel" || role == "region" {
		return false
	}
	if value, hidden := dom.GetAttribute(node, "hidden"); hidden && value != "until-found" {
		return true
	}
	return node.DataAtom == atom.Noscript || hidingStyle.MatchString(attr(node, "style"))
}

func isPermalink(node *html.Node, measured sizes) bool {
	return node.DataAtom == atom.A && strings.HasPrefix(attr(node, "href"), "#") &&
		measured[node].text <= int32(len("🔗")) && slices.Contains(permalinkMarks, textOf(node))
}

// resolveLinks makes every address absolute. A link that leads to no other
// page becomes plain text, and an image with no description is removed.
func resolveLinks(content *html.Node, base *url.URL) {
	room, baseLength := maxLinkBytes, len(base.String())
	resolve := func(address string) string {
		address = strings.TrimSpace(address)
		if room -= baseLength; room < 0 || address == "" || address[0] == '#' {
			return ""
		}
		target, err := base.Parse(address)
		if err != nil || slices.Contains([]string{"javascript", "vbscript", "data", "blob"}, target.Scheme) {
			return ""
		}
		return target.String()
	}
	visit := func(node *html.Node) verdict {
		switch node.DataAtom {
		case atom.A:
			node.Attr = []html.Attribute{{Key: "href", Val: resolve(attr(node, "href"))}}
		case atom.Img:
			source, alt := resolve(dom.GetAttributeOr(node, "data-src", attr(node, "src"))), strings.TrimSpace(attr(node, "alt"))
			node.Attr = []html.Attribute{{Key: "src", Val: source}, {Key: "alt", Val: alt}}
			return dropIf(source == "" || alt == "")
		}
		return enter
	}
	visit(content)
	prune(content, visit)
}
