package script

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"spyglass/internal/likeness"
)

// Healing is a step that went on with an element that its selector no longer found.
type Healing = likeness.Healing

// ListHealed tells of a run's healed steps, as the end of a text. It is empty when there are none.
func ListHealed(healed []Healing) string {
	if len(healed) == 0 {
		return ""
	}
	lines := make([]string, len(healed))
	for i, h := range healed {
		lines[i] = h.String()
	}
	return "\nHealed:\n" + Indent(lines)
}

func (r *run) newTracker() *likeness.Tracker {
	values := likeness.Values{}
	for name, value := range r.params {
		switch value := value.(type) {
		case string:
			values[name] = value
		case json.Number:
			number, _ := value.Float64() // It was checked. JavaScript writes 1.50 as 1.5.
			written, _ := json.Marshal(number)
			values[name] = string(written)
		}
	}
	return likeness.NewTracker(r.script.Elements, values, !r.isStored || (r.script.Elements != nil && !r.script.Edited))
}

// keepElements stores what a successful run has found out: better selectors as a new version, and the looks that were missing.
// It returns all the looks, and that version or 0. A folder that can't be written only means that the next run heals again.
func (r *run) keepElements(ctx context.Context) (elements []likeness.Element, version int) {
	improved := withHealings(r.script, r.tracker.Healed())
	improved.Elements = append(improved.Elements, r.tracker.Learned(improved.Source)...)
	if !r.isStored || (improved.Source == r.script.Source && len(improved.Elements) == len(r.script.Elements)) {
		return improved.Elements, 0
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	version, _ = r.store.improve(ctx, r.script, improved)
	return improved.Elements, version
}

// withHealings puts the better selectors in a script, each on its own line. The same selector on another line may be right as it is.
func withHealings(script Script, healed []Healing) Script {
	lines := strings.Split(script.Source, "\n")
	script.Elements = slices.Clone(script.Elements)
	for _, h := range healed {
		if h.New.Selector == "" || h.Line < 1 || h.Line > len(lines) {
			continue
		}
		written := likeness.WrittenIn(lines[h.Line-1], h.Old.Selector)
		if written == "" || strings.Count(lines[h.Line-1], written) > 1 {
			continue
		}
		lines[h.Line-1] = strings.Replace(lines[h.Line-1], written, likeness.Expression(h.New.Selector), 1)
		script.Source = strings.Join(lines, "\n")
		script.Elements = append(slices.DeleteFunc(script.Elements, func(e likeness.Element) bool {
			return (e.Selector == h.Old.Selector && likeness.WrittenIn(script.Source, e.Selector) == "") || reflect.DeepEqual(e, h.New)
		}), h.New)
	}
	return script
}
