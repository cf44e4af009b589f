package snapshot

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
)

const (
	mostRemovedShown   = 8
	longestRemovedLine = 100
)

var announcesWait = regexp.MustCompile(`(?im)^(?:[+~] )?\s*(?:\w+: )?(?:loading\b.{0,30}|please wait\b.{0,30}|\pL+ing(?: \pL+){0,3} ?(?:…|\.\.\.)|button "(?:loading|saving|sending|submitting)\b[^"]{0,30}" e\d+(?: disabled)?)$`)

// LooksBusy reports whether a text has a line such as "Saving…", which promises more to come.
func LooksBusy(text string) bool { return len(text) < 4000 && announcesWait.MatchString(text) }

// Changes lists the lines that differ, in the order of the page: "+ " for a new
// one, "~ " for one that was altered and "- " for one that is gone.
func Changes(before, after *Page) []string {
	if before.text == after.text {
		return nil
	}
	old, now := linesOf(before.text), linesOf(after.text)
	var hunks []hunk
	report := changeList{left: map[string]bool{}, came: map[string]bool{}, shown: map[string]bool{}}
	from, to := 0, 0
	for _, kept := range append(commonLines(old, now), pair{len(old), len(now)}) {
		if h := (hunk{old: old[from:kept.old], now: now[to:kept.now]}); len(h.old)+len(h.now) > 0 {
			if kept.now < len(now) {
				h.next = now[kept.now]
			}
			hunks = append(hunks, h)
			addFirstRefs(report.left, h.old)
			addFirstRefs(report.came, h.now)
			for _, ref := range Refs(strings.Join(h.now, "\n")) {
				report.shown[ref] = true
			}
		}
		from, to = kept.old+1, kept.now+1
	}
	for _, h := range hunks {
		report.add(h)
	}
	if more := report.removed - mostRemovedShown; more > 0 {
		report.lines = append(report.lines, fmt.Sprintf("- and %d more lines are gone", more))
	}
	return report.lines
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// hunk is a stretch of lines that took the place of another.
type hunk struct {
	old, now []string
	// next is the unchanged line that follows.
	next string
}

type changeList struct {
	lines   []string
	removed int
	// left and came hold the refs that start the old and the new lines of all hunks.
	left, came map[string]bool
	// shown holds every ref of the new lines.
	shown map[string]bool
}

// survives reports whether an old line is still there: altered, or as links that joined another line.
func (c *changeList) survives(line string) bool {
	refs := Refs(line)
	isGone := func(ref string) bool { return !c.shown[ref] }
	return len(refs) > 0 && (c.came[refs[0]] || !slices.ContainsFunc(refs, isGone))
}

func (c *changeList) add(h hunk) {
	wasHere := map[string]bool{}
	addFirstRefs(wasHere, h.old)
	replacesInPlace := func(i int) bool {
		return len(h.old) == len(h.now) && firstRef(h.old[i]) == "" && firstRef(h.now[i]) == ""
	}
	for i, line := range h.old {
		if c.survives(line) || replacesInPlace(i) {
			continue
		}
		if c.removed++; c.removed <= mostRemovedShown {
			c.lines = append(c.lines, "- "+gist(line, longestRemovedLine))
		}
	}
	for i, line := range h.now {
		switch ref := firstRef(line); {
		case wasHere[ref] || replacesInPlace(i):
			line = "~ " + line
		case !c.left[ref]:
			line = "+ " + line
		case i == len(h.now)-1 && h.next != "":
			line = "~ " + line + " (moved above: " + gist(h.next, 40) + ")"
		default:
			line = "~ " + line + " (moved)"
		}
		c.lines = append(c.lines, line)
	}
}

var leadingBoxes = regexp.MustCompile(`^\|(?: checkbox "[^"]*" \w+)+ \|`)

// gist is the start of a line, past the boxes with which every row of a grid begins.
func gist(line string, length int) string {
	return Shorten(leadingBoxes.ReplaceAllString(withoutRefs(strings.TrimSpace(line)), "|"), length)
}

func addFirstRefs(refs map[string]bool, lines []string) {
	for _, line := range lines {
		refs[firstRef(line)] = true
	}
	delete(refs, "")
}

func firstRef(line string) string {
	for start, end := range refsIn(line) {
		return line[start:end]
	}
	return ""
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
