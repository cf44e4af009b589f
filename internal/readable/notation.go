package readable

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/JohannesKaufmann/dom"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"spyglass/internal/notation"
)

const (
	// Each rule is tried on each short element.
	maxStrikingRules = 32
	// maxMarkedBytes is the most text that is taken as raised, or as struck by a class.
	maxMarkedBytes = 200
)

var (
	strikingStyle = regexp.MustCompile(`(?i)text-decoration(-line)?\s*:[^;]*line-through`)
	// A linked style sheet isn't read, so these names stand for its rules.
	strikingClass = regexp.MustCompile(`(?i)(^|\s|[^o][_-])(line-?through|strike-?(through|out)|(old|was)[_-]*price|price[_-]*(old|was)|compare[_-]*at([_-]*price)?)($|\s)`)
	scriptStyle   = regexp.MustCompile(`(?i)vertical-align\s*:\s*(sup|sub)`)
)

// writeFormulas replaces each formula with its TeX, and drops the picture of it that a typesetter has drawn beside it.
func writeFormulas(body *html.Node) {
	var formulas []*html.Node
	prune(body, func(node *html.Node) verdict {
		if node.Data == "math" || node.DataAtom == atom.Script && strings.HasPrefix(attr(node, "type"), "math/tex") {
			formulas = append(formulas, node)
			return keep
		}
		return enter
	})
	for _, formula := range formulas {
		if formula.Data != "math" {
			dom.ReplaceNode(formula, formulaText(notation.Delimited(dom.CollectText(formula))))
			continue
		}
		written := element(atom.Span, formulaText(notation.Formula(formula)))
		if attr(formula, "display") == "block" {
			rename(written, atom.Div)
		}
		if holder, picture := pictureOf(formula); picture != nil {
			dom.RemoveNode(picture)
			formula = holder
		}
		dom.ReplaceNode(formula, written)
	}
}

// formulaText puts a space after each <, which could otherwise start a tag, and would be escaped.
func formulaText(tex string) *html.Node { return textNode(strings.ReplaceAll(tex, "<", " < ")) }

// pictureOf returns what is drawn for a formula, and the wrapper that hides the formula from the eye.
func pictureOf(formula *html.Node) (holder, picture *html.Node) {
	for holder = formula; holder.Parent != nil && !isBlock(holder); holder = holder.Parent {
		beside := []*html.Node{dom.PrevSiblingElement(holder), dom.NextSiblingElement(holder)}
		if at := slices.IndexFunc(beside, func(node *html.Node) bool { return node != nil && attr(node, "aria-hidden") == "true" }); at >= 0 && holder != formula && beside[1-at] == nil && !hasChild(holder.Parent, isWords) {
			return holder, beside[at]
		}
		if beside[0] != nil || beside[1] != nil || hasChild(holder.Parent, isWords) {
			break
		}
	}
	return nil, nil
}

// strikingRules returns the selectors that the page's own style sheets strike out.
func strikingRules(root *html.Node) (rules cascadia.SelectorGroup) {
	for node := range root.Descendants() {
		if node.DataAtom != atom.Style || node.FirstChild == nil || !strings.Contains(node.FirstChild.Data, "line-through") {
			continue
		}
		isConditional := false
		for rule := range strings.SplitSeq(node.FirstChild.Data, "}") {
			selector, declarations, _ := strings.Cut(rule, "{")
			if isConditional = strings.Contains(declarations, "{") || isConditional && declarations != ""; isConditional {
				continue
			}
			// A state or a sibling would cost a search for each element.
			if !strings.Contains(declarations, "line-through") || !strikingStyle.MatchString(declarations) || strings.ContainsAny(selector, ":~") || len(selector) > 200 {
				continue
			}
			group, _ := cascadia.ParseGroup(selector)
			for _, one := range group {
				if len(rules) < maxStrikingRules && len(strings.Fields(one.String())) <= 3 {
					rules = append(rules, one)
				}
			}
		}
	}
	return rules
}

// markNotation marks the text that is raised, lowered or struck out by a style.
func markNotation(content *html.Node, striking cascadia.SelectorGroup, measured sizes) {
	prune(content, func(node *html.Node) verdict {
		text, style := measured[node].text, attr(node, "style")
		isShort := text > 0 && text <= maxMarkedBytes
		switch {
		case is(node, atom.Del, atom.S, atom.Strike), strikingStyle.MatchString(style),
			isShort && (strikingClass.MatchString(attr(node, "class")) || attr(node, "data-a-strike") == "true" || striking.Match(node)):
			return strike(node)
		case isShort && scriptSign(node) != "":
			markScript(node)
		}
		return enter
	})
}

// strike marks an element's text, or passes the line on to the blocks in it.
func strike(node *html.Node) verdict {
	if is(node, atom.Del, atom.S, atom.Strike) {
		rename(node, atom.Span)
	}
	isPart := func(child *html.Node) bool {
		return isBlock(child) || is(child, atom.Tr, atom.Tbody, atom.Thead, atom.Li)
	}
	if hasChild(node, isPart) && !hasChild(node, isWords) {
		for child := range node.ChildNodes() {
			setAttr(child, "style", "text-decoration:line-through")
		}
		return enter
	}
	// The marks are text, so that they stay in code too.
	var pieces []*html.Node
	for piece := range node.Descendants() {
		if isWords(piece) {
			pieces = append(pieces, piece)
		}
	}
	if len(pieces) == 0 {
		return keep
	}
	start, end := pieces[0], pieces[len(pieces)-1]
	start.Data = strings.Replace(start.Data, strings.TrimSpace(start.Data), "~~"+strings.TrimSpace(start.Data), 1)
	end.Data = strings.Replace(end.Data, strings.TrimSpace(end.Data), strings.TrimSpace(end.Data)+"~~", 1)
	prune(node, func(inner *html.Node) verdict {
		if is(inner, atom.Del, atom.S, atom.Strike) {
			rename(inner, atom.Span)
		} else if scriptSign(inner) != "" {
			markScript(inner)
			return keep
		}
		return enter
	})
	return keep
}

func scriptSign(node *html.Node) string {
	if node == nil || node.Type != html.ElementNode {
		return ""
	}
	name := node.Data
	if match := scriptStyle.FindStringSubmatch(attr(node, "style")); match != nil {
		name = strings.ToLower(match[1])
	}
	return map[string]string{"sup": "^", "sub": "_"}[name]
}

// markScript marks an element, together with those after it that go on with the same script. Editors split one as they please.
func markScript(node *html.Node) {
	if node.FirstChild == nil {
		return // One before it may have taken its text, and that of the rest of the run.
	}
	sign, next := scriptSign(node), node.NextSibling
	for ; scriptSign(next) == sign && first(next, atom.A) == nil; next = next.NextSibling {
		node.AppendChild(element(atom.Span, dom.AllChildNodes(next)...))
	}
	text := dom.CollectText(node)
	if strings.TrimSpace(text) == "" {
		return
	}
	// In 10^35, the 5 would seem raised too.
	if following := edgeText(next, func(n *html.Node) *html.Node { return n.FirstChild }); following != "" && unicode.IsDigit(rune(following[0])) && len(text) == 1 {
		text += following[:1]
	}
	before, after := notation.Marks(sign, text)
	node.InsertBefore(textNode(before), node.FirstChild)
	node.AppendChild(textNode(after))
}
