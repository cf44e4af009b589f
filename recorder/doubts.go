package recorder

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"spyglass/browser/steplog"
	"spyglass/internal/fault"
)

// A value that may or may not be a parameter's is refused. Either guess would make a script that does another job, and succeeds.

// wordsOf is a text without its case and punctuation, with a space around each word.
func wordsOf(text string) string {
	return " " + strings.Join(word.FindAllString(strings.ToLower(text), -1), " ") + " "
}

// entries visits the top of a step's arguments and each field of a form, with the name of the element that it is about.
func entries(arguments map[string]any, visit func(field string, entry map[string]any)) {
	fields, _ := arguments["fields"].([]any)
	for _, item := range append([]any{arguments}, fields...) {
		if entry, ok := item.(map[string]any); ok {
			visit(fieldOf(entry), entry)
		}
	}
}

func fieldOf(entry map[string]any) string {
	if e, ok := entry["selector"].(*steplog.Element); ok {
		return e.Name
	}
	return ""
}

// bindShortValues ties a value such as 30 or true, which several fields got, to the one that the parameter is named after.
func (v *values) bindShortValues(steps []steplog.Step) error {
	for _, p := range v.parameters {
		if p.isDistinctive() && p.Type != "boolean" {
			continue
		}
		fields := map[string]bool{}
		for _, step := range steps {
			entries(step.Arguments, func(field string, entry map[string]any) {
				eachValue(with(entry, "fields", nil), func(name string, value any) {
					if (isTyped(name) || name == "checked") && fmt.Sprint(value) == p.text && p.isEnteredBy(step) {
						fields[field] = true
					}
				})
			})
		}
		all := slices.Sorted(maps.Keys(fields))
		named := slices.DeleteFunc(slices.Clone(all), func(field string) bool { return !strings.Contains(wordsOf(field), wordsOf(p.Name)) })
		if len(all) > 1 && len(named) != 1 {
			return fault.New(fault.InvalidArgument, "The value of parameter %.80q went into several fields: %.300q. Name it after the one that you mean, or do the job with different values.", p.Name, all)
		} else if len(all) > 1 {
			p.field = named[0]
		}
	}
	return nil
}

// checkAddress refuses one that still has a parameter's value: as a slug, or too short to be sure of.
func (v *values) checkAddress(address text) error {
	for i, s := range address {
		rest, _ := url.PathUnescape(strings.ReplaceAll(s.literal, "+", " "))
		if _, path, found := strings.Cut(strings.Replace(rest, "://", "", 1), "/"); i == 0 && found {
			rest = path
		} else if i == 0 {
			continue
		}
		for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune("/?&#", r) }) {
			if _, value, isPair := strings.Cut(part, "="); isPair {
				part = value
			}
			if err := v.checkLeftover(part, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkTarget refuses an element that was picked by a parameter's value in another spelling.
func (v *values) checkTarget(t target) error {
	for i, w := range t.ways {
		for piece, found := range w.texts {
			isCaption := t.element != nil && piece.Value == t.element.Name && (t.element.Role == "button" || isField(t.element))
			if piece.IsAttribute || len(found.parameters()) > 0 || (t.ways[0].picks > 0 && i > 0) {
				continue
			}
			if err := v.checkLeftover(piece.Value, i == 0 && !isCaption); err != nil && (!isCaption || !isField(t.element)) {
				return err
			}
		}
	}
	return nil
}

// checkLeftover looks for a parameter in a text that none was put in. With isKey, the text says which thing a step is about.
func (v *values) checkLeftover(literal string, isKey bool) error {
	for _, p := range v.longestFirst() {
		value := wordsOf(p.text)
		isLong := strings.Count(value, " ") > 2 && len(value) > 8
		if p.Type != "boolean" && !p.Secret && p.field == "" && value != "  " && ((isKey && wordsOf(literal) == value) || (isLong && strings.Contains(wordsOf(literal), value))) {
			return fmt.Errorf("it has %.80q, which may or may not be the parameter %s. Make that text a parameter of its own, or do the job with a more distinctive value", literal, p.Name)
		}
	}
	return nil
}

// warnOfNumbers tells of a text such as "6. Ada", whose number would have to change with its parameter.
func (r *Recording) warnOfNumbers(c call) {
	eachValue(c.arguments, func(_ string, value any) {
		found, _ := value.(target)
		if found.element == nil {
			return
		}
		for _, s := range found.selector() {
			if slices.ContainsFunc(s.quoted, func(part segment) bool { return strings.ContainsAny(part.literal, "0123456789") }) {
				r.warn("Step %d finds its element by %q. If the number belongs to just that one, no other value will work: make the whole text the parameter.", c.step.Number, s.quoted.template())
			}
		}
	})
}
