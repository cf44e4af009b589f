package likeness

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// clearLead is how far the best candidate's score must lie above the next one's: about one neighbour.
const clearLead = 1

// identifiers are the attributes that say which element one is.
var identifiers = []string{"testid", "id", "name", "href", "value", "autocomplete", "class"}

// comparison is a candidate beside a look.
type comparison struct {
	look, found Look
	names       agreement
	// identified is set when an identifier is the same, and contradicted when they all differ.
	identified, contradicted bool
	sectionShown             bool
	// context counts what is the same around it, of its section, its form and its neighbours.
	context int
}

func compare(look Look, candidate Candidate) comparison {
	found := candidate.Look
	c := comparison{look: look, found: found, sectionShown: candidate.SectionShown, names: compareNames(look.Name, found.Name)}
	if kind := look.family(); kind == field || kind == toggle {
		c.names = compareLabels(look.Name, found.Name)
	}
	for _, name := range identifiers {
		was, is := look.Attributes[name], found.Attributes[name]
		// Every radio button of a group has the group's name.
		isShared := name == "name" && look.Attributes["value"] != found.Attributes["value"]
		if was != "" && is != "" && !isShared {
			c.identified = c.identified || was == is
			c.contradicted = c.contradicted || compareLabels(was, is) < synonymous
		}
	}
	c.contradicted = c.contradicted && !c.identified
	for _, same := range []bool{c.sameSection(), agree(look.Form, found.Form), agree(look.Before, found.Before), agree(look.After, found.After)} {
		if same {
			c.context++
		}
	}
	return c
}

func agree(was, is string) bool { return was != "" && compareLabels(was, is) >= synonymous }

// differ leaves out numbers, which are counts or dates.
func differ(was, is string) bool {
	a, b := meaningOf(was).without(hasDigit), meaningOf(is).without(hasDigit)
	return !a.isEmpty() && !b.isEmpty() && compareWords(a.words(), b.words()) < narrowed
}

func (c comparison) sameSection() bool { return agree(c.look.Section, c.found.Section) }

// isElsewhere reports whether a namesake belongs to another part of the page. One that has only moved keeps its identifiers, its form or a neighbour.
func (c comparison) isElsewhere() bool {
	otherSection, otherForm := differ(c.look.Section, c.found.Section), differ(c.look.Form, c.found.Form)
	isStranger := c.context == 0 && c.look.Row == "" && !c.look.Picked && (c.sectionShown || !c.look.Varies)
	return !c.identified && otherSection && (c.contradicted || otherForm || isStranger) && !agree(c.look.Before, c.found.Before)
}

func (c comparison) wasAnother() bool {
	return c.names != identical && slices.Contains(c.look.Others, c.found.Name)
}

func (c comparison) sameFamily() bool {
	was, is := c.look.family(), c.found.family()
	// A list of the page's own making may be a field or a button, and its choices may have any role.
	isLoose := func(l Look) bool { return l.family() == item || l.Role == "combobox" }
	return was == is || (was == pressable && isLoose(c.found)) || (is == pressable && isLoose(c.look))
}

// Mismatch says why the element that a selector found is plainly not the one that was recorded, or returns "".
func Mismatch(look Look, found Candidate) string {
	c := compare(look, found)
	switch {
	case !found.InRow:
		return "is in another row"
	case differ(look.Column, found.Column) && (look.Read || look.Name == "" || look.Role == "cell"):
		return "is in another column"
	case look.Read && look.Counted && !look.Varies && !look.Learned && differ(look.Before, found.Before):
		return "follows another text"
	case look.Read:
		return ""
	case look.Learned:
		if c.gainedNegativeVerb() {
			return "does something else"
		}
		return ""
	case !c.sameFamily() || (look.Type == "password" && found.Type != "password" && !c.identified && c.names < synonymous):
		return "is another kind of element"
	case c.names == identical && c.isElsewhere():
		return "belongs to another part of the page"
	case c.names == identical:
		return ""
	case c.doesSomethingElse():
		return "does something else"
	case look.Twins == 0 && c.wasAnother() && look.Role != "cell":
		return "was another element then"
	}
	return ""
}

// gainedNegativeVerb reports whether a short name has gained a word such as "delete" or "not".
func (c comparison) gainedNegativeVerb() bool {
	was, is := meaningOf(c.look.Name), meaningOf(c.found.Name)
	gained := func(verb string) bool { return is.verbs[verb] && !was.verbs[verb] }
	return c.look.family() == pressable && len(is.words()) <= 4 && slices.ContainsFunc(negativeVerbs, gained)
}

// doesSomethingElse judges the match of a selector that didn't go by the name. Such a name may hold data, and its numbers are counts.
func (c comparison) doesSomethingElse() bool {
	was, is := meaningOf(c.look.Name).without(hasDigit), meaningOf(c.found.Name).without(hasDigit)
	switch {
	case c.look.family() != pressable:
		return c.look.family() == toggle && c.names == opposed
	case is.isEmpty() || len(was.words()) > 4:
		return false
	case c.look.Guessed || c.found.Guessed:
		was.objects, is.objects = nil, nil
		return c.gainedNegativeVerb() || (len(was.verbs) > 0 && len(is.verbs) > 0 && compareMeanings(was, is) == opposed)
	case len(was.verbs) > 0:
		return compareMeanings(was, is) == opposed
	}
	// In a language whose verbs we don't know, a button must keep its words. One that opens a list shows the choice.
	return c.gainedNegativeVerb() || (c.look.Role == "button" && !c.look.Opens && !was.isEmpty() && compareMeanings(was, is) < synonymous)
}

// isSame reports whether there is enough to say that a candidate is the element, were there no others.
func (c comparison) isSame() bool {
	look := c.look
	switch {
	case look.Column != "" && look.Row != "" && (look.Read || look.Role == "cell"):
		return agree(look.Column, c.found.Column) && look.Tag == c.found.Tag
	case look.Read:
		// Whatever follows an element that is gone inherits the text before it.
		between := agree(look.Before, c.found.Before) && agree(look.After, c.found.After) && look.Tag == c.found.Tag
		return !c.contradicted && (c.identified || between || (c.classOverlap() == 1 && (c.context > 0 || look.Row != "")))
	case !c.sameFamily() || c.wasAnother() || c.isElsewhere() || (look.Type == "password") != (c.found.Type == "password"):
		return false
	case look.Twins > 0 && look.Row == "" && !c.identified && !c.standsOut():
		return false // Its name never told it from its twins.
	case look.Picked:
		return c.namesSameValues()
	case c.names == opposed:
		return false
	case look.Editor && c.found.Editor && (look.Name == "" || c.found.Name == "" || (len(look.Classes) > 0 && c.classOverlap() == 0)):
		return !c.contradicted // A site that changes its editor's library keeps nothing of the old one.
	case look.Name == "" || (c.found.Name == "" && look.family() == field):
		return c.identified || (c.context >= 3 && !c.contradicted && look.Role == c.found.Role)
	case c.names >= synonymous:
		return c.names == identical || c.identified || look.Row != "" || c.context >= 2
	}
	return c.isReworded()
}

// namesSameValues requires a parameter's value letter for letter. Only the words around it may change.
func (c comparison) namesSameValues() bool {
	was, is := c.look.Name, c.found.Name
	for _, value := range c.look.values {
		whole := regexp.MustCompile(`(^|[\s"'“‘„«(])` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `($|[\s"'”’“»)])`)
		if whole.MatchString(was) && !whole.MatchString(is) {
			return false
		}
		was, is = whole.ReplaceAllString(was, " "), whole.ReplaceAllString(is, " ")
	}
	return c.look.Name == c.found.Name || (was != c.look.Name && compareNames(was, is) >= synonymous)
}

// standsOut reports whether what told an element from its twins still does.
func (c comparison) standsOut() bool {
	return agree(c.look.Before, c.found.Before) && (c.sameSection() || c.look.Section == "") || (c.sameSection() && agree(c.look.Form, c.found.Form))
}

// isReworded judges a name that has changed more than its wording, which needs the more of everything else.
func (c comparison) isReworded() bool {
	was, is := meaningOf(c.look.Name), meaningOf(c.found.Name)
	inPlace := !c.contradicted && (c.context >= 2 || (c.look.Row != "" && c.classOverlap() > 0.5))
	sameLink := c.look.Attributes["href"] != "" && c.look.Attributes["href"] == c.found.Attributes["href"]
	numbersDiffer := !maps.Equal(was.without(func(w string) bool { return !hasDigit(w) }).objects, is.without(func(w string) bool { return !hasDigit(w) }).objects)
	switch kind := c.look.family(); {
	case kind == field || kind == toggle:
		return c.identified || (c.names == narrowed && inPlace && !numbersDiffer)
	case c.look.Role == "button" && len(was.verbs) == 0:
		return false // Its new words could mean anything.
	case kind == item || len(was.verbs)+len(is.verbs) == 0:
		return c.identified && (c.names == narrowed || sameLink || c.look.Attributes["value"] != "")
	case c.names == unrelated || numbersDiffer:
		return sameLink && c.identified
	case (len(was.objects) > 0 || !was.onlyVerbs(committing, harmless, []string{"signin", "download", "upload"})) && !c.mentionsOnlyItsPlace():
		return false // "Delete" must not become "Delete account", nor "Send reminder" "Send final reminder".
	}
	return c.identified || inPlace || (c.names == narrowed && c.look.Row != "")
}

// mentionsOnlyItsPlace reports whether the words that a name has gained were those of its row or its section.
func (c comparison) mentionsOnlyItsPlace() bool {
	known := meaningOf(strings.Join([]string{c.look.Name, c.look.Row, c.look.Section, c.look.Form, "item row entry record"}, " ")).objects
	return len(meaningOf(c.found.Name).without(func(word string) bool { return known[word] || known[word+"s"] }).objects) == 0
}

func (c comparison) classOverlap() float64 {
	shared := 0
	for _, name := range c.look.Classes {
		if slices.Contains(c.found.Classes, name) {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(c.look.Classes), len(c.found.Classes)))
}

func (c comparison) score() float64 {
	score := float64(c.context) + c.classOverlap()
	if !c.look.Read {
		score += float64(c.names)
	}
	if c.identified {
		score += 3
	}
	if c.look.Tag == c.found.Tag {
		score += 0.5
	}
	return score
}

// Choose returns the index of the one candidate that is clearly the element. Otherwise it returns -1, and how many might be.
func Choose(look Look, candidates []Candidate) (index, plausible int) {
	var indexes []int
	scores := map[int]float64{}
	for i, candidate := range candidates {
		if c := compare(look, candidate); candidate.InRow && c.isSame() {
			indexes, scores[i] = append(indexes, i), c.score()
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	if len(indexes) == 0 {
		return -1, 0
	}
	best := indexes[0]
	for _, other := range indexes[1:] {
		if scores[best]-scores[other] < clearLead || areDoubles(candidates[best].Look, candidates[other].Look) {
			return -1, len(indexes)
		}
	}
	return best, 1
}

// areDoubles reports whether two elements are alike and side by side. Each then has one of the original's neighbours, which tells nothing.
func areDoubles(a, b Look) bool {
	return a.Name == b.Name && a.Section == b.Section && maps.Equal(a.Attributes, b.Attributes) && (a.Before == b.Before || a.After == b.Name || b.After == a.Name)
}
