package browser

import (
	"cmp"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/passage"
)

// renderAndRemember tells how a view differs from the last one that the caller saw: by its changed lines or, if that says more, whole.
func (t *tab) renderAndRemember(o *Outcome, v *view, maxChars int) error {
	o.Tab, o.URL, o.Title = t.id, netlog.ShownURL(v.url), v.title
	whole := v.document != t.shown.document
	o.headed = whole || v.url != t.shown.url
	var excerpt snapshot.Excerpt
	var err error
	if whole || len(v.changes().String()) > max(len(v.page.String()), briefChars/4) {
		excerpt, err = v.page.Part(maxChars, "")
		if o.headed = true; excerpt.Text == "" && !t.showsPDF() {
			excerpt.Text = "The page is blank."
		}
	} else {
		excerpt, err = t.excerptOfChanges(v, maxChars)
	}
	if err != nil {
		return err
	}
	if !whole {
		o.Step.Effects.Changes = v.changes()
	}
	o.Page, o.Cursor = excerpt.Text, excerpt.Next
	o.Changed = o.Page != "" || o.headed
	t.rememberShown(v, excerpt.Controls)
	return nil
}

func (t *tab) excerptOfChanges(v *view, maxChars int) (snapshot.Excerpt, error) {
	excerpt, whole, err := v.changes().Part(cmp.Or(maxChars, passage.DefaultChars/2))
	if whole && err == nil {
		for _, d := range t.openDocuments() {
			d.refs.AcceptRows()
		}
	}
	return excerpt, err
}

// rememberShown makes a view the one that later changes are told against.
func (t *tab) rememberShown(v *view, shown []*snapshot.Control) {
	t.shown = shownView{v.page, v.document, v.url}
	t.markShown(shown)
}
