package office

import (
	"fmt"
	"slices"
	"strings"
)

func (w *writer) writeSlides() {
	const index = "ppt/presentation.xml"
	parts, number := w.relations(index), 0
	for entry := range w.open(index).child("sldIdLst").each("sldId") {
		part := parts[entry.relation()]
		slide := w.open(part)
		number++
		heading := fmt.Sprint("Slide ", number)
		if slide == nil {
			heading += " (missing)"
		} else if slide.attribute("show") == "0" {
			heading += " (hidden)"
		}
		w.wrap("h2", func() { w.text(heading) })
		w.targets = w.relations(part)
		w.children(slide.child("cSld"))
		for _, target := range w.targets {
			if strings.Contains(target, "/notesSlides/") {
				w.writeNotes(w.open(target))
			}
		}
	}
}

// writeNotes leaves out the rest of a page of notes: the slide's picture and number.
func (w *writer) writeNotes(notes *node) {
	hasRun := func(paragraph *node) bool { return paragraph.child("r") != nil }
	for shape := range notes.child("cSld", "spTree").each("sp") {
		if shape.child("nvSpPr", "nvPr", "ph").attribute("type") == "body" && slices.ContainsFunc(slices.Collect(shape.child("txBody").each("p")), hasRun) {
			w.wrap("h3", func() { w.text("Notes") })
			w.children(shape.child("txBody"))
		}
	}
}
