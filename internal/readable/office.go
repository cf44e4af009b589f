package readable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"spyglass/internal/child"
	"spyglass/internal/fault"
	"spyglass/internal/office"
	"spyglass/internal/sheet"
)

// ErrNotOffice is for a zip archive that holds something else.
var ErrNotOffice = errors.New("it is no Word, Excel or PowerPoint file")

// ReadOffice returns a docx, xlsx or pptx file as Markdown. The binary must also give [sheet.Program] to child.Dispatch.
func (r *HTMLReader) ReadOffice(ctx context.Context, file []byte) (Document, error) {
	switch format, err := office.Inspect(file); {
	case err != nil:
		return Document{}, err
	case format == office.Other:
		return Document{}, ErrNotOffice
	case format == office.Workbook:
		return readWorkbook(ctx, file)
	}
	document, err := r.read(ctx, htmlRequest{Page: file, Office: true})
	if exit, ok := errors.AsType[*child.ExitError](err); ok {
		err = fault.New(fault.Unreadable, "The file cannot be read: %w. Open it, and save it again.", exit)
	}
	return document, err
}

var cellText = strings.NewReplacer("|", `\|`, "\n", "<br>", "](", `]\(`)

func readWorkbook(ctx context.Context, file []byte) (Document, error) {
	grids, err := sheet.Read(ctx, sheet.Source{Data: file})
	if code := fault.CodeOf(err); code == fault.InvalidArgument {
		return Document{}, fault.New(fault.Unreadable, "The file cannot be read: %w", err)
	} else if err != nil {
		return Document{}, err
	}
	var text strings.Builder
	for _, grid := range grids {
		fmt.Fprintf(&text, "\n\n## %s", strings.Join(strings.Fields(grid.Name), " "))
		if grid.Hidden {
			text.WriteString(" (hidden)")
		}
		writeRows(&text, grid.Rows)
	}
	return Document{Markdown: strings.TrimSpace(text.String())}, nil
}

// writeRows starts a new table after an empty row, and keeps a title above one out of its head.
func writeRows(text *strings.Builder, rows []sheet.Row) {
	for len(rows) > 0 {
		count, width := 1, len(rows[0].Cells)
		for count < len(rows) && rows[count].Number == rows[count-1].Number+1 && (count > 1 || width > 1 || len(rows[1].Cells) == 1) {
			width = max(width, len(rows[count].Cells))
			count++
		}
		text.WriteString("\n")
		for i, row := range rows[:count] {
			text.WriteString("\n|")
			for _, cell := range row.Cells {
				shown := cell.Text
				// A short date doesn't say which figure is the month, and a format may show a loss only by its colour.
				if cell.Kind == sheet.Date || strings.HasPrefix(cell.Value, "-") && !strings.ContainsAny(shown, "-(−") {
					shown = cmp.Or(cell.Value, shown)
				}
				text.WriteString(" " + cellText.Replace(shown) + " |")
			}
			if i == 0 && count > 1 {
				text.WriteString(strings.Repeat(" |", width-len(row.Cells)) + "\n|" + strings.Repeat("---|", width))
			}
		}
		rows = rows[count:]
	}
}
