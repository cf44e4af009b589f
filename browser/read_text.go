package browser

import (
	"context"
	"slices"
	"strings"

	"spyglass/browser/snapshot"
)

// Text returns what a person reads on the page, or in an element.
func (h Handle) Text(ctx context.Context, target Target) (string, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) (string, error) {
		page, err := t.walkPart(ctx, target)
		if err != nil {
			return "", err
		}
		editors, err := t.wholeEditors(ctx, page.Tokens)
		if err != nil {
			return "", err
		}
		for i, token := range page.Tokens {
			if c := token.Control; c != nil && editors[c.Ref] != "" {
				whole := *c // The control itself is also the kept walk's.
				whole.Value = editors[c.Ref]
				page.Tokens[i].Control = &whole
			}
		}
		if controls := snapshot.Controls(page.Tokens); target.isSet() && len(controls) == 1 && controls[0].IsField() && !hasProse(page.Tokens) {
			return controls[0].ShownValue(), nil
		}
		return snapshot.PlainText(page.Tokens), nil
	})
}

func hasProse(tokens []snapshot.Token) bool {
	return slices.ContainsFunc(tokens, func(t snapshot.Token) bool { return t.Kind == snapshot.Prose && strings.TrimSpace(t.Text) != "" })
}

// queryTarget runs a function of the page package on a target, or on the page, and hides the passwords in its answer.
func queryTarget[T any](ctx context.Context, h Handle, target Target, function string, args ...any) (T, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) (result T, err error) {
		e, err := t.within(ctx, target)
		if err == nil {
			err = e.document.callWithin(ctx, walkTimeout, &result, function, append([]any{e.ID}, args...)...)
		}
		t.session.secrets.Apply(&result)
		return result, err
	})
}

// HTML returns the markup of the page, or of an element.
func (h Handle) HTML(ctx context.Context, target Target) (string, error) {
	return queryTarget[string](ctx, h, target, "markupOf")
}

// Attribute returns an element's attribute, or nil if it has none of that name.
func (h Handle) Attribute(ctx context.Context, target Target, name string) (*string, error) {
	if _, err := target.ref(); err != nil {
		return nil, err
	}
	return queryTarget[*string](ctx, h, target, "attributeOf", name)
}

// Count returns how many elements a selector matches, and how many of those are visible.
func (h Handle) Count(ctx context.Context, selector string) (total, visible int, err error) {
	found, err := read(ctx, h, func(ctx context.Context, t *tab) (matches, error) { return t.match(ctx, selector) })
	return found.total, found.visible, err
}
