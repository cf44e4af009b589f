package office

import (
	"archive/zip"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"
)

// maxHTML stops a file that repeats one long address in every link.
const maxHTML = 4 * maxUnpacked

// writer writes what Word's and PowerPoint's markup have in common: paragraphs of runs, tables and formulas.
type writer struct {
	strings.Builder
	archive *zip.Reader
	opened  map[string]bool
	err     error
	// targets are the relations of the part that is being written.
	targets map[string]string
	styles  map[string]*node
	lists   numbering
}

func (w *writer) text(text string) { w.WriteString(html.EscapeString(text)) }

// wrap writes an element, or only its contents if there is no tag.
func (w *writer) wrap(tag string, contents func()) {
	if tag == "" {
		contents()
		return
	}
	name, _, _ := strings.Cut(tag, " ")
	w.WriteString("<" + tag + ">")
	contents()
	w.WriteString("</" + name + ">")
}

func (w *writer) children(n *node) {
	for i := 0; n != nil && i < len(n.children) && w.err == nil; i++ {
		w.write(n.children[i])
	}
	if w.Len() > maxHTML {
		w.err = fmt.Errorf("it has more than %d MB of text", maxHTML>>20)
	}
}

var (
	tags = map[string]string{
		"tbl": `table role="table"`, "tr": "tr",
		"oMath": "math", "mr": "mtr", "e": "mrow",
	}
	linkField = regexp.MustCompile(`HYPERLINK\s+"([a-z]+:[^"]+)"`)
	signs     = map[string]string{"tab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-", "chart": "[A chart, which is not read.]", "relIds": "[A diagram, which is not read.]"}
)

func (w *writer) write(n *node) {
	contents := func() { w.children(n) }
	switch n.name {
	case "t":
		w.text(n.words())
	case "p":
		w.paragraph(n)
	case "r":
		w.run(n)
	case "tc":
		w.wrap(`td colspan="`+html.EscapeString(cmp.Or(n.value("tcPr", "gridSpan"), "1"))+`"`, contents)
	case "hyperlink":
		w.wrap(w.link(n), contents)
	case "footnoteReference", "endnoteReference", "commentReference":
		w.text(noteMark(strings.TrimSuffix(n.name, "Reference"), n))
	case "docPr", "cNvPr":
		if description := n.attribute("descr"); description != "" {
			w.text("[Picture: " + description + "] ")
		}
	case "sym":
		w.text(symbol(n.attribute("font"), n.attribute("char")))
	case "checkBox":
		w.text(map[bool]string{true: "☑", false: "☐"}[cmp.Or(n.child("checked"), n.child("default")).isOn()])
	case "instrText", "fldSimple":
		if target := linkField.FindStringSubmatch(n.words() + n.attribute("instr")); target != nil {
			w.text("(" + target[1] + ") ")
		}
		contents()
	case "trPr":
		if skipped := n.value("gridBefore"); skipped != "" && skipped != "0" {
			w.wrap(`td colspan="`+html.EscapeString(skipped)+`"`, func() {})
		}
	case "f", "rad", "d", "nary", "acc", "bar", "limLow", "limUpp", "sPre", "sSup", "sSub", "sSubSup", "m", "eqArr":
		w.operator(n)
	case "del", "moveFrom", "Fallback", "pPr", "rPr": // Tracked changes are read as accepted, and a fallback repeats its choice.
	default:
		w.WriteString(signs[n.name])
		w.wrap(tags[n.name], contents)
	}
}

func (w *writer) link(n *node) string {
	if target := w.targets[n.relation()]; strings.Contains(target, ":") {
		return `a href="` + html.EscapeString(target) + `"`
	}
	return ""
}

func (w *writer) run(n *node) {
	format := n.child("rPr")
	var strike, script string
	if format.child("strike").isOn() || format.child("dstrike").isOn() || strings.HasSuffix(format.attribute("strike"), "lStrike") {
		strike = "del"
	}
	switch place := cmp.Or(format.value("vertAlign"), format.attribute("baseline"), "0"); {
	case place == "subscript" || place[0] == '-':
		script = "sub"
	case place != "0" && place != "baseline":
		script = "sup"
	}
	if !format.child("vanish").isOn() {
		w.wrap(w.link(format.child("hlinkClick")), func() { w.wrap(strike, func() { w.wrap(script, func() { w.children(n) }) }) })
	}
}
