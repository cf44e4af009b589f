package browser

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mafredri/cdp/protocol/dom"

	"spyglass/internal/fault"
)

// A select's list, a calendar and a file chooser are windows of the browser's own, and in no frame of the live view.
// So they are described to the person's client, which shows its own.

// maxChosenBytes bounds the files that a person sends to one session.
const maxChosenBytes = 256 << 20

var errNoPicker = fault.New(fault.NotFound, "The page no longer asks for a choice. Click its field again.")

// Picker is a choice that the page asks for.
type Picker struct {
	Type     string         `json:"type" doc:"select, file, or the type of an input, such as date or color."`
	Label    string         `json:"label,omitempty" doc:"Untrusted text from the web."`
	Value    string         `json:"value,omitempty" doc:"An input's value, or the index of a select's option. Untrusted text from the web."`
	Min      string         `json:"min,omitempty"`
	Max      string         `json:"max,omitempty"`
	Options  []PickerOption `json:"options,omitempty"`
	Multiple bool           `json:"multiple,omitempty" doc:"Whether it takes several files."`
}

// PickerOption is a line of a select's list.
type PickerOption struct {
	Index    int    `json:"index"`
	Label    string `json:"label" doc:"Untrusted text from the web."`
	Group    string `json:"group,omitempty" doc:"Untrusted text from the web."`
	Disabled bool   `json:"disabled,omitempty"`
}

// chosenFiles counts what a person has sent to a session's file choosers. Its lock also guards their files.
type chosenFiles struct {
	mu    sync.Mutex
	bytes int
}

// opensPicker reports whether the browser may have answered an input with a list or a calendar.
func (in Input) opensPicker() bool {
	return in.Type == "up" || in.Type == "keydown" && slices.Contains([]string{" ", "Enter", "ArrowDown", "ArrowUp", "F4"}, in.Key)
}

// takePicker closes the browser's list or calendar, where the person's next keys would go unseen, and describes it.
func (t *tab) takePicker(ctx context.Context) (picker *Picker) {
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	if !locked(t.session, t.answersLocked) {
		return nil
	}
	t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
		if picker != nil || !d.loaded {
			return nil
		}
		return d.call(ctx, &picker, "takePicker")
	})
	if picker != nil {
		// The list takes this key, and the page never hears of it.
		_, _ = t.dispatch(Input{Type: "keydown", Key: "Escape", Code: "Escape", KeyCode: 27})
		t.session.update(func() { t.chooser = nil })
	}
	return picker
}

// offerChooserLocked describes a file chooser, once.
func (t *tab) offerChooserLocked() *Picker {
	c := t.chooser
	if c == nil || c.offered || c.event.BackendNodeID == nil || !t.session.personJustActedLocked() {
		return nil
	}
	c.offered = true
	return &Picker{Type: "file", Multiple: c.event.Mode == "selectMultiple"}
}

// receiveFile keeps a part of a file for the chooser. A page may read the file at any later time, so it lasts as long as the session.
func (t *tab) receiveFile(in Input) error {
	s := t.session
	s.chosen.mu.Lock()
	defer s.chosen.mu.Unlock()
	c := locked(s, func() *chooser { return t.chooser })
	switch {
	case c == nil || !c.offered:
		return errNoPicker
	case !filepath.IsLocal(in.Text) || filepath.Base(in.Text) != in.Text:
		return fault.New(fault.InvalidArgument, "%.100q is not a file's name. Give one without a folder, in text.", in.Text)
	case s.chosen.bytes+len(in.Content) > maxChosenBytes:
		return fault.New(fault.TooLarge, "A session takes %d MB of a person's files. Attach a larger one with browser_upload.", maxChosenBytes>>20)
	case in.Offset == 0:
		folder, err := os.MkdirTemp(t.engine.staging(), "spyglass-chosen-")
		if err != nil {
			return unkeptFile(err)
		}
		context.AfterFunc(s.ctx, func() { _ = os.RemoveAll(folder) })
		c.files, c.received = append(c.files, filepath.Join(folder, in.Text)), 0
	case in.Offset != c.received || filepath.Base(c.files[len(c.files)-1]) != in.Text:
		return fault.New(fault.InvalidArgument, "That part doesn't follow the last one. Send each file's parts in order, from offset 0.")
	}
	file, err := os.OpenFile(c.files[len(c.files)-1], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return unkeptFile(err)
	}
	defer file.Close()
	written, err := file.Write(in.Content)
	c.received, s.chosen.bytes = c.received+written, s.chosen.bytes+written
	return unkeptFile(err)
}

func unkeptFile(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Unavailable, "The file could not be kept: %w. Make room in the server's temporary folder.", err)
}

// answerPicker answers the file chooser with the files that were sent, or else the latest picker with a value.
func (t *tab) answerPicker(ctx context.Context, in Input) error {
	if c := locked(t.session, func() *chooser { return t.chooser }); c != nil && c.offered {
		return t.attachChosen(ctx, c)
	}
	var chosen bool
	var refusal error
	t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error {
		if chosen || refusal != nil || !d.loaded {
			return nil
		}
		refusal = d.call(ctx, &chosen, "answerPicker", in.Text)
		return nil
	})
	// The page may answer the choice by leaving, or with a dialog.
	if chosen || refusal != nil && fault.CodeOf(refusal) != fault.InvalidArgument && !locked(t.session, t.answersLocked) {
		return nil
	} else if refusal != nil {
		return refusal
	}
	return errNoPicker
}

func (t *tab) attachChosen(ctx context.Context, c *chooser) error {
	s := t.session
	s.chosen.mu.Lock()
	defer s.chosen.mu.Unlock()
	s.update(func() { t.chooser = nil })
	if len(c.files) == 0 || len(c.files) > 1 && c.event.Mode != "selectMultiple" {
		return fault.New(fault.InvalidArgument, "Nothing was attached, as %d files were sent. Click the page's field again, and send as many as it takes.", len(c.files))
	}
	err := c.cdp.DOM.SetFileInputFiles(ctx, dom.NewSetFileInputFilesArgs(c.files).SetBackendNodeID(*c.event.BackendNodeID))
	if err != nil && locked(s, t.answersLocked) {
		return errNoPicker
	}
	return nil
}
