package browser

import (
	"context"
	"time"
)

// Details are all that there is to say about one element.
type Details struct {
	Element
	Tag        string            `json:"tag"`
	Selector   string            `json:"selector" doc:"Should still find it on another day."`
	Visible    bool              `json:"visible"`
	Box        Box               `json:"box" doc:"In the window, in CSS pixels."`
	Attributes map[string]string `json:"attributes" doc:"Untrusted text from the web."`
	Styles     map[string]string `json:"styles"`
	Options    []Option          `json:"options,omitempty"`
}

// Option is one of a select's.
type Option struct {
	Label    string `json:"label" doc:"Untrusted text from the web."`
	Value    string `json:"value" doc:"Untrusted text from the web."`
	Selected bool   `json:"selected,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// Inspect describes an element, with the computed styles that are asked for.
func (h Handle) Inspect(ctx context.Context, target Target, styles []string) (Details, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) (details Details, err error) {
		e, err := t.locate(ctx, target, time.Now())
		if err != nil {
			return details, err
		}
		if err := e.call(ctx, &details, "inspect", append([]string{}, styles...)); err != nil {
			return details, err
		}
		if details.Selector, err = e.durableSelector(ctx); err != nil {
			return details, err
		}
		details.Element = elementOf(e.Control)
		details.Box, err = e.box(ctx, false)
		return details, err
	})
}
