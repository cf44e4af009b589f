package office

import (
	"cmp"
	"html"
	"strconv"
	"strings"
)

// operator writes the parts of a formula that have no twin in MathML, or whose signs are implied.
func (w *writer) operator(n *node) {
	sign := func(name, usual string) string {
		if given := n.child(n.name+"Pr", name); given != nil {
			return given.value()
		}
		return usual
	}
	part := func(name string) { w.wrap("mrow", func() { w.children(n.child(name)) }) }
	mark := func(usual string) { w.wrap("mo", func() { w.text(sign("chr", usual)) }) }
	switch n.name {
	case "f":
		w.wrap(`mfrac linethickness="`+cmp.Or(map[string]string{"noBar": "0"}[sign("type", "")], "1")+`"`, func() { part("num"); part("den") })
	case "rad":
		w.wrap("mroot", func() { part("e"); part("deg") })
	case "d":
		w.wrap(`mfenced open="`+html.EscapeString(sign("begChr", "("))+`" close="`+html.EscapeString(sign("endChr", ")"))+`"`, func() {
			for inner := range n.each("e") {
				w.write(inner)
			}
		})
	case "acc":
		w.wrap("mover", func() { part("e"); mark("^") })
	case "bar":
		w.wrap("mover", func() { part("e"); mark("‾") })
	case "limLow":
		w.wrap("munder", func() { part("e"); part("lim") })
	case "limUpp":
		w.wrap("mover", func() { part("e"); part("lim") })
	case "sPre":
		w.wrap("msubsup", func() { part(""); part("sub"); part("sup") })
		part("e")
	case "sSup", "sSub", "sSubSup":
		w.wrap("m"+strings.ToLower(n.name[1:]), func() {
			for _, name := range []string{"e", "sub", "sup"} {
				if n.child(name) != nil {
					part(name)
				}
			}
		})
	case "m", "eqArr":
		w.wrap("mtable", func() {
			for _, row := range n.children {
				if row.name == "mr" || row.name == "e" {
					w.write(row)
				}
			}
		})
	default:
		w.wrap("msubsup", func() { mark("∫"); part("sub"); part("sup") })
		part("e")
	}
}

var (
	// pictures are the usual signs of that font, and of Wingdings.
	pictures = map[string]map[rune]rune{
		"Symbol":    {0xa3: '≤', 0xa5: '∞', 0xae: '→', 0xb0: '°', 0xb1: '±', 0xb3: '≥', 0xb4: '×', 0xb7: '•', 0xb8: '÷', 0xb9: '≠', 0xbb: '≈', 0x2d: '−'},
		"Wingdings": {0xa8: '☐', 0x6f: '☐', 0xe0: '→', 0xfb: '✗', 0xfc: '✓', 0xfd: '☒', 0xfe: '☑'},
	}
)

// symbol returns what a font draws for a code: in the Symbol font, an m is the µ of µg.
func symbol(font, code string) string {
	const latin, greek = "abgdezhqiklmnxoprstufcywABGDEZHQIKLMNXOPRSTUFCYW", "αβγδεζηθικλμνξοπρστυφχψωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ"
	number, _ := strconv.ParseUint(code, 16, 16)
	char := rune(number & 0xff)
	if at := strings.IndexRune(latin, char); at >= 0 && font == "Symbol" {
		return string([]rune(greek)[at])
	}
	if picture, known := pictures[font][char]; known {
		return string(picture)
	}
	return "[symbol]"
}
