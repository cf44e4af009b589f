// Package notation writes formulas, superscripts and subscripts as TeX, which models read well.
package notation

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

// These mean the same on the line: ordinals' endings, bracketed references, and signs such as ®.
var readsPlainly = regexp.MustCompile(`^(st|nd|rd|th|\[.*\]|[^\pL\pN+−-]*|(?i:tm|sm))$`)

// Marks returns what goes around a text that is raised, with the sign ^, or lowered, with _.
func Marks(sign, text string) (before, after string) {
	switch text = strings.TrimSpace(text); {
	case readsPlainly.MatchString(text) && (sign == "^" || len(text) != 2):
		return "", ""
	case utf8.RuneCountInString(text) == 1:
		return sign, ""
	}
	return sign + "{", "}"
}

// Formula returns a <math> element between dollar signs: as its author wrote it, if the page has that.
func Formula(math *html.Node) string {
	tex := dom.GetAttributeOr(math, "alttext", "")
	for node := range math.Descendants() {
		if node.Data == "annotation" && strings.HasSuffix(strings.ToLower(dom.GetAttributeOr(node, "encoding", "")), "tex") {
			tex = dom.CollectText(node)
			break
		}
	}
	if strings.TrimSpace(tex) == "" {
		var written strings.Builder
		write(&written, math)
		tex = written.String()
	}
	return Delimited(tex)
}

// FormulaIn is [Formula] for a <math> element's markup.
func FormulaIn(markup string) string {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return "(a formula that is nested too deeply to read)"
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Data == "math" {
			return Formula(node)
		}
	}
	return ""
}

// Delimited puts TeX on one line, between dollar signs.
func Delimited(tex string) string {
	tex = strings.Join(strings.Fields(tex), " ")
	if inner, wrapped := strings.CutPrefix(tex, `{\displaystyle `); wrapped { // MediaWiki adds it to every formula.
		tex = strings.TrimSuffix(inner, "}")
	}
	if tex == "" {
		return ""
	}
	return "$" + tex + "$"
}

// layouts have a digit for each of an element's children.
var layouts = map[string]string{
	"mfrac": `\frac{0}{1}`, "mroot": `\sqrt[1]{0}`,
	"msup": "0^{1}", "msub": "0_{1}", "msubsup": "0_{1}^{2}",
	"mover": `\overset{1}{0}`, "munder": `\underset{1}{0}`, "munderover": "0_{1}^{2}",
	"semantics": "0",
}

// lists are what goes before, between and after an element's children.
var lists = map[string][3]string{
	"msqrt": {`\sqrt{`, "", "}"}, "mtable": {`\begin{matrix}`, ` \\ `, `\end{matrix}`}, "mtr": {"", " & ", ""},
	"mtext": {`\text{`, "", "}"},
}

var invisibleOperators = strings.NewReplacer("\u2061", " ", "\u2062", " ", "\u2063", ",", "\u2064", " ")

func write(to *strings.Builder, node *html.Node) {
	var parts []*html.Node
	for child := range node.ChildNodes() {
		if child.Type == html.ElementNode || child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			parts = append(parts, child)
		}
	}
	switch layout, isLayout := layouts[node.Data]; {
	case node.Type == html.TextNode:
		to.WriteString(invisibleOperators.Replace(node.Data))
	case node.Data == "mphantom":
	case node.Data == "mfrac" && strings.HasPrefix(dom.GetAttributeOr(node, "linethickness", "")+"p", "0p"):
		writeLayout(to, `{0 \atop 1}`, parts)
	case node.Data == "mroot" && len(parts) == 2 && parts[1].FirstChild == nil:
		writeLayout(to, `\sqrt{0}`, parts)
	case isLayout:
		writeLayout(to, layout, parts)
	case node.Data == "mmultiscripts" && len(parts) > 0:
		writeScripts(to, parts[0], parts[1:])
	case node.Data == "mfenced":
		writeList(to, [3]string{dom.GetAttributeOr(node, "open", "("), ",", dom.GetAttributeOr(node, "close", ")")}, parts)
	default:
		writeList(to, lists[node.Data], parts)
	}
}

func writeLayout(to *strings.Builder, layout string, parts []*html.Node) {
	for at, char := range layout {
		switch index := int(char - '0'); {
		case index < 0 || index > 2:
			to.WriteRune(char)
		case index >= len(parts):
		case at == 0 && len(layout) > 1 && dom.FirstChildElement(parts[0]) != nil:
			// A script belongs to all of its base.
			writeList(to, [3]string{"{", "", "}"}, parts[:1])
		default:
			write(to, parts[index])
		}
	}
}

// writeScripts writes a base with pairs of scripts after it and, as an isotope has, before it.
func writeScripts(to *strings.Builder, base *html.Node, after []*html.Node) {
	var before []*html.Node
	if at := slices.IndexFunc(after, func(part *html.Node) bool { return part.Data == "mprescripts" }); at >= 0 {
		before, after = after[at+1:], after[:at]
	}
	for pair := range slices.Chunk(before, 2) {
		writeLayout(to, "{}_{0}^{1}", pair)
	}
	write(to, base)
	for pair := range slices.Chunk(after, 2) {
		writeLayout(to, "_{0}^{1}", pair)
	}
}

func writeList(to *strings.Builder, around [3]string, parts []*html.Node) {
	to.WriteString(around[0])
	for i, part := range parts {
		if i > 0 {
			to.WriteString(around[1])
		}
		write(to, part)
	}
	to.WriteString(around[2])
}
