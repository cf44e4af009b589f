package readable

import (
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func is(node *html.Node, tags ...atom.Atom) bool { return slices.Contains(tags, node.DataAtom) }

func isHeading(node *html.Node) bool {
	return is(node, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6)
}

func attr(node *html.Node, name string) string { return dom.GetAttributeOr(node, name, "") }

func hasAttr(node *html.Node, name string) bool {
	_, has := dom.GetAttribute(node, name)
	return has
}

func isWords(node *html.Node) bool {
	return node != nil && node.Type == html.TextNode && strings.TrimSpace(node.Data) != ""
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// element makes one, and moves the children into it.
func element(tag atom.Atom, children ...*html.Node) *html.Node {
	node := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
	for _, child := range children {
		dom.RemoveNode(child)
		node.AppendChild(child)
	}
	return node
}

func holds(outer, node *html.Node) bool {
	for node != nil && node != outer {
		node = node.Parent
	}
	return node != nil
}

// setAttr removes the attribute when value is empty.
func setAttr(node *html.Node, name, value string) {
	node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
	if value != "" {
		node.Attr = append(node.Attr, html.Attribute{Key: name, Val: value})
	}
}

func rename(node *html.Node, tag atom.Atom) { node.DataAtom, node.Data = tag, tag.String() }

func textOf(node *html.Node) string { return strings.Join(strings.Fields(dom.CollectText(node)), " ") }

func first(root *html.Node, tag atom.Atom) *html.Node {
	for node := range root.Descendants() {
		if node.DataAtom == tag && node.Namespace == "" {
			return node
		}
	}
	return nil
}

func hasChild(node *html.Node, match func(*html.Node) bool) bool {
	for child := range node.ChildNodes() {
		if match(child) {
			return true
		}
	}
	return false
}

// holders returns the elements under root that match, and all their ancestors.
func holders(root *html.Node, match func(*html.Node) bool) map[*html.Node]bool {
	found := map[*html.Node]bool{}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && match(node) {
			for ; node != nil && !found[node]; node = node.Parent {
				found[node] = true
			}
		}
	}
	return found
}

// A verdict is what prune does with an element.
type verdict int

const (
	enter verdict = iota // keep it, and judge its children
	keep                 // keep it whole
	drop
)

// prune judges the elements under root, outermost first.
func prune(root *html.Node, judge func(*html.Node) verdict) {
	for node := root.FirstChild; node != nil; {
		next := node.NextSibling
		if node.Type == html.ElementNode {
			if decided := judge(node); decided == drop {
				root.RemoveChild(node)
			} else if decided == enter {
				prune(node, judge)
			}
		}
		node = next
	}
}

func dropIf(unwanted bool) verdict {
	if unwanted {
		return drop
	}
	return enter
}
