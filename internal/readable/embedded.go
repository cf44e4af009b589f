package readable

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"spyglass/internal/words"
)

const (
	// minFramePixels is more than a counter's or a button's height.
	minFramePixels = 100
	// maxSlotBytes is about a "Loading…".
	maxSlotBytes = 200
	// Each part can make the tree deeper.
	maxStreamedParts = 500
)

var (
	refreshTarget = regexp.MustCompile(`(?i)^\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)`)
	scriptWord    = regexp.MustCompile(`[\w:-]+`)
)

// linkEmbedded replaces each frame and embedded file with a link to it, and adds one for a refresh. It returns those links.
func linkEmbedded(root *html.Node) (links []Link) {
	for _, node := range slices.Collect(root.Descendants()) {
		var link Link
		switch node.DataAtom {
		case atom.Iframe, atom.Frame, atom.Embed, atom.Object:
			height, err := strconv.Atoi(attr(node, "height"))
			if isHidden(node) || node.Parent.DataAtom == atom.Noscript || err == nil && height < minFramePixels {
				continue
			}
			link = Link{URL: cmp.Or(attr(node, "data-src"), attr(node, "src"), attr(node, "data")), Text: "Embedded"}
			if title := strings.TrimSpace(cmp.Or(attr(node, "title"), attr(node, "name"))); title != "" {
				link.Text += ": " + words.Shorten(title, 80)
			}
		case atom.Meta:
			if target := refreshTarget.FindStringSubmatch(attr(node, "content")); target != nil && strings.EqualFold(attr(node, "http-equiv"), "refresh") && node.Parent.DataAtom != atom.Noscript {
				links = append(links, Link{URL: target[1], Text: "The page redirects"})
			}
		}
		if link.URL != "" && !strings.HasPrefix(link.URL, "about:") && !strings.HasPrefix(link.URL, "javascript:") {
			links = append(links, link)
			dom.ReplaceNode(node, element(atom.Div, link.anchor()))
		}
	}
	return links
}

// placeStreamed moves what a server sent late into its place. Such a part comes hidden,
// with a script after it that names it and the placeholder that it takes the place of.
func placeStreamed(body *html.Node, measured sizes) {
	var parts []*html.Node
	ids := map[string]*html.Node{}
	for node := range body.Descendants() {
		if id := attr(node, "id"); id != "" {
			ids[id] = node
		}
		if node.Parent == body && hasAttr(node, "hidden") && len(parts) < maxStreamedParts {
			parts = append(parts, node)
		}
	}
	if parts != nil {
		measured.measure(body)
	}
	named := map[*html.Node][]*html.Node{}
	for _, part := range parts {
		script := scriptAfter(part)
		if script == nil {
			continue
		}
		if named[script] == nil {
			for _, word := range scriptWord.FindAllString(script.FirstChild.Data, -1) {
				named[script] = append(named[script], ids[word])
			}
		}
		// Rows come in a table of their own.
		if attr(part, "id") == "" {
			part = dom.FirstChildElement(part)
		}
		if slot := slotBeside(part, named[script], measured); slot != nil && slot.Parent != nil && !holds(part, slot) {
			dropFallback(slot)
			for _, child := range dom.AllChildNodes(part) {
				part.RemoveChild(child)
				slot.Parent.InsertBefore(child, slot)
			}
			dom.RemoveNode(slot)
		}
	}
}

// scriptAfter returns the inline script that follows a run of hidden parts, if one does.
func scriptAfter(part *html.Node) *html.Node {
	for part != nil && hasAttr(part, "hidden") {
		part = dom.NextSiblingElement(part)
	}
	if part == nil || part.DataAtom != atom.Script || part.FirstChild == nil {
		return nil
	}
	return part
}

// slotBeside returns the placeholder that a script names nearest to a part. named has an element, or nil, for each of its words.
func slotBeside(part *html.Node, named []*html.Node, measured sizes) *html.Node {
	const reach = 12
	at := slices.Index(named, part)
	for step := 1; part != nil && at >= 0 && step <= reach; step++ {
		for _, i := range []int{at - step, at + step} {
			if i < 0 || i >= len(named) || named[i] == nil || hasAttr(named[i], "hidden") {
				continue
			}
			if node := named[i]; node.DataAtom == atom.Template || measured[node].text <= maxSlotBytes && node.Data == part.Data {
				return node
			}
		}
	}
	return nil
}

// dropFallback removes what React shows while it waits: from a template up to the comment that closes it.
func dropFallback(slot *html.Node) {
	if opening := slot.PrevSibling; opening == nil || opening.Type != html.CommentNode || opening.Data != "$?" {
		return
	}
	for next := slot.NextSibling; next != nil && (next.Type != html.CommentNode || next.Data != "/$"); next = slot.NextSibling {
		dom.RemoveNode(next)
	}
}
