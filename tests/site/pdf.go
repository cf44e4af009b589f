package site

import (
	"fmt"
	"strings"
)

// PDF is a small, valid file with a line of text on each page. The texts must be ASCII, without brackets.
func PDF(title string, pages ...string) string {
	var contents []string
	for _, text := range pages {
		contents = append(contents, TextAt(72, 720, text))
	}
	return DrawnPDF(title, contents...)
}

// TextAt draws a line for [DrawnPDF], in points from the bottom left.
func TextAt(x, y int, text string) string {
	return fmt.Sprintf("BT /F 12 Tf %d %d Td (%s) Tj ET\n", x, y, text)
}

// DrawnPDF is a file with a page for each drawing.
func DrawnPDF(title string, pages ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Title (" + title + ") >>", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"}
	var kids strings.Builder
	for _, content := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 4 0 R >> >> /Contents %d 0 R >>", len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", &kids, len(pages))

	var file, index strings.Builder
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[2]d /Root 1 0 R /Info 3 0 R >>\nstartxref\n%[4]d\n%%%%EOF\n",
		&file, len(objects)+1, &index, file.Len())
}
