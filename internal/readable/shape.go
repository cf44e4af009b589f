package readable

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// Each level of list or quote indents every line inside it.
	maxIndentDepth = 10
	maxClassBytes  = 120
)

// The ways that highlighters name a language on a block of code, or around it.
var codeLanguage = regexp.MustCompile(`(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?)([\w+#-]+)`)

// shape rewrites what Markdown cannot express, or only at a cost out of proportion.
func shape(node *html.Node, indent int) {
	switch {
	case node.DataAtom == atom.Pre:
		shapeCode(node)
		return
	case node.DataAtom == atom.Table:
		shapeTable(node)
	case node.DataAtom == atom.A:
		shapeCard(node)
	case is(node, atom.Ul, atom.Ol, atom.Blockquote):
		if indent++; indent > maxIndentDepth {
			rename(node, atom.Div)
		}
	case is(node, atom.Td, atom.Th, atom.Tr, atom.Caption) && node.Parent != nil && !is(node.Parent, atom.Table, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr),
		is(node, atom.Thead, atom.Tbody, atom.Tfoot) && node.Parent != nil && node.Parent.DataAtom != atom.Table:
		rename(node, atom.Div)
	}
	for child := node.FirstChild; child != nil; child = child.NextSibling {
		shape(child, indent)
	}
	joinText(node)
}

// joinText merges the pieces of text that removed elements and comments have
// left side by side. The converter would, in time that grows with their square.
func joinText(parent *html.Node) {
	isPiece := func(node *html.Node) bool {
		return node != nil && (node.Type == html.TextNode || node.Type == html.CommentNode)
	}
	for node := parent.FirstChild; node != nil; node = node.NextSibling {
		if node.Type != html.TextNode || !isPiece(node.NextSibling) {
			continue
		}
		var text strings.Builder
		text.WriteString(node.Data)
		for next := node.NextSibling; isPiece(next); next = node.NextSibling {
			if next.Type == html.TextNode {
				text.WriteString(next.Data)
			}
			parent.RemoveChild(next)
		}
		node.Data = text.String()
	}
}

// shapeCode leaves a block's text, and its language where the converter looks for it.
func shapeCode(pre *html.Node) {
	places := []*html.Node{first(pre, atom.Code), pre, pre.Parent}
	if pre.Parent != nil {
		places = append(places, pre.Parent.Parent)
	}
	language := ""
	for _, place := range places {
		if place == nil || language != "" {
			continue
		}
		class := attr(place, "class")
		if match := codeLanguage.FindStringSubmatch(class[:min(len(class), maxClassBytes)]); match != nil && match[1] != "default" && match[1] != "none" {
			language = "language-" + match[1]
		}
	}
	setAttr(pre, "class", language)

	var code strings.Builder
	for node := range pre.Descendants() {
		if node.Type == html.TextNode {
			code.WriteString(node.Data)
		} else if node.DataAtom == atom.Br || isBlock(node) && code.Len() > 0 && !strings.HasSuffix(code.String(), "\n") {
			code.WriteByte('\n')
		}
	}
	pre.FirstChild, pre.LastChild = nil, nil
	pre.AppendChild(textNode(code.String()))
}

// shapeTable turns a table that only lays a page out into plain blocks. In a
// table of data it flattens the cells, since a cell in Markdown is one line.
func shapeTable(table *html.Node) {
	var cells, paragraphs int
	var rows []*html.Node
	hasHeaders := attr(table, "role") == "table"
	for node := range table.Descendants() {
		switch node.DataAtom {
		case atom.Table, atom.Pre, atom.H1, atom.H2:
			rename(table, atom.Div)
			return
		case atom.P, atom.Li, atom.Br:
			paragraphs++
		case atom.Tr:
			rows = append(rows, node)
		case atom.Td, atom.Th:
			cells, hasHeaders = cells+1, hasHeaders || node.DataAtom == atom.Th
		}
	}
	isLayout := attr(table, "role") == "presentation" || !hasHeaders && (cells <= 1 || paragraphs > 2*cells)
	// Markdown spells out each cell of the grid, filled or not, so a sparse one costs too much.
	if isLayout || !expandSpans(rows, 10*cells+100) {
		rename(table, atom.Div)
		return
	}
	for node := range table.Descendants() {
		if node.Type == html.TextNode {
			node.Data = strings.ReplaceAll(node.Data, "|", `\|`)
		} else if isBlock(node) && !is(node, atom.Td, atom.Th, atom.Tr, atom.Thead, atom.Tbody, atom.Tfoot, atom.Caption) {
			flatten(node)
		}
	}
}

func flatten(block *html.Node) {
	rename(block, atom.Span)
	block.AppendChild(textNode(" "))
	block.InsertBefore(textNode(" "), block.FirstChild)
}

// shapeCard puts a link that holds several blocks on one line. The converter would end each of its lines with a backslash.
func shapeCard(link *html.Node) {
	const maxCardNodes = 200
	var blocks []*html.Node
	nodes, texts := 0, 0
	for node := range link.Descendants() {
		if nodes++; nodes > maxCardNodes || is(node, atom.Pre, atom.Table) {
			return
		}
		if isWords(node) || node.DataAtom == atom.Img {
			texts++
		}
		if isBlock(node) || node.DataAtom == atom.Br {
			blocks = append(blocks, node)
		}
	}
	for i := 0; i < len(blocks) && texts > 1; i++ {
		flatten(blocks[i])
	}
}
