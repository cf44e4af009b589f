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

// Book is what one run knows of its script's elements, and finds out. It travels to the browser in the calls' context.
type Book struct {
	values Values
	// known are by the selector that the script passes. One selector may serve on several pages.
	known map[string][]Element

	mu     sync.Mutex
	line   int
	learns bool
	seen   []Element
	healed []Healing
}

// NewBook readies a script's elements for a run. With learns, it also notes those that the script has no look for.
func NewBook(elements []Element, values Values, learns bool) *Book {
	b := &Book{values: values, known: map[string][]Element{}, learns: learns}
	for _, e := range elements {
		selector := values.fillSelector(e.Selector)
		b.known[selector] = append(b.known[selector], e)
	}
	return b
}

type bookKey struct{}

// WithBook returns a context whose calls use a book.
func WithBook(ctx context.Context, b *Book) context.Context {
	return context.WithValue(ctx, bookKey{}, b)
}

// BookFrom returns the context's book, or nil.
func BookFrom(ctx context.Context) *Book {
	b, _ := ctx.Value(bookKey{}).(*Book)
	return b
}

// SetLine says which line of the script the next calls come from.
func (b *Book) SetLine(line int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.line = line
}

// Looks are those that a selector's element may have.
func (b *Book) Looks(selector string) (looks []Look) {
	for _, e := range b.known[selector] {
		look := e.Look.WithTexts(b.values.fill)
		for _, name := range parametersIn(e.Look.Name + e.Look.Row) {
			look.values = append(look.values, b.values[name])
		}
		looks = append(looks, look)
	}
	return looks
}

// Learns reports whether [Book.Saw] is of any use.
func (b *Book) Learns() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.learns && len(b.seen) < maxElements
}

// Saw notes what a selector without a look has found. The script's author chose the element, so only a row that the selector names counts.
func (b *Book) Saw(selector string, look Look) {
	b.mu.Lock()
	defer b.mu.Unlock()
	names := slices.Sorted(maps.Keys(b.values))
	if !strings.Contains(selector, look.Row) {
		look.Row = ""
	}
	look.Learned = true
	template := withQuotedTexts(selector, func(text string) string { return b.values.templateOf(text, names) })
	b.seen = append(b.seen, b.values.Describe(template, look))
}

// Heal notes that a step went on with another selector's element. which counts the selector's looks, and ways are selectors for the element, the best first.
func (b *Book) Heal(selector string, which int, reason string, look Look, ways []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	old := b.known[selector][which]
	healing := Healing{Line: b.line, Selector: selector, Reason: reason, Found: ways[0], Old: old}
	names, row := parametersIn(old.Selector), b.values.fill(old.Look.Row)
	look.Row, look.Read, look.Learned, look.Varies = row, old.Look.Read, old.Look.Learned, old.Look.Varies
	look.Slot = old.Look.Slot
	for _, way := range ways {
		template := withQuotedTexts(way, func(text string) string { return b.values.templateOf(text, names) })
		// It must go by the same parameters, and the same row.
		lacks := func(name string) bool { return !strings.Contains(template, Placeholder(name)) }
		if !slices.ContainsFunc(names, lacks) && (!strings.Contains(selector, row) || strings.Contains(way, row)) && !strings.Contains(way, ">> nth=") {
			healing.Found, healing.New = way, b.values.Describe(template, look)
			break
		}
	}
	isRepeat := func(h Healing) bool { return h.Line == healing.Line && h.Selector == selector }
	if len(b.healed) < maxElements && !slices.ContainsFunc(b.healed, isRepeat) {
		b.healed = append(b.healed, healing)
	}
}

// Healed lists the steps that were, in order.
func (b *Book) Healed() []Healing {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.healed)
}

// Learned lists the looks that the run has met, for the selectors that stand in the source and that always found the same thing.
func (b *Book) Learned(source string) (learned []Element) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, e := range b.seen {
		varies := func(other Element) bool { return other.Selector == e.Selector && other.Look.Name != e.Look.Name }
		isFirst := slices.IndexFunc(b.seen, func(other Element) bool { return other.Selector == e.Selector }) == i
		if isFirst && !slices.ContainsFunc(b.seen, varies) && WrittenIn(source, e.Selector) != "" {
			learned = append(learned, e)
		}
	}
	return learned
}
