package readable

import (
	"strings"
	"testing"
)

func TestSpansKeepTheirColumns(t *testing.T) {
	const head, top = `<table><tr><th>A<th>B<th>C<th>D`, "| A | B | C | D |\n|---|---|---|---|\n"
	for _, c := range []struct{ name, rows, want string }{
		{"two colspans in a row", `<tr><td colspan=2>a<td colspan=2>c`, "| a |  | c |  |"},
		{"a rowspan after a colspan", `<tr><td colspan=2>a<td rowspan=2>c<td>d<tr><td>e<td>f<td>h`, "| a |  | c | d |\n| e | f |  | h |"},
		{"staggered rowspans", `<tr><td rowspan=2>a<td>b<td>c<td>d<tr><td rowspan=2>f<td>g<td>h<tr><td>i<td>k<td>l`,
			"| a | b | c | d |\n|  | f | g | h |\n| i |  | k | l |"},
		{"a rowspan of zero", `<tr><td rowspan=0>a<td>b<tr><td>f<tr><td>j`, "| a | b |  |  |\n|  | f |  |  |\n|  | j |  |  |"},
		{"a span ends with its group", `<tbody><tr><td rowspan=9>a<td>b<tbody><tr><td>e<td>f`, "| a | b |  |  |\n| e | f |  |  |"},
		{"a colspan wider than the table", `<tr><td colspan=99999999999999999999>a`, "| a |  |  |  |"},
		{"a number with a unit", `<tr><td colspan=" 3px">a<td>d`, "| a |  |  | d |"},
		{"a long rowspan", `<tr><td rowspan=301>a<td>b` + strings.Repeat(`<tr><td>f`, 300), "| a | b |  |  |" + strings.Repeat("\n|  | f |  |  |", 300)},
	} {
		if got := read(t, head+c.rows, true).Markdown; got != top+c.want {
			t.Errorf("%s:\ngot\n%.300s\nwant\n%.300s", c.name, got, top+c.want)
		}
	}
}
