package recorder

import (
	"slices"

	"spyglass/browser/selector"
	"spyglass/browser/snapshot"
	"spyglass/browser/steplog"
	"spyglass/internal/likeness"
)

// target is an element of a call, with each way to find it. The best is first.
type target struct {
	// element is nil for a selector that the caller wrote, and that needn't match just one.
	element *steplog.Element
	ways    []way
}

// way is a locator, with the parameters that stand in its texts.
type way struct {
	steplog.Locator
	texts map[selector.Piece]text
	// picks counts the parameters that stand in a name or a row's text.
	picks int
}

// inElement prefers the locators that parameters stand in: any other would find the recorded row again, whatever the parameters say.
func (v *values) inElement(e *steplog.Element) target {
	found := target{element: e}
	for i, locator := range e.Locators {
		found.ways = append(found.ways, v.wayOf(locator, e, i == 0))
	}
	slices.SortStableFunc(found.ways, func(a, b way) int { return b.picks - a.picks })
	return v.acceptTarget(found)
}

func (v *values) inSelector(written string) any {
	parsed, err := selector.Parse(written)
	if err != nil {
		return written
	}
	for i, part := range parsed {
		// Only in quotes can any value stand there.
		parsed[i].Exact = part.Exact || (part.Kind == selector.Text && v.withText(part.Value) != nil)
	}
	return v.acceptTarget(target{ways: []way{v.wayOf(steplog.Locator{Selector: parsed}, new(steplog.Element), true)}})
}

func (v *values) acceptTarget(t target) target {
	for _, found := range t.ways[0].texts {
		v.accept(found)
	}
	v.picked = v.picked || t.ways[0].picks > 0
	return t
}

func (v *values) wayOf(locator steplog.Locator, e *steplog.Element, isBest bool) way {
	w := way{Locator: locator, texts: map[selector.Piece]text{}}
	picking := map[*Parameter]bool{}
	for _, piece := range locator.Selector.Pieces() {
		if !piece.IsText {
			continue
		}
		w.texts[piece] = v.inPageText(piece, e, isBest)
		for _, p := range w.texts[piece].parameters() {
			if !piece.IsAttribute && !p.Secret {
				picking[p] = true
			}
		}
	}
	w.picks = len(picking)
	return w
}

func (v *values) inPageText(piece selector.Piece, e *steplog.Element, isBest bool) text {
	found := literal(piece.Value)
	// A field's label, or a button's, may have the same word as a value that was typed.
	isLabel := (piece.IsAttribute || piece.Value == e.Name) && isField(e)
	for _, p := range v.longestFirst() {
		isCaption := piece.Value == e.Name && e.Role == "button" && (!p.isDistinctive() || likeness.IsVerb(p.text))
		if v.mayRecur(p, isBest) && (p.typedAt == 0 || (!isLabel && !isCaption)) {
			found = found.replace(p.text, segment{parameter: p}, anywhere)
		}
	}
	return found
}

func isField(e *steplog.Element) bool { return (&snapshot.Control{Role: e.Role}).IsField() }

// written is a selector of this way's, with each parameter in quotes.
func (w way) written(s selector.Selector) (whole text) {
	for _, piece := range s.Pieces() {
		switch found := w.texts[piece]; {
		case len(found.parameters()) > 0:
			whole = append(whole, segment{quoted: found})
		case piece.IsText:
			whole = append(whole, segment{literal: selector.Quote(piece.Value)})
		default:
			whole = append(whole, segment{literal: piece.Value})
		}
	}
	return whole
}

// selector is the best way, as a script writes it.
func (t target) selector() text {
	best := t.ways[0]
	if t.element == nil {
		return best.written(best.Selector)
	}
	return best.written(t.element.Selector(best.Locator))
}
