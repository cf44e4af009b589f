package browser

import (
	"context"

	"spyglass/browser/netlog"
	"spyglass/browser/refs"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// Element is a control.
type Element struct {
	Ref    string   `json:"ref"`
	Role   string   `json:"role"`
	Name   string   `json:"name" doc:"Untrusted text from the web."`
	Value  string   `json:"value,omitempty" doc:"Untrusted text from the web."`
	States []string `json:"states,omitempty"`

	// Line is the control as a snapshot shows it.
	Line string `json:"-"`
}

func elementOf(c *snapshot.Control) Element {
	return Element{Ref: c.Ref, Role: c.Role, Name: c.Name, Value: c.ShownValue(), States: c.States, Line: c.String()}
}

// Elements lists the controls of the page or, with a selector, those in or matching it.
func (h Handle) Elements(ctx context.Context, selector string) ([]Element, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) ([]Element, error) {
		scopes, err := t.scopesOf(ctx, selector)
		if err != nil {
			return nil, err
		}
		elements := []Element{}
		seen := map[string]bool{}
		for _, e := range scopes {
			page, err := e.document.walkWithFrames(ctx, scope{element: e.ID})
			if err != nil {
				return nil, err
			}
			controls := snapshot.Controls(page.Tokens)
			t.markShown(controls)
			for _, c := range controls {
				if !seen[c.Ref] {
					seen[c.Ref], elements = true, append(elements, elementOf(c))
				}
			}
		}
		return elements, nil
	})
}

// scopesOf returns the visible elements that a selector matches or, without one, the page.
func (t *tab) scopesOf(ctx context.Context, selector string) ([]element, error) {
	const maxScopes = 200
	if selector == "" || refs.IsRef(selector) {
		e, err := t.within(ctx, Target{Selector: selector})
		return []element{e}, err
	}
	found, err := t.matchUpTo(ctx, selector, maxScopes)
	switch {
	case err == nil && found.total == 0:
		err = fault.New(fault.NotFound, "Nothing matches %s. Leave the selector out to list the whole page.", snapshot.Quote(selector))
	case err == nil && found.visible > maxScopes:
		err = fault.New(fault.TooLarge, "%s matches %d elements; the limit is %d. Give their container instead.", snapshot.Quote(selector), found.visible, maxScopes)
	}
	return found.elements, err
}

// Link is a link that can be seen.
type Link struct {
	Text string `json:"text" doc:"Untrusted text from the web."`
	URL  string `json:"url" doc:"Untrusted text from the web."`
	Ref  string `json:"ref"`
}

// Links lists the links of the page or of an element, with their real addresses.
func (h Handle) Links(ctx context.Context, target Target) ([]Link, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) ([]Link, error) {
		page, err := t.walkPart(ctx, target)
		if err != nil {
			return nil, err
		}
		addresses := map[string]string{}
		for _, d := range t.openDocuments() {
			var byID map[int]string
			if err := ignoreElementOrPageGone(d.call(ctx, &byID, "linkAddresses")); err != nil {
				return nil, err
			}
			for id, address := range byID {
				if known := d.refs.Of(id); known != nil {
					addresses[known.Name] = address
				}
			}
		}
		links := []Link{}
		for _, c := range snapshot.Controls(page.Tokens) {
			if address := addresses[c.Ref]; address != "" {
				links = append(links, Link{Text: c.Name, URL: netlog.ShownURL(address), Ref: c.Ref})
			}
		}
		return links, nil
	})
}

// Frame is a frame that can be seen.
type Frame struct {
	Ref   string `json:"ref,omitempty" doc:"Its element. The page itself has none."`
	URL   string `json:"url" doc:"Untrusted text from the web."`
	Title string `json:"title" doc:"Untrusted text from the web."`
	Depth int    `json:"depth"`
}

// Frames lists the page and its frames, outermost first.
func (h Handle) Frames(ctx context.Context) ([]Frame, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) (frames []Frame, err error) {
		err = t.everyDocument(ctx, func(d *document) error {
			var frame Frame
			if err := d.call(ctx, &frame, "whereabouts"); err != nil {
				return err
			}
			for outer := d.parent; outer != nil; outer = outer.parent {
				frame.Depth++
			}
			if d.parent != nil {
				var owner snapshot.Control
				if err := d.parent.call(ctx, &owner, "describeId", d.owner); err != nil {
					return err
				}
				frame.Ref = d.parent.expose(&owner).Ref
			}
			frame.URL = netlog.ShownURL(frame.URL)
			frames = append(frames, frame)
			return nil
		})
		return frames, err
	})
}
