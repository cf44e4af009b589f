// Package refs gives elements the names that callers use, such as e12, and tells when one has gone stale.
package refs

import (
	"cmp"
	"regexp"
	"strconv"
	"sync/atomic"

	"spyglass/browser/snapshot"
)

var form = regexp.MustCompile(`^@?e\d+$`)

// IsRef reports whether a text has the form of a ref.
func IsRef(text string) bool { return form.MatchString(text) }

// identity is what tells an element from others for a caller: its role, its name and its row's text.
type identity struct {
	Role, Name string
	row        int
}

func identityOf(c *snapshot.Control) identity {
	return identity{c.Role, cmp.Or(c.Steady, c.Name), c.Row}
}

// Ref ties a name such as e12 to an element. It stays valid while the element is what the caller last saw.
type Ref struct {
	Name       string
	ID         int
	Now, Shown identity
}

// Table has one document's refs.
type Table struct {
	// last is the latest number that any table gave out.
	last   *atomic.Int64
	ByID   map[int]*Ref
	byName map[string]*Ref
	// url is where the document was at its last capture.
	url string
}

// NewTable returns an empty table. Tables that share a counter never give out the same ref.
func NewTable(counter *atomic.Int64) *Table {
	return &Table{last: counter, ByID: map[int]*Ref{}, byName: map[string]*Ref{}}
}

// Named returns a ref by its name, or nil.
func (r *Table) Named(name string) *Ref { return r.byName[name] }

// Of returns an element's ref, or nil.
func (r *Table) Of(id int) *Ref { return r.ByID[id] }

// Assign gives a control its ref, a new one if it has none.
func (r *Table) Assign(c *snapshot.Control) *Ref {
	known := r.ByID[c.ID]
	if known == nil {
		known = &Ref{Name: "e" + strconv.FormatInt(r.last.Add(1), 10), ID: c.ID, Shown: identityOf(c)}
		r.put(known)
	}
	known.Now, c.Ref = identityOf(c), known.Name
	return known
}

func (r *Table) put(known *Ref) {
	r.ByID[known.ID], r.byName[known.Name] = known, known
}

// Bind names the controls of a capture. The ref of an element that is gone
// follows its successor, if it and the successor are each the only one of their identity.
func (r *Table) Bind(controls []*snapshot.Control, gone []int, url string) {
	orphans := map[identity][]*Ref{}
	for _, id := range gone {
		if lost := r.ByID[id]; lost != nil {
			orphans[lost.Shown] = append(orphans[lost.Shown], lost)
			delete(r.ByID, id)
			delete(r.byName, lost.Name)
		}
	}
	if url != r.url {
		clear(orphans) // Another route is another page, however alike.
		r.url = url
	}
	alike := map[identity]int{}
	for _, c := range controls {
		if orphans[identityOf(c)] != nil {
			alike[identityOf(c)]++
		}
	}
	for _, c := range controls {
		if lost := orphans[identityOf(c)]; len(lost) == 1 && alike[identityOf(c)] == 1 && r.ByID[c.ID] == nil {
			lost[0].ID = c.ID
			r.put(lost[0])
		}
		r.Assign(c)
	}
}

// IsStale reports whether an element is no longer what its ref was shown as.
func (r *Table) IsStale(known *Ref) bool {
	if known.Now.Role != known.Shown.Role || known.Now.Name != known.Shown.Name {
		return true
	}
	if known.Now.row == known.Shown.row {
		return false
	}
	// One "Remove" among many means its row, and lists reuse their elements for other rows.
	for _, other := range r.ByID {
		if other != known && other.Shown.Role == known.Shown.Role && other.Shown.Name == known.Shown.Name {
			return true
		}
	}
	return false
}

// AcceptRows is for a caller who was told of every change: a row whose text changed is still that row, unless rows have traded places.
func (r *Table) AcceptRows() {
	taken := map[identity]bool{}
	for _, known := range r.ByID {
		taken[known.Shown] = true
	}
	for _, known := range r.ByID {
		if moved := (identity{known.Shown.Role, known.Shown.Name, known.Now.row}); !taken[moved] {
			known.Shown = moved
		}
	}
}

// MarkShown records that the caller has seen some controls as they are now. Those of other documents are passed over.
func (r *Table) MarkShown(controls []*snapshot.Control) {
	for _, c := range controls {
		if known := r.byName[c.Ref]; known != nil {
			known.Shown = known.Now
		}
	}
}
