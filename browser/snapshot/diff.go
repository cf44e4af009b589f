package snapshot

import (
	"slices"
	"sort"
)

type pair struct{ old, now int }

// commonLines finds the lines that stayed, in n log n however much has changed:
// equal lines are paired in order, and the longest run that doesn't cross is kept.
func commonLines(old, now []string) []pair {
	var head, tail []pair
	start, oldEnd, nowEnd := 0, len(old), len(now)
	for ; start < oldEnd && start < nowEnd && old[start] == now[start]; start++ {
		head = append(head, pair{start, start})
	}
	for start < oldEnd && start < nowEnd && old[oldEnd-1] == now[nowEnd-1] {
		oldEnd, nowEnd = oldEnd-1, nowEnd-1
		tail = append(tail, pair{oldEnd, nowEnd})
	}
	slices.Reverse(tail)

	places := map[string][]int{}
	for i := start; i < oldEnd; i++ {
		places[old[i]] = append(places[old[i]], i)
	}
	var pairs []pair
	for i := start; i < nowEnd; i++ {
		if at := places[now[i]]; len(at) > 0 {
			pairs, places[now[i]] = append(pairs, pair{at[0], i}), at[1:]
		}
	}
	return slices.Concat(head, maxRising(pairs), tail)
}

func maxRising(pairs []pair) []pair {
	var ends []int // The last pair of the best run of each length.
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].old > p.old })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	run := make([]pair, len(ends))
	for n, i := len(ends)-1, 0; n >= 0; n, i = n-1, previous[i] {
		if n == len(ends)-1 {
			i = ends[n]
		}
		run[n] = pairs[i]
	}
	return run
}
