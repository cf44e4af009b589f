package browser

import (
	"context"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/internal/fault"
)

// Paper sizes, in inches.
var papers = map[string][2]float64{
	"a3": {11.69, 16.54}, "a4": {8.27, 11.69}, "a5": {5.83, 8.27}, "letter": {8.5, 11}, "legal": {8.5, 14}, "tabloid": {11, 17},
}

// Print saves the page as a PDF inside the file roots, and returns its path and size. Without a path, it is named after the site and the time.
func (h Handle) Print(ctx context.Context, path, paper string, landscape bool) (saved string, size int, err error) {
	file, host, err := h.printPage(ctx, paper, landscape)
	if err != nil {
		return "", 0, err
	}
	if path == "" {
		path = safeName(host+time.Now().Format("-20060102-150405.000")) + ".pdf"
	}
	saved, err = h.browser.options.Files.WriteFile(path, file)
	return saved, len(file), err
}

func (h Handle) printPage(ctx context.Context, paper string, landscape bool) (file []byte, host string, err error) {
	inches, known := papers[strings.ToLower(paper)]
	if !known {
		return nil, "", fault.New(fault.InvalidArgument, "%.20q is not a paper size. Use A3, A4, A5, Letter, Legal or Tabloid.", paper)
	}
	args := page.NewPrintToPDFArgs().SetPaperWidth(inches[0]).SetPaperHeight(inches[1]).SetLandscape(landscape).SetPrintBackground(true)
	file, err = read(ctx, h, func(ctx context.Context, t *tab) (file []byte, err error) {
		host = hostOf(t.address())
		err = t.withSecretsDotted(ctx, func(ctx context.Context) error {
			printed, err := t.cdp.Page.PrintToPDF(ctx, args)
			if err == nil {
				file = printed.Data
			}
			return err
		})
		return file, err
	})
	return file, host, err
}
