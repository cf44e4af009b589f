package browser

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"spyglass/browser/snapshot"
)

// identity is what a caller takes an element to be.
type identity struct {
	role, name string
	row        int
}

func identityOf(c *snapshot.Control) identity {
	return identity{c.Role, cmp.Or(c.Steady, c.Name), c.Row}
}

// ref is a promise: its name means this element, as it was last shown.
type ref struct {
	name       string
	id         int
	now, shown identity
}

// refs are one document's.
type refs struct {
	byID   map[int]*ref
	byName map[string]*ref
	// url is where the document was at its last capture.
	url string
}

// name gives a control its ref, a new one if it has none.
func (r *refs) name(c *snapshot.Control, b *Browser) *ref {
	known := r.byID[c.ID]
	if known == nil {
		known = &ref{name: "e" + strconv.FormatInt(b.lastRef.Add(1), 10), id: c.ID, shown: identityOf(c)}
		r.put(known)
	}
	known.now, c.Ref = identityOf(c), known.name
	return known
}

func (r *refs) put(known *ref) {
	if r.byID == nil {
		r.byID, r.byName = map[int]*ref{}, map[string]*ref{}
	}
	r.byID[known.id], r.byName[known.name] = known, known
}

// bind names the controls of a capture. The ref of an element that is gone
// follows its successor, if it and the successor are each the only one of their identity.
func (r *refs) bind(page *captured, b *Browser) {
	orphans := map[identity][]*ref{}
	for _, id := range page.Gone {
		if lost := r.byID[id]; lost != nil {
			orphans[lost.shown] = append(orphans[lost.shown], lost)
			delete(r.byID, id)
			delete(r.byName, lost.name)
		}
	}
	if page.URL != r.url {
		clear(orphans) // Another route is another page, however alike.
		r.url = page.URL
	}
	alike := map[identity]int{}
	controls := snapshot.Controls(page.Tokens)
	for _, c := range controls {
		if orphans[identityOf(c)] != nil {
			alike[identityOf(c)]++
		}
	}
	for _, c := range controls {
		if lost := orphans[identityOf(c)]; len(lost) == 1 && alike[identityOf(c)] == 1 && r.byID[c.ID] == nil {
			lost[0].id = c.ID
			r.put(lost[0])
		}
		r.name(c, b)
	}
}

// broken reports whether an element is no longer what its ref was shown as.
func (r *refs) broken(known *ref) bool {
	if known.now.role != known.shown.role || known.now.name != known.shown.name {
		return true
	}
	if known.now.row == known.shown.row {
		return false
	}
	// One "Remove" among many means its row, and lists reuse their elements for other rows.
	for _, other := range r.byID {
		if other != known && other.shown.role == known.shown.role && other.shown.name == known.shown.name {
			return true
		}
	}
	return false
}

// acceptRows is for a caller who was told of every change: a row whose text changed is still that row, unless rows have traded places.
func (r *refs) acceptRows() {
	taken := map[identity]bool{}
	for _, known := range r.byID {
		taken[known.shown] = true
	}
	for _, known := range r.byID {
		if moved := (identity{known.shown.role, known.shown.name, known.now.row}); !taken[moved] {
			known.shown = moved
		}
	}
}

func (t *tab) openDocuments() []*document {
	return locked(t.session, func() []*document { return slices.Collect(maps.Values(t.documents)) })
}

// markShown notes that the caller is told of some controls as they are now.
func (t *tab) markShown(controls []*snapshot.Control) {
	for _, d := range t.openDocuments() {
		d.refs.markShown(controls)
	}
}

// markShown records that the caller has seen some controls as they are now. Those of other documents are passed over.
func (r *refs) markShown(controls []*snapshot.Control) {
	for _, c := range controls {
		if known := r.byName[c.Ref]; known != nil {
			known.shown = known.now
		}
	}
}

// present gives a control its ref, for a reply that names it.
func (d *document) present(c *snapshot.Control) *snapshot.Control {
	known := d.refs.name(c, d.tab.session.browser)
	known.shown = known.now
	return c
}
