//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// column is one server's results in a suite. All columns have the same rows.
type column[Row any] struct {
	Server string `json:"server"`
	Rows   []Row  `json:"rows"`
}

func printJobs(suite string, columns []column[job]) {
	printHeading(suite, columns)
	var allPass []int
	for i, row := range columns[0].Rows {
		printRow(row.Name, each(columns, func(c column[job]) string { return c.Rows[i].String() }))
		if !slices.ContainsFunc(columns, func(c column[job]) bool { return c.Rows[i].Problem != "" }) {
			allPass = append(allPass, i)
		}
	}
	printRow("passed", each(columns, func(c column[job]) string {
		return fmt.Sprintf("%d of %d", len(c.Rows)-len(failed(c.Rows)), len(c.Rows))
	}))
	printMean := func(unit string, of func(job) int64) {
		printFigure(fmt.Sprintf("%s, geometric mean of the %d all pass", unit, len(allPass)), columns, func(c column[job]) float64 {
			var logs float64
			for _, i := range allPass {
				logs += math.Log(float64(max(of(c.Rows[i]), 1)))
			}
			return math.Exp(logs / float64(len(allPass)))
		})
	}
	if len(allPass) > 0 {
		printMean("ms", func(j job) int64 { return j.MS })
		printMean("calls", func(j job) int64 { return int64(j.Calls) })
		printMean("tokens", func(j job) int64 { return int64(j.Tokens) })
	}
	for _, c := range columns {
		for _, row := range failed(c.Rows) {
			fmt.Printf("  %s, %s: %s\n", c.Server, row.Name, row.Problem)
		}
	}
}

func printFigures(suite string, columns []column[figure]) {
	printHeading(suite, columns)
	for i, row := range columns[0].Rows {
		printFigure(row.Name, columns, func(c column[figure]) float64 { return c.Rows[i].Value })
	}
}

func (j job) String() string {
	if j.Problem != "" {
		return "FAILED"
	}
	return fmt.Sprintf("%d ms %d c %d t", j.MS, j.Calls, j.Tokens)
}

func failed(jobs []job) []job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return j.Problem == "" })
}

func printHeading[Row any](suite string, columns []column[Row]) {
	names := each(columns, func(c column[Row]) string { return c.Server })
	if hasRatio(columns) {
		names = append(names, "ours / best peer")
	}
	fmt.Println()
	printRow(suite, names)
}

// printFigure prints a figure of which less is better.
func printFigure[Row any](label string, columns []column[Row], of func(column[Row]) float64) {
	values := each(columns, of)
	cells := each(values, func(value float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") })
	if hasRatio(columns) {
		cells = append(cells, fmt.Sprintf("%.2f", values[0]/slices.Min(values[1:])))
	}
	printRow(label, cells)
}

func hasRatio[Row any](columns []column[Row]) bool {
	return len(columns) > 1 && columns[0].Server == ours
}

func printRow(label string, cells []string) {
	fmt.Printf("%-44s", label)
	for _, cell := range cells {
		fmt.Printf("%23s", cell)
	}
	fmt.Println()
}

func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
