package browser

import (
	"maps"
	"slices"

	"spyglass/browser/snapshot"
)

func (t *tab) openDocuments() []*document {
	return locked(t.session, func() []*document { return slices.Collect(maps.Values(t.documents)) })
}

// markShown notes that the caller is told of some controls as they are now.
func (t *tab) markShown(controls []*snapshot.Control) {
	for _, d := range t.openDocuments() {
		d.refs.MarkShown(controls)
	}
}

// expose gives a control its ref, for a reply that names it.
func (d *document) expose(c *snapshot.Control) *snapshot.Control {
	d.refs.Assign(c)
	d.refs.MarkShown([]*snapshot.Control{c})
	return c
}
