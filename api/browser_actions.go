package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/internal/fault"
	"spyglass/openapi"
	"spyglass/script/binding"
)

// Place is an element, a point of the window, or an offset in an element. It is exported for huma's sake.
type Place struct {
	Target
	X *float64 `json:"x,omitempty"`
	Y *float64 `json:"y,omitempty"`
}

func (p Place) place() (browser.Place, error) {
	at, err := point(p.X, p.Y, "x and y")
	return browser.Place{Target: p.target(), At: at}, err
}

// point is nil when neither coordinate is given.
func point(x, y *float64, names string) (*browser.Point, error) {
	if (x == nil) != (y == nil) {
		return nil, fault.New(fault.InvalidArgument, "A point needs both %s.", names)
	}
	if x == nil {
		return nil, nil //nolint:nilnil // No point is no error.
	}
	return &browser.Point{X: *x, Y: *y}, nil
}

type hoverBody struct {
	Place
	Limits
}

type selectTextBody struct {
	Target
	Text string `json:"text" maxLength:"5000"`
	Limits
}

type clickBody struct {
	Place
	Button    string   `json:"button,omitempty" enum:"left,right,middle"`
	Count     int      `json:"count,omitempty" minimum:"1" maximum:"3"`
	Modifiers []string `json:"modifiers,omitempty"`
	HoldMS    int      `json:"hold_ms,omitempty" minimum:"0" maximum:"30000"`
	Limits
}

type fillBody struct {
	Target
	Value  string `json:"value"`
	Submit bool   `json:"submit,omitempty" doc:"Then press Enter"`
	Limits
}

type typeBody struct {
	Target
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty"`
	Limits
}

type pressKeyBody struct {
	Key string `json:"key"`
	Target
	Limits
}

type selectOptionBody struct {
	Target
	Values []string `json:"values" maxItems:"1000"`
	Limits
}

type checkBody struct {
	Target
	Checked *bool `json:"checked,omitempty"`
	Limits
}

type dragBody struct {
	Place
	ToRef      string          `json:"to_ref,omitempty"`
	ToSelector string          `json:"to_selector,omitempty"`
	ToX        *float64        `json:"to_x,omitempty"`
	ToY        *float64        `json:"to_y,omitempty"`
	ByX        *float64        `json:"by_x,omitempty"`
	ByY        *float64        `json:"by_y,omitempty"`
	Path       []browser.Point `json:"path,omitempty" maxItems:"1000"`
	Limits
}

type uploadBody struct {
	Target
	Paths []string `json:"paths" minItems:"1" maxItems:"100"`
	Limits
}

type dialogBody struct {
	Accept bool    `json:"accept"`
	Text   *string `json:"text,omitempty" doc:"For a prompt"`
	Limits
}

type scrollBody struct {
	Target
	Direction string `json:"direction,omitempty" enum:"down,up,left,right,top,bottom"`
	Pixels    int    `json:"pixels,omitempty" minimum:"0"`
	Limits
}

// optionalSelector is the type of a selector that a script may give as null, to reach the arguments after it.
const optionalSelector = "Selector | null"

func (s *Server) registerActions() {
	anywhere := map[string]string{"selector": optionalSelector}
	action(s, operation{
		id: "browser_click", path: "/click", delegable: true, redact: activity.Plain,
		description: "Click an element, or a point.",
		script: binding.Method{
			Name: "click", Params: "selector", Types: anywhere,
			Doc: "`x` and `y` are an offset in the element or, with no selector, a point of the window.",
		},
	}, click)

	action(s, operation{
		id: "browser_fill", path: "/fill", delegable: true, setsField: true, redact: activity.Typing,
		description: "Replace a field's value: text, date, colour, slider or editor.",
		script: binding.Method{
			Name: "fill", Params: "selector, value", AsText: "value",
			Doc: "Replaces a field's value. `submit` presses Enter afterwards.",
		},
	}, func(ctx context.Context, session browser.Handle, in fillBody) (browser.Outcome, error) {
		return session.Fill(ctx, in.target(), in.Value, in.Submit)
	})
	action(s, operation{
		id: "browser_type", path: "/type", delegable: true, setsField: true, redact: activity.Typing,
		description: "Type key by key at the caret, as autocomplete fields need.",
		script: binding.Method{
			Name: "type", Params: "selector, text", AsText: "text", Types: anywhere,
			Doc: "Types key by key, at the caret of an element or wherever the focus is.",
		},
	}, func(ctx context.Context, session browser.Handle, in typeBody) (browser.Outcome, error) {
		return session.Type(ctx, in.target(), in.Text, in.Submit)
	})
	action(s, operation{
		id: "browser_press_key", path: "/press-key", delegable: true, redact: activity.Typing,
		description: "Press a key, such as Enter, Escape or Control+a.",
		script: binding.Method{
			Name: "press", Params: "key, selector?",
			Doc: "Presses a key such as `Enter` or `Control+a`, on an element or wherever the focus is.",
		},
	}, func(ctx context.Context, session browser.Handle, in pressKeyBody) (browser.Outcome, error) {
		return session.PressKey(ctx, in.target(), in.Key)
	})
	action(s, operation{
		id: "browser_select_option", path: "/select-option", delegable: true, setsField: true, redact: activity.Plain,
		description: "Choose options of a combobox, by label or value.",
		script: binding.Method{
			Name: "select", Params: "selector, values", AsText: "values",
			Doc: "Picks options by label or by value.",
		},
	}, func(ctx context.Context, session browser.Handle, in selectOptionBody) (browser.Outcome, error) {
		return session.SelectOption(ctx, in.target(), in.Values)
	})
	action(s, operation{
		id: "browser_check", path: "/check", delegable: true, setsField: true, redact: activity.Plain,
		description: "Tick a checkbox, radio or switch; checked=false unticks.",
		script:      binding.Method{Name: "check", Params: "selector, checked?"},
	}, func(ctx context.Context, session browser.Handle, in checkBody) (browser.Outcome, error) {
		return session.Check(ctx, in.target(), in.Checked == nil || *in.Checked)
	})
	action(s, operation{
		id: "browser_hover", path: "/hover", delegable: true, redact: activity.Plain, step: steplog.Movement,
		description: "Point at an element or a point, to open its menu or tooltip.",
		script:      binding.Method{Name: "hover", Params: "selector", Types: anywhere},
	}, func(ctx context.Context, session browser.Handle, in hoverBody) (browser.Outcome, error) {
		place, err := in.place()
		if err != nil {
			return browser.Outcome{}, err
		}
		return session.Hover(ctx, place)
	})
	action(s, operation{
		id: "browser_drag", path: "/drag", delegable: true, redact: activity.Plain,
		description: "Drag an element or a point. Points are window pixels; beside a ref, offsets in it.",
		script: binding.Method{
			Name: "drag", Params: "selector, to_selector?", Omit: "to_ref",
			Types: map[string]string{"selector": optionalSelector, "to_selector": optionalSelector, "path": "Point[]"},
			Doc:   "Drags onto an element, to a point, or by a distance. Beside a selector, a point is an offset in its element.",
		},
	}, drag)
	action(s, operation{
		id: "browser_select_text", path: "/select-text", delegable: true, redact: activity.Plain, step: steplog.Movement,
		description: "Select a phrase, to format, copy or replace it.",
		script:      binding.Method{Name: "selectText", Params: "text, selector?", AsText: "text"},
	}, func(ctx context.Context, session browser.Handle, in selectTextBody) (browser.Outcome, error) {
		return session.SelectText(ctx, in.target(), in.Text)
	})
	action(s, operation{
		id: "browser_upload", path: "/upload", scriptable: true, redact: activity.Plain,
		description: "Attach files to a file input, or to the button that opens one.",
		script: binding.Method{
			Name: "upload", Params: "selector, paths", AsText: "paths", Types: map[string]string{"paths": "string | string[]"},
			Doc: "Attaches files that the run's caller passed as parameters of type `file` or `files`.",
		},
	}, upload)
	action(s, operation{
		id: "browser_dialog", path: "/dialog", delegable: true, redact: activity.BlindTyping,
		description: "Answer an open alert, confirm or prompt.",
		script:      binding.Method{Name: "dialog", Params: "accept, text?", AsText: "text", Doc: "Answers the open alert, confirm or prompt."},
	}, func(ctx context.Context, session browser.Handle, in dialogBody) (browser.Outcome, error) {
		return session.AnswerDialog(ctx, in.Accept, in.Text)
	})
	action(s, operation{
		id: "browser_scroll", path: "/scroll", delegable: true, redact: activity.Plain, step: steplog.Movement,
		description: "Scroll the page or a region. bottom loads an endless list.",
		script: binding.Method{
			Name: "scroll", Params: "direction?", Omit: "timeout_ms, allow, expect",
			Doc: "`bottom` follows an endless list, up to a limit.",
		},
	}, func(ctx context.Context, session browser.Handle, in scrollBody) (browser.Outcome, error) {
		return session.Scroll(ctx, in.target(), in.Direction, in.Pixels)
	})
}

func click(ctx context.Context, session browser.Handle, in clickBody) (browser.Outcome, error) {
	place, err := in.place()
	if err != nil {
		return browser.Outcome{}, err
	}
	return session.Click(ctx, browser.Click{Place: place, Button: in.Button, Count: in.Count, Modifiers: in.Modifiers, Hold: time.Duration(in.HoldMS) * time.Millisecond})
}

func upload(ctx context.Context, session browser.Handle, in uploadBody) (browser.Outcome, error) {
	caller := openapi.CallerFrom(ctx)
	for _, path := range in.Paths {
		if caller.Confined() && !slices.Contains(caller.Uploads, path) {
			return browser.Outcome{}, fault.New(fault.Forbidden, "Nothing was attached: the run's caller did not pass %.300q. "+
				"Declare a parameter of type file, and pass the path when you run the script. A default or an example doesn't count.", path)
		}
	}
	return session.Upload(ctx, in.target(), in.Paths)
}

func drag(ctx context.Context, session browser.Handle, in dragBody) (browser.Outcome, error) {
	from, fromErr := in.place()
	to, toErr := point(in.ToX, in.ToY, "to_x and to_y")
	if err := cmp.Or(fromErr, toErr); err != nil {
		return browser.Outcome{}, err
	}
	how := browser.Drag{From: from, To: browser.Place{Target: browser.Target{Ref: in.ToRef, Selector: in.ToSelector}, At: to}, Path: in.Path}
	if in.ByX != nil || in.ByY != nil {
		how.By = &browser.Point{X: *cmp.Or(in.ByX, new(0.0)), Y: *cmp.Or(in.ByY, new(0.0))}
	}
	return session.Drag(ctx, how)
}
