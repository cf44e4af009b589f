package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"spyglass/browser/fieldvalue"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/words"
)

// field is an element that holds a value. Its Kind is empty if it turns out to hold none.
type field struct {
	element
	fieldFacts
}

type fieldFacts struct {
	Kind, Editor, Origin                            string
	Password, ReadOnly, Multiple, Checked, HasFocus bool
	// Credential is set if its value is hidden, as that of a password, a code or a card is.
	Credential bool
	// Suggests is set if typing may bring up options, and Picks if the field's value is then one of those.
	Suggests, Picks, TakesTags bool
	// Filters is set if its text may narrow a list, after a pause.
	Filters bool
	// Key is the name under which a form sends its text as it stands, if it has one.
	Key string
}

func (f field) editsCode() bool {
	return f.Editor == fieldvalue.CodeEditor || f.Editor == fieldvalue.DrawnEditor
}

// parts is a value or, for a picker of tags, each of a list of them.
func (f field) parts(value string) []string {
	if !f.TakesTags || !f.Picks || f.Key != "" || f.Kind != fieldvalue.Text || fieldvalue.Letters(value) == "" {
		return []string{value}
	}
	var tags []string
	for tag := range strings.SplitSeq(value, ",") {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}

// showsAll reports whether each part of a value is in a field, or in its widget.
func (f field) showsAll(now fieldState, value string) bool {
	return !slices.ContainsFunc(f.parts(value), func(part string) bool { return !fieldvalue.Mentions(now.Value+" "+now.Around, part) })
}

func (a *action) findField(ctx context.Context, target Target) (field, error) {
	e, err := a.find(ctx, target)
	if err != nil {
		return field{}, err
	}
	f, err := e.asField(ctx)
	if err == nil {
		a.subject = f.element
	}
	return f, err
}

// asField goes from a label, or a wrapper, to the field that it stands for.
func (e element) asField(ctx context.Context) (field, error) {
	var found struct {
		fieldFacts
		Control *snapshot.Control
	}
	if err := e.call(ctx, &found, "inspectField"); err != nil {
		return field{}, err
	}
	return field{element: element{e.document.expose(found.Control), e.document}, fieldFacts: found.fieldFacts}, nil
}

// readyToType waits until a field can be typed in. What only stands for one, as a grid's cell does, is clicked to bring it up.
func (a *action) readyToType(ctx context.Context, f field) (field, error) {
	if (f.Kind == "" && f.Role != "button" && f.Role != "link") || f.Kind == fieldvalue.Popup {
		return a.openField(ctx, f)
	}
	switch {
	case f.Kind == "" || f.Kind == fieldvalue.Toggle || f.Kind == "file":
		return f, fault.New(fault.NotActionable, "Nothing was done: %s takes no text. Use %s, %s or %s.", f.Label(),
			tool("browser_click", "click"), tool("browser_check", "check"), tool("browser_upload", "upload"))
	case f.ReadOnly:
		return f, fault.New(fault.NotActionable, "Nothing was done: %s is read-only. If it opens a picker, click it.", f.Label())
	}
	at, err := a.aim(ctx, f.element, forTyping)
	if err == nil {
		f.element = at.element
		a.publishPointer(at.point)
	}
	return f, err
}

func (a *action) openField(ctx context.Context, f field) (field, error) {
	before, err := a.tab.focused(ctx)
	if err != nil {
		return f, err
	}
	clicks := []press{plainClick}
	if f.Role == "cell" {
		clicks = append(clicks, doubleClick)
	}
	for _, how := range clicks {
		if err := a.click(ctx, f.element, how, how.verb()+" "+f.Label()+"."); err != nil {
			return f, err
		}
		if err := a.awaitQuiet(ctx, a.deadline); err != nil {
			return f, err
		}
		behind, err := a.fieldToTypeIn(ctx, Target{})
		if err != nil || behind.Kind == fieldvalue.Toggle || behind.Kind == fieldvalue.Popup {
			continue
		}
		// A page may keep the focus in some other field, whatever is clicked.
		own := before.Control == nil || before.Ref != behind.Ref
		if !own && behind.document == f.document {
			err = f.call(ctx, &own, "liesOver", behind.ID)
		}
		if own || err != nil {
			return behind, err
		}
	}
	return f, fault.New(fault.NotActionable, "Clicked %s, but that gave no field the focus, so nothing was typed. Give a field's %s.", f.Label(), refOrSelector)
}

// fieldState is what a field holds.
type fieldState struct {
	Value   string
	Checked bool
	// Limit is its maxlength, or -1.
	Limit int
	// Partial is set when Value is only the lines that an editor has drawn.
	Partial bool
	// Around is the text of its widget, where a choice or a tag shows. Unset tells of an empty hidden input there.
	Around string
	Unset  bool
	// MovedOn is set when another block of its editor has the focus.
	MovedOn bool
	// consumed is set when the page took the value out of it, to use it.
	consumed bool
}

// state reads a field or, if the page has drawn that anew, its successor.
func (f *field) state(ctx context.Context) (now fieldState, err error) {
	withWidget := f.Picks || f.TakesTags || f.Kind == fieldvalue.Popup || f.Editor == fieldvalue.RichEditor
	if err = f.call(ctx, &now, "fieldState", withWidget); isGone(err) {
		if f.element, err = f.successor(ctx); err == nil {
			err = f.call(ctx, &now, "fieldState", withWidget)
		}
	}
	if err != nil || (!f.editsCode() && !now.Partial) {
		return now, err
	}
	text, err := f.editorText(ctx)
	if text != nil {
		now.Value, now.Partial = *text, false
	}
	return now, err
}

// describeState words a field's state for an error.
func (f field) describeState(now fieldState) string {
	const maxShown = 200
	length, limit := utf8.RuneCountInString(now.Value), ""
	if now.Limit >= 0 && length >= now.Limit {
		limit = fmt.Sprintf(", and takes at most %s", words.Count(now.Limit, "character"))
	}
	switch {
	case f.Kind == fieldvalue.Toggle && now.Checked:
		return "is checked"
	case f.Kind == fieldvalue.Toggle:
		return "is unchecked"
	case length == 0:
		return "holds nothing"
	case f.Password || f.Credential:
		return "holds " + words.Count(length, "character") + limit
	}
	return "holds " + snapshot.Quote(snapshot.Shorten(now.Value, maxShown)) + limit
}
