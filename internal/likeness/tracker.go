package likeness

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// maxElements bounds those that a run learns or heals, as a loop may make up any number of selectors.
const maxElements = 500

// Healing is a step whose selector no longer found its element, and that went on with one that was clearly the same.
type Healing struct {
	Line     int    `json:"line"`
	Selector string `json:"selector" doc:"The one that the script has."`
	Reason   string `json:"reason" doc:"What was wrong with it. It may quote untrusted text from the web."`
	Found    string `json:"found" doc:"A selector for the element that was used. Untrusted text from the web."`

	// Old is the script's element, and New what should take its place, if a selector serves for all of its parameters.
	Old, New Element `json:"-"`
}

func (h Healing) String() string {
	return fmt.Sprintf("line %d: used %s for %s, as %s", h.Line, h.Found, h.Selector, h.Reason)
}

// Tracker is what one run knows of its script's elements, and finds out. It travels to the browser in the calls' context.
type Tracker struct {
	values Values
	// known are by the selector that the script passes. One selector may serve on several pages.
	known map[string][]Element

	mu     sync.Mutex
	line   int
	learns bool
	seen   []Element
	healed []Healing
}

// NewTracker readies a script's elements for a run. With learns, it also notes those that the script has no look for.
func NewTracker(elements []Element, values Values, learns bool) *Tracker {
	t := &Tracker{values: values, known: map[string][]Element{}, learns: learns}
	for _, e := range elements {
		selector := values.fillSelector(e.Selector)
		t.known[selector] = append(t.known[selector], e)
	}
	return t
}

type trackerKey struct{}

// WithTracker returns a context whose calls use a tracker.
func WithTracker(ctx context.Context, t *Tracker) context.Context {
	return context.WithValue(ctx, trackerKey{}, t)
}

// TrackerFrom returns the context's tracker, or nil.
func TrackerFrom(ctx context.Context) *Tracker {
	t, _ := ctx.Value(trackerKey{}).(*Tracker)
	return t
}

// SetLine says which line of the script the next calls come from.
func (t *Tracker) SetLine(line int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.line = line
}

// Looks are those that a selector's element may have.
func (t *Tracker) Looks(selector string) (looks []Look) {
	for _, e := range t.known[selector] {
		look := e.Look.WithTexts(t.values.fill)
		for _, name := range parametersIn(e.Look.Name + e.Look.Row) {
			look.values = append(look.values, t.values[name])
		}
		looks = append(looks, look)
	}
	return looks
}

// Learns reports whether [Tracker.Observe] is of any use.
func (t *Tracker) Learns() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.learns && len(t.seen) < maxElements
}

// Observe notes what a selector without a look has found. The script's author chose the element, so only a row that the selector names counts.
func (t *Tracker) Observe(selector string, look Look) {
	t.mu.Lock()
	defer t.mu.Unlock()
	names := slices.Sorted(maps.Keys(t.values))
	if !strings.Contains(selector, look.Row) {
		look.Row = ""
	}
	look.Learned = true
	template := withQuotedTexts(selector, func(text string) string { return t.values.templateOf(text, names) })
	t.seen = append(t.seen, t.values.Describe(template, look))
}

// Heal notes that a step went on with another selector's element. which counts the selector's looks, and ways are selectors for the element, the best first.
func (t *Tracker) Heal(selector string, which int, reason string, look Look, ways []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	old := t.known[selector][which]
	healing := Healing{Line: t.line, Selector: selector, Reason: reason, Found: ways[0], Old: old}
	names, row := parametersIn(old.Selector), t.values.fill(old.Look.Row)
	look.Row, look.Read, look.Learned, look.Varies = row, old.Look.Read, old.Look.Learned, old.Look.Varies
	look.Slot = old.Look.Slot
	for _, way := range ways {
		template := withQuotedTexts(way, func(text string) string { return t.values.templateOf(text, names) })
		// It must go by the same parameters, and the same row.
		lacks := func(name string) bool { return !strings.Contains(template, Placeholder(name)) }
		if !slices.ContainsFunc(names, lacks) && (!strings.Contains(selector, row) || strings.Contains(way, row)) && !strings.Contains(way, ">> nth=") {
			healing.Found, healing.New = way, t.values.Describe(template, look)
			break
		}
	}
	isRepeat := func(h Healing) bool { return h.Line == healing.Line && h.Selector == selector }
	if len(t.healed) < maxElements && !slices.ContainsFunc(t.healed, isRepeat) {
		t.healed = append(t.healed, healing)
	}
}

// Healed lists the steps that were, in order.
func (t *Tracker) Healed() []Healing {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.healed)
}

// Learned lists the looks that the run has met, for the selectors that stand in the source and that always found the same thing.
func (t *Tracker) Learned(source string) (learned []Element) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, e := range t.seen {
		varies := func(other Element) bool { return other.Selector == e.Selector && other.Look.Name != e.Look.Name }
		isFirst := slices.IndexFunc(t.seen, func(other Element) bool { return other.Selector == e.Selector }) == i
		if isFirst && !slices.ContainsFunc(t.seen, varies) && WrittenIn(source, e.Selector) != "" {
			learned = append(learned, e)
		}
	}
	return learned
}
