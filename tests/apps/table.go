//go:build linux

package apps

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// table is the rows of the tables in a reply. A control in a cell stands for its name.
type table [][]string

func tableIn(reply string) table {
	var rows table
	for line := range strings.Lines(withoutRemovals(reply)) {
		line = strings.TrimSpace(strings.TrimLeft(line, "+~"))
		if !strings.HasPrefix(line, "|") {
			continue
		}
		line = controlPattern.ReplaceAllStringFunc(line, func(text string) string { return controlsIn(text)[0].name })
		cells := strings.Split(strings.Trim(line, "|"), "|")
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		rows = append(rows, cells)
	}
	return rows
}

// column lists the rows below a heading, and gives the heading's place in them.
func (t table) column(heading string) (below table, index int) {
	for i, cells := range t {
		if index := slices.IndexFunc(cells, func(cell string) bool { return strings.HasPrefix(words(cell), words(heading)) }); index >= 0 {
			return t[i+1:], index
		}
	}
	return nil, 0
}

// readCell answers with what stands under a heading, in the row that has a cell with this text.
func (p *Player) readCell(text, heading string) {
	p.t.Helper()
	if p.peer != nil {
		p.peerReadsRow(text)
		return
	}
	rows, index := tableIn(p.look()).column(heading)
	for _, cells := range rows {
		if slices.Contains(cells, text) && index < len(cells) {
			p.Answer = cells[index]
			return
		}
	}
	p.t.Fatalf("no table has a row with %q and a column %q", text, heading)
}

// peerReadsRow counts any cell of the row as the answer: a model would line a tree's cells up with their headings.
func (p *Player) peerReadsRow(text string) {
	for try := 1; try <= looksForTarget; try++ {
		time.Sleep(pauseBetweenLooks * time.Duration(try-1))
		for _, cells := range tableIn(p.peerLooks("", try).Reply) {
			if slices.Contains(cells, text) && slices.ContainsFunc(cells, func(cell string) bool { return wholeNumber.MatchString(cell) }) {
				p.guesses = cells
				return
			}
		}
	}
	p.t.Fatalf("no table has a row with %q", text)
}

var wholeNumber = regexp.MustCompile(`^\d+$`)
