package refs

import (
	"sync/atomic"
	"testing"

	"spyglass/browser/snapshot"
)

const address = "https://shop.example/"

func button(id int, name string, row int) *snapshot.Control {
	return &snapshot.Control{ID: id, Role: "button", Name: name, Row: row}
}

func tableOf(controls ...*snapshot.Control) *Table {
	table := NewTable(new(atomic.Int64))
	table.Bind(controls, nil, address)
	return table
}

func TestARefFollowsOnlyASureSuccessor(t *testing.T) {
	for name, test := range map[string]struct {
		before, after []*snapshot.Control
		address       string
		follows       bool
	}{
		"the one like it":      {[]*snapshot.Control{button(1, "Save", 7)}, []*snapshot.Control{button(3, "Save", 7)}, address, true},
		"another name":         {[]*snapshot.Control{button(1, "Save", 7)}, []*snapshot.Control{button(3, "Delete", 7)}, address, false},
		"another row":          {[]*snapshot.Control{button(1, "Save", 7)}, []*snapshot.Control{button(3, "Save", 8)}, address, false},
		"another route":        {[]*snapshot.Control{button(1, "Save", 7)}, []*snapshot.Control{button(3, "Save", 7)}, address + "next", false},
		"one of two new twins": {[]*snapshot.Control{button(1, "Save", 7)}, []*snapshot.Control{button(3, "Save", 7), button(4, "Save", 7)}, address, false},
		"one of two old twins": {[]*snapshot.Control{button(1, "Save", 7), button(2, "Save", 7)}, []*snapshot.Control{button(3, "Save", 7)}, address, false},
	} {
		table := tableOf(test.before...)
		table.Bind(test.after, []int{1, 2}, test.address)
		if old := test.before[0].Ref; (test.after[0].Ref == old) != test.follows || (table.Named(old) != nil) != test.follows {
			t.Errorf("%s: %s became %s", name, old, test.after[0].Ref)
		}
	}
}

func TestARefIsStaleUntilItsChangeIsShown(t *testing.T) {
	table := tableOf(button(1, "Follow", 0))
	renamed := button(1, "Unfollow", 0)
	ref := table.Assign(renamed)
	if !table.IsStale(ref) {
		t.Error("a renamed button's ref is good")
	}
	if table.MarkShown([]*snapshot.Control{renamed}); table.IsStale(ref) {
		t.Error("it is stale once it was shown")
	}
}

func TestARowMattersOnlyAmongNamesakes(t *testing.T) {
	alone := tableOf(button(1, "Remove", 10))
	if alone.IsStale(alone.Assign(button(1, "Remove", 11))) {
		t.Error("a lone button's ref is stale")
	}
	for name, test := range map[string]struct {
		row   int
		stale bool
	}{"an edited row": {11, false}, "a row that took another's place": {20, true}} {
		table := tableOf(button(1, "Remove", 10), button(2, "Remove", 20))
		ref := table.Assign(button(1, "Remove", test.row))
		if !table.IsStale(ref) {
			t.Errorf("%s is good before the caller is told", name)
		}
		if table.AcceptRows(); table.IsStale(ref) != test.stale {
			t.Errorf("%s: stale is %t", name, !test.stale)
		}
	}
}

func TestTablesThatShareACounterShareNoRef(t *testing.T) {
	var counter atomic.Int64
	if first, second := NewTable(&counter).Assign(button(1, "Go", 0)), NewTable(&counter).Assign(button(1, "Go", 0)); first.Name == second.Name {
		t.Errorf("both are %s", first.Name)
	}
}
