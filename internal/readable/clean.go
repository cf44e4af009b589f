package readable

import (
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
	// More text than this, if only a class hides it, may well be a closed tab's.
	maxHiddenLabel = 120
)

var (
	hidingStyle    = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	hidingClass    = regexp.MustCompile(`(^|\s)(hidden|hide|d-none|is-hidden)($|\s)`)
	showingClass   = regexp.MustCompile(`:(block|flex|grid|inline|table|contents)|\bd-(sm|md|lg|xl)-|show|visible`)
	panelClass     = regexp.MustCompile(`(?i)collapse|accordion|tab-?(pane|content)`)
	permalinkMarks = []string{"¶", "#", "§", "🔗", "\u200b"}
)

// dropUnseen removes what no reader sees as text. It leaves measured out of date.
func dropUnseen(body *html.Node, measured sizes) {
	panels := map[string]bool{}
	prune(body, func(node *html.Node) verdict {
		node.Attr = node.Attr[:min(len(node.Attr), maxAttributes)]
		if id := attr(node, "aria-controls"); id != "" && !hasAttr(node, "aria-haspopup") {
			panels[id] = true
		}
		if node.DataAtom == atom.Template && hasAttr(node, "shadowrootmode") {
			rename(node, atom.Div)
		}
		if node.DataAtom == atom.Img {
			loadImage(node)
		}
		return dropIf(is(node, atom.Script, atom.Style, atom.Template, atom.Svg, atom.Iframe, atom.Object, atom.Canvas, atom.Video, atom.Audio,
			atom.Input, atom.Textarea, atom.Select, atom.Datalist, atom.Title, atom.Noframes, atom.Noembed, atom.Annotation))
	})
	measured.measure(body)
	prune(body, func(node *html.Node) verdict {
		if isPermalink(node, measured) || measured[node].text < maxHiddenLabel && isHiddenByClass(node) {
			return drop
		}
		hidden := isHidden(node) && !panels[attr(node, "id")]
		if node.DataAtom == atom.Noscript {
			rename(node, atom.Div)
		}
		// A page that hides most of itself is waiting for its script to show it.
		return dropIf(hidden && (measured[node].text*2 <= measured[body].text || measured[node].prose < articleProse))
	})
}

func isHidden(node *html.Node) bool {
	value, hidden := dom.GetAttribute(node, "hidden")
	if (!hidden || value == "until-found") && node.DataAtom != atom.Noscript && !hidingStyle.MatchString(attr(node, "style")) {
		return false
	}
	// A reader can open a closed tab or accordion.
	role := attr(node, "role")
	return role != "tabpanel" && role != "region" && !panelClass.MatchString(attr(node, "class"))
}

// isHiddenByClass knows the usual frameworks' names, and those that show an element again on a wide screen.
func isHiddenByClass(node *html.Node) bool {
	class := attr(node, "class")
	return (strings.Contains(class, "hid") || strings.Contains(class, "none")) && hidingClass.MatchString(class) && !showingClass.MatchString(class) && attr(node, "role") != "tabpanel" && node.DataAtom != atom.Img
}

func isPermalink(node *html.Node, measured sizes) bool {
	return node.DataAtom == atom.A && strings.HasPrefix(attr(node, "href"), "#") &&
		measured[node].text <= int32(len("🔗")) && slices.Contains(permalinkMarks, textOf(node))
}
