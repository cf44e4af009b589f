// Package relevant finds the passages of Markdown that bear on a query.
package relevant

import (
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	maxTerms = 32
	// BM25's usual constants.
	saturation, lengthBias = 1.2, 0.75
)

var stopWords = strings.Fields("a an and are as at be by can do does for from how i in is it of on or that the this to was were what when where which who why with")

// Terms is a set of a query's terms, a bit for each.
type Terms uint32

// counts says how often a text has each of a query's terms.
type counts [maxTerms]uint8

func countTerms(text string, wanted []string) (found counts) {
	for term := range terms(text) {
		if at := slices.Index(wanted, term); at >= 0 && found[at] < math.MaxUint8 {
			found[at]++
		}
	}
	return found
}

func (c counts) terms() (set Terms) {
	for at, count := range c {
		if count > 0 {
			set |= 1 << at
		}
	}
	return set
}

// rarity is the weight of a term that some of all texts have.
func rarity(some, all float64) float64 { return math.Log(1 + (all-some+0.5)/(some+0.5)) }

// Concerns reports whether a text has more than a third of a query's words, or words that a slip would turn into them.
func Concerns(text, query string) bool {
	wanted, found := queryTerms(query), 0
	text = strings.ToLower(text)
	present := slices.Collect(terms(text))
	for _, term := range wanted {
		isLike := func(word string) bool {
			return word == term || len(term) >= 4 && levenshtein.ComputeDistance(word, term) <= min(2, len(term)/3)
		}
		if len(term) >= 4 && strings.Contains(text, term) || slices.ContainsFunc(present, isLike) {
			found++
		}
	}
	return 3*found > len(wanted) || len(wanted) == 0 || found >= 3
}

// queryTerms stops at one term more than can be used.
func queryTerms(query string) (wanted []string) {
	words := strings.Fields(strings.ToLower(query))
	if telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(stopWords, word) }); len(telling) > 0 {
		words = telling
	}
	for term := range terms(strings.Join(words, " ")) {
		if len(wanted) <= maxTerms && !slices.Contains(wanted, term) {
			wanted = append(wanted, term)
		}
	}
	return wanted
}

// terms yields the stems of words, and after them any name that they make, such as max_size. In a script that is written without spaces,
// it yields each character, and each pair.
func terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := strings.ToLower(text)
		for word := range strings.FieldsFuncSeq(text, isGap) {
			if !yieldWord(word, yield) {
				return
			}
		}
		if !strings.Contains(text, "_") {
			return
		}
		for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return isGap(r) && r != '_' }) {
			if strings.Contains(strings.Trim(name, "_"), "_") && !yield(name) {
				return
			}
		}
	}
}

func isGap(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) }

func yieldWord(word string, yield func(string) bool) bool {
	start, previous := 0, -1
	for at, r := range word {
		if r < utf8.RuneSelf || !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
			previous = -1
			continue
		}
		end := at + utf8.RuneLen(r)
		if start < at && !yield(stem(word[start:at])) || !yield(word[at:end]) || previous >= 0 && !yield(word[previous:end]) {
			return false
		}
		start, previous = end, at
	}
	return start == len(word) || yield(stem(word[start:]))
}

// stem lets the common forms of an English word match each other.
func stem(word string) string {
	for _, ending := range []string{"ations", "ation", "ings", "ing", "ies", "ied", "ed", "es", "s", "e", "y"} {
		if root, cut := strings.CutSuffix(word, ending); cut && len(root) >= 3 && !strings.HasSuffix(word, "ss") {
			return root
		}
	}
	return word
}
