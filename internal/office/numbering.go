package office

import (
	"cmp"
	"strconv"
	"strings"
)

const (
	listLevels    = 9
	maxLabelBytes = 100
)

// numbering counts a document's lists, as their numbers are not stored, and a text may refer to them.
type numbering map[string]*list

type list struct {
	levels [listLevels]*node
	// counts are the items so far. Lists of one definition share them, unless they restart.
	counts *[listLevels]int
	starts [listLevels]int
}

func newNumbering(root *node) numbering {
	definitions, lists := map[string]list{}, numbering{}
	for definition := range root.each("abstractNum") {
		l := list{counts: new([listLevels]int)}
		for level := range definition.each("lvl") {
			at := levelIndex(level.attribute("ilvl"))
			l.levels[at] = level
			l.starts[at], _ = strconv.Atoi(cmp.Or(level.value("start"), "1"))
		}
		definitions[definition.attribute("abstractNumId")] = l
	}
	for use := range root.each("num") {
		l, defined := definitions[use.value("abstractNumId")]
		for override := range use.each("lvlOverride") {
			if start, err := strconv.Atoi(override.value("startOverride")); err == nil {
				l.starts[levelIndex(override.attribute("ilvl"))], l.counts = start, new([listLevels]int)
			}
		}
		if defined {
			lists[use.attribute("numId")] = &l
		}
	}
	return lists
}

func levelIndex(text string) int {
	level, _ := strconv.Atoi(text)
	return min(max(level, 0), listLevels-1)
}

// next returns the label of a paragraph, such as "2.1 ", or nothing if it is in no list.
func (n numbering) next(place *node) string {
	l, at := n[place.value("numId")], levelIndex(place.value("ilvl"))
	if l == nil {
		return ""
	}
	l.counts[at]++
	clear(l.counts[at+1:])
	label := l.levels[at].value("lvlText")
	if l.levels[at].value("numFmt") == "bullet" || len(label) > maxLabelBytes {
		return "- "
	}
	for level := range at + 1 {
		number := l.starts[level] + max(l.counts[level], 1) - 1
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(level+1), numeral(number, l.levels[level].value("numFmt")))
	}
	return label + " "
}

func numeral(number int, format string) string {
	text := strconv.Itoa(number)
	switch {
	case number < 1 || number > 399:
	case strings.HasSuffix(format, "Letter"):
		text = strings.Repeat(string(rune('a'+(number-1)%26)), (number+25)/26)
	case strings.HasSuffix(format, "Roman"):
		units := strings.Split(",i,ii,iii,iv,v,vi,vii,viii,ix", ",")
		text = strings.Repeat("c", number/100) + strings.NewReplacer("i", "x", "v", "l", "x", "c").Replace(units[number/10%10]) + units[number%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
