//go:build linux

package main

import (
	"cmp"
	"context"
	"slices"

	"spyglass/tests/harness"
)

// trial is a short part of a suite. It gives the same rows for every server.
type trial[Row any] func(context.Context, server) ([]Row, error)

// row is a measure that can be taken several times.
type row interface {
	job | figure
	amount() float64
}

func (j job) amount() float64    { return float64(j.MS) }
func (f figure) amount() float64 { return f.Value }

// compare has the servers take turns at each trial, so that a drift in the machine's speed falls on all alike.
// Each row is the median of its rounds.
func compare[Row row](t harness.T, servers []server, rounds int, trials ...trial[Row]) []column[Row] {
	columns := each(servers, func(s server) column[Row] { return column[Row]{Server: s.name} })
	for _, run := range trials {
		taken := make([][][]Row, len(servers))
		for range rounds {
			for i, s := range servers {
				rows, err := run(t.Context(), s)
				if err != nil {
					t.Fatalf("%s: %v", s.name, err)
				}
				taken[i] = append(taken[i], rows)
			}
		}
		for i, ofServer := range taken {
			for at := range ofServer[0] {
				columns[i].Rows = append(columns[i].Rows, medianRow(each(ofServer, func(rows []Row) Row { return rows[at] })))
			}
		}
	}
	return columns
}

// medianRow hides no failure.
func medianRow[Row row](rows []Row) Row {
	for _, r := range rows {
		if done, isJob := any(r).(job); isJob && done.Problem != "" {
			return r
		}
	}
	return slices.SortedFunc(slices.Values(rows), func(a, b Row) int { return cmp.Compare(a.amount(), b.amount()) })[len(rows)/2]
}
