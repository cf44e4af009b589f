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

var jobFigures = []struct {
	unit string
	of   func(job) int64
}{
	{"ms", func(j job) int64 { return j.MS }},
	{"calls", func(j job) int64 { return int64(j.Calls) }},
	{"tokens", func(j job) int64 { return int64(j.Tokens) }},
}

// passedByAll lists rows by their index.
func passedByAll(columns []column[job]) (rows []int) {
	for i := range columns[0].Rows {
		if !slices.ContainsFunc(columns, func(c column[job]) bool { return c.Rows[i].Problem != "" }) {
			rows = append(rows, i)
		}
	}
	return rows
}

// mean is geometric.
func (c column[Row]) mean(rows []int, of func(Row) int64) float64 {
	var logs float64
	for _, i := range rows {
		logs += math.Log(float64(max(of(c.Rows[i]), 1)))
	}
	return math.Exp(logs / float64(len(rows)))
}

func printJobs(suite string, columns []column[job]) {
	printHeading(suite, columns)
	for i, row := range columns[0].Rows {
		printRow(row.Name, each(columns, func(c column[job]) string { return c.Rows[i].String() }))
	}
	printRow("passed", each(columns, func(c column[job]) string {
		return fmt.Sprintf("%d of %d", len(c.Rows)-len(failed(c.Rows)), len(c.Rows))
	}))
	if allPass := passedByAll(columns); len(allPass) > 0 {
		for _, figure := range jobFigures {
			label := fmt.Sprintf("%s, geometric mean of the %d all pass", figure.unit, len(allPass))
			printFigure(label, columns, func(c column[job]) float64 { return c.mean(allPass, figure.of) })
		}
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
	if j.FalseSuccess {
		return "FALSE SUCCESS"
	} else if j.Problem != "" {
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
