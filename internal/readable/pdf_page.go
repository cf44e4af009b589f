package readable

import (
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/requests"
)

// PDFium ends lines with CRLF, and marks where it has joined a hyphenated word.
var pdfLines = strings.NewReplacer("\r\n", "\n", "\x02", "", "\ufffe", "")

// pdfPageText returns a page's text in the order of reading.
func pdfPageText(engine pdfium.Pdfium, page requests.Page) (string, error) {
	drawn, err := engine.GetPageText(&requests.GetPageText{Page: page})
	if err != nil {
		return "", err
	}
	text := drawn.Text
	if strings.Count(text, "\n") >= minColumnLines-1 && mayCrossColumns(engine, page) {
		if spans, changed := byColumn(joinSpans(pdfCharacters(engine, page))); changed {
			text = "[This page is in columns, which follow one another.]\n" + spansText(spans)
		}
	}
	return strings.TrimSpace(pdfLines.Replace(text)), nil
}

// mayCrossColumns goes by the boxes of whole runs, which are far quicker to get than those of characters.
func mayCrossColumns(engine pdfium.Pdfium, page requests.Page) bool {
	text, err := engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return false
	}
	defer engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text.TextPage}) //nolint:errcheck // It only frees memory.
	runs, err := engine.FPDFText_CountRects(&requests.FPDFText_CountRects{TextPage: text.TextPage, Count: -1})
	var boxes []textSpan
	for i := 0; err == nil && i < runs.Count; i++ {
		if box, err := engine.FPDFText_GetRect(&requests.FPDFText_GetRect{TextPage: text.TextPage, Index: i}); err == nil {
			boxes = append(boxes, textSpan{"", box.Left, box.Right, box.Top, box.Bottom})
		}
	}
	return len(jumps(joinSpans(boxes))) >= minColumnLines
}

func pdfCharacters(engine pdfium.Pdfium, page requests.Page) (all []textSpan) {
	found, err := engine.GetPageTextStructured(&requests.GetPageTextStructured{Page: page, Mode: requests.GetPageTextStructuredModeChars})
	if err != nil {
		return nil
	}
	for _, char := range found.Chars {
		box := char.PointPosition
		all = append(all, textSpan{char.Text, box.Left, box.Right, box.Top, box.Bottom})
	}
	return all
}
