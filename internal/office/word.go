package office

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	headingStyle = regexp.MustCompile(`(?i)^heading ([1-9])$`)
	marginPart   = regexp.MustCompile(`^word/(header|footer)\d*\.xml$`)
)

func (w *writer) writeDocument(document *node) {
	w.styles, w.lists = map[string]*node{}, newNumbering(w.open("word/numbering.xml"))
	for style := range w.open("word/styles.xml").each("style") {
		w.styles[style.attribute("styleId")] = style
	}
	w.targets = w.relations("word/document.xml")
	w.children(document)

	for _, part := range slices.Sorted(maps.Values(w.targets)) {
		if marginPart.MatchString(part) {
			w.targets = w.relations(part)
			w.children(w.open(part))
		}
	}
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		w.targets = w.relations("word/" + kind + "s.xml")
		for note := range w.open("word/" + kind + "s.xml").each(kind) {
			if note.attribute("type") == "" || note.attribute("type") == "normal" { // The others are the rules above the notes.
				w.wrap("p", func() { w.text(strings.TrimSpace(noteMark(kind, note)+" "+note.attribute("author")) + ":") })
				w.children(note)
			}
		}
	}
}

func noteMark(kind string, n *node) string { return "[" + kind + " " + n.attribute("id") + "]" }

func (w *writer) paragraph(n *node) {
	format := n.child("pPr")
	style := w.styles[format.value("pStyle")]
	tag := "p"
	if level := headingStyle.FindStringSubmatch(style.value("name")); level != nil {
		tag = "h" + min(level[1], "6")
	} else if style.value("name") == "Title" {
		tag = "h1"
	} else if level, err := strconv.Atoi(cmp.Or(format.value("outlineLvl"), style.value("pPr", "outlineLvl"))); err == nil && level >= 0 && level < 6 {
		tag = "h" + strconv.Itoa(level+1)
	}
	w.wrap(tag, func() {
		if format.child("rPr", "del") == nil {
			w.text(w.lists.next(cmp.Or(format.child("numPr"), style.child("pPr", "numPr"))))
		}
		w.children(n)
	})
}
