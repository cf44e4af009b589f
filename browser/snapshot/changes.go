package snapshot

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
)

const (
	mostRemovedShown   = 5
	longestRemovedLine = 100
)

var announcesWait = regexp.MustCompile(`(?im)^(?:[+~] )?\s*(?:\w+: )?(?:loading\b.{0,30}|please wait\b.{0,30}|\pL+ing(?: \pL+){0,3} ?(?:…|\.\.\.))$`)

// LooksBusy reports whether a text has a line such as "Saving…", which promises more to come.
func LooksBusy(text string) bool { return len(text) < 4000 && announcesWait.MatchString(text) }

// Changes lists the lines that differ, in the order of the page: "+ " for a new
// one, "~ " for one that was altered and "- " for one that is gone.
func Changes(before, after *Page) []string {
	if before.text == after.text {
		return nil
	}
	old, now := linesOf(before.text), linesOf(after.text)
	var report changeList
	from, to := 0, 0
	for _, kept := range append(commonLines(old, now), pair{len(old), len(now)}) {
		report.hunk(old[from:kept.old], now[to:kept.now])
		from, to = kept.old+1, kept.now+1
	}
	if more := report.removed - mostRemovedShown; more > 0 {
		report.lines = append(report.lines, fmt.Sprintf("- and %d more lines", more))
	}
	return report.lines
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

type changeList struct {
	lines   []string
	removed int
}

// hunk reports a stretch of lines that took the place of another.
func (c *changeList) hunk(old, now []string) {
	oldRefs, nowRefs := firstRefs(old), firstRefs(now)
	replacesInPlace := func(i int) bool {
		return len(old) == len(now) && firstRef(old[i]) == "" && firstRef(now[i]) == ""
	}
	for i, line := range old {
		if nowRefs[firstRef(line)] || replacesInPlace(i) {
			continue
		}
		if c.removed++; c.removed <= mostRemovedShown {
			c.lines = append(c.lines, "- "+Shorten(withoutRefs(strings.TrimSpace(line)), longestRemovedLine))
		}
	}
	for i, line := range now {
		sign := "+ "
		if oldRefs[firstRef(line)] || replacesInPlace(i) {
			sign = "~ "
		}
		c.lines = append(c.lines, sign+line)
	}
}

func firstRef(line string) string {
	for start, end := range refsIn(line) {
		return line[start:end]
	}
	return ""
}

func firstRefs(lines []string) map[string]bool {
	refs := map[string]bool{}
	for _, line := range lines {
		refs[firstRef(line)] = true
	}
	delete(refs, "")
	return refs
}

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
	return slices.Concat(head, longestRising(pairs), tail)
}

func longestRising(pairs []pair) []pair {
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
