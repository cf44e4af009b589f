package tests

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

const relationships = `xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`

func wordFile() string {
	item := func(level, text string) string {
		return `<w:p><w:pPr><w:numPr><w:ilvl w:val="` + level + `"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>` + text + `</w:t></w:r></w:p>`
	}
	cell := func(format, text string) string {
		return `<w:tc><w:tcPr>` + format + `</w:tcPr><w:p><w:r><w:t>` + text + `</w:t></w:r></w:p></w:tc>`
	}
	return site.Zip(map[string]string{
		"[Content_Types].xml": "<Types/>",
		"word/document.xml": `<w:document ` + relationships + `><w:body><w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:r><w:t>Lease</w:t></w:r></w:p>` +
			item("0", "Rent") + item("1", "Late rent") + `<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:del/></w:rPr></w:pPr></w:p>` + item("0", "Water") +
			`<w:p><w:r><w:t>5 </w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g </w:t></w:r><m:oMath><m:m><m:mPr/><m:mr><m:e><m:t>1</m:t></m:e>` +
			`<m:e><m:sSup><m:sSupPr/><m:e><m:t>x</m:t></m:e><m:sup><m:t>2</m:t></m:sup></m:sSup></m:e></m:mr></m:m></m:oMath></w:p>` +
			`<w:p><w:r><w:t>A plot of 250 m</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r><w:del><w:r><w:t>DELETED</w:t></w:r></w:del>` +
			`<w:hyperlink r:id="r1"><w:r><w:t> &lt;b&gt;map</w:t></w:r></w:hyperlink><w:r><w:footnoteReference w:id="1"/></w:r></w:p>` +
			`<w:tbl><w:tr>` + cell(`<w:gridSpan w:val="2"/>`, "Plot") + cell("", "Rent") + `</w:tr><w:tr>` + cell("", "North") + cell("", "7") + cell("", "36") + `</w:tr></w:tbl></w:body></w:document>`,
		"word/_rels/document.xml.rels": `<Relationships><Relationship Id="r1" Target="https://example.com/map" TargetMode="External"/></Relationships>`,
		"word/styles.xml":              `<w:styles><w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style></w:styles>`,
		"word/footnotes.xml":           `<w:footnotes><w:footnote w:id="1"><w:p><w:r><w:t>Roughly.</w:t></w:r></w:p></w:footnote></w:footnotes>`,
		"word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:lvlText w:val="%1."/></w:lvl>` +
			`<w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
	})
}

func slidesFile() string {
	shape := func(kind, text string) string {
		return `<p:cSld><p:spTree><p:sp><p:nvSpPr><p:nvPr><p:ph type="` + kind + `"/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>` + text + `</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld>`
	}
	row := func(a, b string) string {
		return `<a:tr><a:tc><a:p><a:t>` + a + `</a:t></a:p></a:tc><a:tc><a:p><a:t>` + b + `</a:t></a:p></a:tc></a:tr>`
	}
	return site.Zip(map[string]string{
		"[Content_Types].xml":              "<Types/>",
		"ppt/presentation.xml":             `<p:presentation ` + relationships + `><p:sldIdLst><p:sldId id="7" r:id="b"/><p:sldId id="8" r:id="a"/></p:sldIdLst></p:presentation>`,
		"ppt/_rels/presentation.xml.rels":  `<Relationships><Relationship Id="a" Target="slides/slide1.xml"/><Relationship Id="b" Target="/ppt/slides/slide2.xml"/></Relationships>`,
		"ppt/slides/slide1.xml":            `<p:sld><p:cSld><a:tbl>` + row("Crop", "Kg") + row("Leeks", "40") + `</a:tbl></p:cSld></p:sld>`,
		"ppt/slides/slide2.xml":            `<p:sld>` + shape("title", "Harvest") + `</p:sld>`,
		"ppt/slides/_rels/slide2.xml.rels": `<Relationships><Relationship Id="n" Target="../notesSlides/notesSlide1.xml"/></Relationships>`,
		"ppt/notesSlides/notesSlide1.xml":  `<p:notes>` + shape("body", "Thank everyone.") + `</p:notes>`,
	})
}

func workbookFile(t *testing.T) string {
	t.Helper()
	book := excelize.NewFile()
	for address, row := range map[string][]any{"A1": {"Yields"}, "A2": {"Crop", "Kg"}, "A3": {"Peas | beans", 12.5}} {
		if err := book.SetSheetRow("Sheet1", address, &row); err != nil {
			t.Fatal(err)
		}
	}
	file, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestFilesAreReadFromDiskAndFromTheWeb(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, fetching(nil))
	save := func(name, content string) string {
		path := filepath.Join(server.DataDir, "downloads", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatalf("can't save %s: %v", name, err)
		}
		return path
	}
	for _, c := range []struct{ name, content, wanted string }{
		{"lease.docx", wordFile(), "# Lease\n\n1. Rent\n\n1(a) Late rent\n\n2. Water\n\n5 μg $\\begin{matrix}1 & x^{2}\\end{matrix}$\n\nA plot of 250 m^2 [&lt;b>map](https://example.com/map)[footnote 1]\n\n" +
			"| Plot |  | Rent |\n|---|---|---|\n| North | 7 | 36 |\n\n[footnote 1]:\n\nRoughly."},
		{"talk.pptx", slidesFile(), "## Slide 1\n\nHarvest\n\n### Notes\n\nThank everyone.\n\n## Slide 2\n\n| Crop | Kg |\n|---|---|\n| Leeks | 40 |"},
		{"yields.xlsx", workbookFile(t), "| Crop | Kg |\n|---|---|\n| Peas \\| beans | 12.5 |"},
		{"plan.pdf", site.PDF("Plan", "Beans first."), "Beans first."},
		{"prices.csv", "Caf\xe9;3 \x80\r\n", "Café;3 €"},
		{"wide.csv", "\xff\xfeC\x00a\x00f\x00\xe9\x00", "Café"},
		{"notes.md", "<p>Kept as written.", "<p>Kept as written."},
	} {
		server.Call("file_read", harness.Args{"path": save(c.name, c.content)}).Has(c.wanted)
		server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "application/octet-stream", c.content))).Has(c.wanted)
	}
	harness.Contains(t, server.MCP(harness.Revision2025, "").Call("file_read", harness.Args{"path": "talk.pptx", "query": "leeks"}), "Only the passages", "| Leeks | 40 |")

	long := save("long.csv", "BMI,age\n"+strings.Repeat("a,row\n", 3000)+"the,end\n")
	server.Call("file_read", harness.Args{"path": long, "query": "end"}).Has("Its first line: BMI,age", "the,end")
	server.Call("file_read", harness.Args{"path": long, "cursor": server.Call("file_read", harness.Args{"path": long}).Lacks("the,end").Field("cursor")}).Has("the,end")

	bomb := site.Zip(map[string]string{"[Content_Types].xml": "", "word/document.xml": strings.Repeat(" ", 51<<20)})
	server.Fails("file_read", harness.Args{"path": save("bomb.docx", bomb)}, "too_large", "50 MB")
	server.Fails("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "application/zip", bomb)), "too_large", "50 MB")
	for name, c := range map[string][2]string{
		"cut.docx":    {wordFile()[:200], "cut short"},
		"broken.docx": {site.Zip(map[string]string{"word/document.xml": "<a><b></a>"}), "damaged"},
		"deep.docx":   {site.Zip(map[string]string{"word/document.xml": strings.Repeat("<a>", 100_000)}), "nested"},
		"photo.png":   {"\x89PNG\r\n\x1a\n", "image/png"},
	} {
		server.Fails("file_read", harness.Args{"path": save(name, c[0])}, "unreadable", c[1])
	}
	server.Fails("file_read", harness.Args{"path": "../spyglass.db"}, "blocked", "SPYGLASS_ALLOWED_FILE_ROOTS")
	server.Fails("file_read", harness.Args{"path": "missing.csv"}, "not_found", "missing.csv")
}
