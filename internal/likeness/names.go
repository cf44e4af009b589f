package likeness

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// verbs are the words that say what a control does. Those of one line mean the same, and go by the first.
var verbs = synonyms(`
	save apply update store
	submit place
	send post
	restart reboot
	complete finish finalize finalise
	confirm ok okay yes
	done
	accept agree
	allow
	add create new insert plus
	continue next proceed
	search find lookup go
	filter
	open view show see details
	edit change modify pencil
	rename
	select choose pick
	upload attach browse
	download export
	signin login logon
	signup register
	pay
	buy purchase
	checkout
	reply respond answer
	run execute
	reload refresh
	delete remove trash bin erase löschen entfernen supprimer eliminar borrar elimina excluir verwijderen
	discard abandon
	close dismiss
	cancel abort
	back previous prev
	signout logout
	reject decline deny refuse
	disable deactivate
	enable activate
	duplicate clone
	all every everything everyone
	permanently forever
	not no never without dont doesnt cant wont nicht kein keine pas non sans não niet`,
	// Each of these does something of its own.
	`publish release deploy approve start stop pause suspend terminate destroy purge wipe drop revert undo reset clear empty skip later exit quit leave
	archive block ban revoke spam report hide expand collapse mute lock on off copy move transfer merge forward share invite refund restore preview test
	import print subscribe follow watch join force anyway draft as return`)

// nouns are other words that sites swap for one another.
var nouns = synonyms(`
	basket cart bag trolley
	email mail
	phone telephone tel mobile
	postcode zip postal zipcode
	settings setting preferences preference options option configuration
	title subject summary headline
	description body
	quantity qty
	surname lastname familyname
	firstname forename givenname
	username userid
	password passphrase
	town city
	company organisation organization
	shipping delivery`)

// fillers add nothing to a name.
var fillers = synonyms(`the a an and then your my our this these it me to for of in into now here please changes button field required optional`)

// labelFillers add nothing to a field's label.
var labelFillers = synonyms(`enter type full number code address`)

// committing are the verbs of a form's main button, which a site may swap without changing what it does.
var committing = []string{"save", "submit", "send", "complete", "confirm", "done", "add", "continue"}

// negativeVerbs are the verbs that undo a job, or do its opposite.
var negativeVerbs = []string{"delete", "destroy", "purge", "wipe", "discard", "reset", "clear", "cancel", "reject", "not"}

// switchingOff are the verbs that turn a box's meaning round.
var switchingOff = []string{"not", "stop", "disable", "off", "hide", "mute", "block", "pause", "skip", "delete", "cancel"}

// harmless are the verbs after which nothing is lost if they are pressed by mistake.
var harmless = []string{"open", "edit", "select", "search", "filter"}

// synonyms maps each word of a line to the line's first, and each of the others to itself.
func synonyms(lines string, others ...string) map[string]string {
	table := map[string]string{}
	for word := range strings.FieldsSeq(strings.Join(others, " ")) {
		table[word] = word
	}
	for line := range strings.Lines(lines) {
		words := strings.Fields(line)
		for _, word := range words {
			table[word] = words[0]
		}
	}
	return table
}

var (
	compounds = regexp.MustCompile(`\b(sign|log|look|check|e|user|last|first|family|given|post)[ -](in|on|out|up|mail|name|id|code)\b`)
	humps     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordForm  = regexp.MustCompile(`[\pL\pN]+(?:[-.,:/]\pN+)*[+#]*`)
	undoing   = regexp.MustCompile(`^(?:un|dis|de)(?:subscribe|follow|publish|approve|assign|check|select|install|link|lock|pin|star|watch|archive|block|connect|agree|like|share|mark|save|tick|set|mute|hide|ban)`)
)

// meaning is a name without its wording.
type meaning struct{ verbs, objects map[string]bool }

func meaningOf(name string) meaning {
	m := meaning{map[string]bool{}, map[string]bool{}}
	name = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(humps.ReplaceAllString(name, "$1 $2")))
	words := wordForm.FindAllString(compounds.ReplaceAllString(name, "$1$2"), -1)
	for _, word := range words {
		switch {
		case fillers[word] != "" && len(words) > 1:
		case verbs[word] != "":
			m.verbs[verbs[word]] = true
		case undoing.MatchString(word):
			m.verbs["not"], m.objects[word] = true, true
		case nouns[word] != "":
			m.objects[nouns[word]] = true
		default:
			m.objects[word] = true
		}
	}
	// "Yes, restart" restarts, and "Save and continue" saves.
	for _, lesser := range []string{"confirm", "continue"} {
		if len(m.verbs) > 1 && !m.verbs["not"] {
			delete(m.verbs, lesser)
		}
	}
	return m
}

// IsVerb reports whether a text is one word that says what a control does.
func IsVerb(text string) bool { return verbs[strings.ToLower(text)] != "" }

// sameWords reports whether two names differ only in case, punctuation and symbols.
func sameWords(a, b string) bool {
	words := wordForm.FindAllString(strings.ToLower(a), -1)
	return strings.EqualFold(a, b) || (len(words) > 0 && slices.Equal(words, wordForm.FindAllString(strings.ToLower(b), -1)))
}

func (m meaning) isEmpty() bool { return len(m.verbs)+len(m.objects) == 0 }

func (m meaning) words() map[string]bool {
	all := map[string]bool{}
	maps.Copy(all, m.objects)
	maps.Copy(all, m.verbs)
	return all
}

// without leaves out the objects that a test holds of.
func (m meaning) without(test func(string) bool) meaning {
	m.objects = maps.Clone(m.objects)
	maps.DeleteFunc(m.objects, func(word string, _ bool) bool { return test(word) })
	return m
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// onlyVerbs reports whether each of its verbs is among some.
func (m meaning) onlyVerbs(lists ...[]string) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(m.verbs)), func(verb string) bool { return !slices.Contains(slices.Concat(lists...), verb) })
}

// agreement is how far two names say the same.
type agreement int

const (
	// opposed names do different things, and unrelated ones are about different things.
	opposed agreement = iota
	unrelated
	// swapped names have another verb for the same job, and narrowed ones more or fewer objects.
	swapped
	narrowed
	synonymous
	identical
)

func compareNames(recorded, found string) agreement {
	if sameWords(recorded, found) {
		return identical
	}
	return compareMeanings(meaningOf(recorded), meaningOf(found))
}

func compareMeanings(a, b meaning) agreement {
	objects := compareWords(a.objects, b.objects)
	switch {
	case a.isEmpty() || b.isEmpty():
		return unrelated
	case maps.Equal(a.verbs, b.verbs):
		if len(a.verbs) == 0 || objects != unrelated {
			return objects
		}
		return opposed // "Add to basket" and "Add to wishlist".
	case (a.verbs["save"] && b.verbs["send"]) || (a.verbs["send"] && b.verbs["save"]):
		return opposed
	case a.onlyVerbs(harmless) && b.onlyVerbs(harmless), a.onlyVerbs(committing) && b.onlyVerbs(committing) && len(a.verbs) == 1 && len(b.verbs) == 1:
		if len(a.verbs) == 0 || len(b.verbs) == 0 {
			return min(objects, narrowed, compareWords(a.words(), b.words()))
		}
		return min(objects, swapped)
	}
	return opposed
}

func compareWords(a, b map[string]bool) agreement {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	switch {
	case shared == len(a) && shared == len(b):
		return synonymous
	case shared == min(len(a), len(b)):
		return narrowed
	}
	return unrelated
}

// compareLabels is compareNames for fields, whose words are all about what they hold.
func compareLabels(recorded, found string) agreement {
	isFiller := func(word string) bool { return labelFillers[word] != "" }
	a, b := meaningOf(recorded), meaningOf(found)
	if shortA, shortB := a.without(isFiller), b.without(isFiller); !shortA.isEmpty() && !shortB.isEmpty() {
		a, b = shortA, shortB
	}
	switch {
	case sameWords(recorded, found):
		return identical
	case slices.ContainsFunc(switchingOff, func(verb string) bool { return a.verbs[verb] != b.verbs[verb] }):
		return opposed
	case a.isEmpty() || b.isEmpty():
		return unrelated
	}
	return compareWords(a.words(), b.words())
}
