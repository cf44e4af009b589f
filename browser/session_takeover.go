package browser

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/devtools"
	"spyglass/browser/key"
	"spyglass/internal/fault"
)

var errAnswerDialog = fault.New(fault.DialogOpen, "The page waits for an answer to its dialog. Accept or dismiss that first.")

// Relayed is what came of a person's input that the live view can't show.
type Relayed struct {
	Picker *Picker `json:"picker,omitempty" doc:"A list, a calendar or a file chooser that the input opened. Answer it with choose."`
	Copied string  `json:"copied,omitempty" doc:"What the person copied. Untrusted text from the web."`
}

// Input is one thing that a person did with their mouse, their keyboard or the browser's controls.
type Input struct {
	Type      string   `json:"type" enum:"move,down,up,wheel,keydown,keyup,text,accept,dismiss,file,choose,navigate,back,forward,reload,new_tab,switch_tab,close_tab" doc:"text is pasted or composed; accept and dismiss answer a dialog; choose answers a picker, after a file for each part of each of its files."`
	X         float64  `json:"x,omitempty" doc:"In the page's CSS pixels."`
	Y         float64  `json:"y,omitempty"`
	Button    string   `json:"button,omitempty" enum:"left,middle,right" doc:"The button that changes or, for a move, is held."`
	Count     int      `json:"count,omitempty" minimum:"0" maximum:"1000" doc:"2 for the second click of a double click."`
	DeltaX    float64  `json:"delta_x,omitempty"`
	DeltaY    float64  `json:"delta_y,omitempty"`
	Key       string   `json:"key,omitempty" maxLength:"40" doc:"As in a KeyboardEvent, like code and key_code."`
	Code      string   `json:"code,omitempty" maxLength:"40"`
	KeyCode   int      `json:"key_code,omitempty" minimum:"0" maximum:"255"`
	Text      string   `json:"text,omitempty" doc:"What it types, a prompt's answer, an address, a picker's value, or a file's name."`
	Tab       string   `json:"tab,omitempty" doc:"For switch_tab and close_tab."`
	Content   []byte   `json:"content,omitempty" doc:"A part of a file, in base64."`
	Offset    int      `json:"offset,omitempty" minimum:"0" doc:"Where that part starts. 0 begins another file."`
	Modifiers []string `json:"modifiers,omitempty" enum:"Alt,Control,Meta,Shift" maxItems:"4"`
}

var mouseEvents = map[string]string{"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased", "wheel": "mouseWheel"}

// Relay passes a person's input to the active tab. It skips the queue, which a handoff holds.
func (h Handle) Relay(ctx context.Context, inputs []Input) (out Relayed, err error) {
	t := h.activeTab()
	if t == nil {
		return out, errNoPage
	}
	s := t.session
	s.update(func() {
		if s.lastUsed = time.Now(); s.expiry != nil {
			s.expiry.Reset(h.browser.options.SessionIdle)
		}
	})
	for _, in := range inputs {
		// A popup may have come or gone. The rest of a click or a key belongs to the tab that got its start.
		if now := h.activeTab(); now != nil && (t.ctx.Err() != nil || (in.Type != "up" && in.Type != "keyup")) {
			t = now
		}
		if err := t.relay(ctx, in); err != nil {
			return out, err
		}
		if in.opensPicker() && s.unattended() {
			out.Picker = cmp.Or(t.takePicker(ctx), out.Picker)
		}
	}
	s.update(func() {
		if out.Picker = cmp.Or(out.Picker, t.offerChooserLocked()); s.personCopied {
			out.Copied, s.personCopied = s.clipboardTextLocked(), false
		}
	})
	return out, nil
}

func (t *tab) relay(ctx context.Context, in Input) error {
	s := t.session
	if controls[in.Type] != nil {
		return t.control(ctx, in)
	}
	blocked := locked(s, s.tabWithDialogLocked)
	switch answers := in.Type == "accept" || in.Type == "dismiss"; {
	case answers && blocked == nil:
		return fault.New(fault.NotFound, "No dialog is open. It may have been answered already.")
	case answers:
		if in.Text != "" && in.Text != locked(s, blocked.suggestionLocked) {
			s.update(func() { s.setPersonInControlLocked(true) })
			s.hideTyped(in.Text, false)
		}
		s.update(func() { blocked.noteAnswerLocked(in.Type == "accept", in.Text) })
		return blocked.cdp.Page.HandleJavaScriptDialog(ctx, page.NewHandleJavaScriptDialogArgs(in.Type == "accept").SetPromptText(in.Text))
	case blocked != nil && (in.Type == "move" || in.Type == "up" || in.Type == "keyup"):
		return nil // The tail of the click or the key that opened it.
	case blocked != nil:
		return errAnswerDialog
	case in.Type == "file":
		return t.receiveFile(in)
	}

	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	go func() {
		// Input that opens a dialog, or closes the tab, is not acknowledged.
		_, _ = s.until(ctx, answerTimeout, func() bool { return s.tabWithDialogLocked() != nil || t.ctx.Err() != nil })
		cancel()
	}()
	t.readyForInput(ctx, in)
	if in.Type == "choose" {
		return t.answerPicker(ctx, in)
	}
	t.notePerson(ctx, in)
	if bits, _ := key.ModifierBits(in.Modifiers); in.Type == "keydown" && (key.Chord{Key: key.Key{Code: in.Code}, Modifiers: bits}).Pastes() {
		t.eachDocumentWithoutTurn(ctx, func(d *watchedDocument) error { return d.offerClipboard(ctx) }) // Without an offer, nothing is pasted.
	}
	if in.Type == "down" || in.Type == "keydown" {
		t.allowDownloads()
	}
	heard := locked(s, func() int { return s.personSteps.heard })
	sent, err := t.dispatch(in)
	if err != nil {
		return err
	}
	if sent.Wait(ctx, nil) != nil && locked(s, func() bool { return s.tabWithDialogLocked() == nil && t.ctx.Err() == nil }) {
		return fault.New(fault.Timeout, "The page did not take the input. It may be busy or loading: try again.")
	}
	t.checkHeard(ctx, in, heard)
	return nil
}

func (t *tab) dispatch(in Input) (*devtools.Pending, error) {
	modifiers, err := key.ModifierBits(in.Modifiers)
	if err != nil {
		return nil, err
	}
	switch in.Type {
	case "text":
		return t.cdp.Post("Input.insertText", input.NewInsertTextArgs(in.Text)), nil
	case "keydown", "keyup":
		return t.cdp.Post("Input.dispatchKeyEvent", in.keyEvent(modifiers)), nil
	}
	event := input.NewDispatchMouseEventArgs(mouseEvents[in.Type], in.X, in.Y).SetModifiers(modifiers)
	switch in.Type {
	case "wheel":
		event.SetDeltaX(in.DeltaX).SetDeltaY(in.DeltaY)
	case "move":
		event.SetButton(input.MouseButton(cmp.Or(in.Button, "none"))).SetButtons(buttonBits[input.MouseButton(in.Button)])
	default:
		event.SetButton(input.MouseButton(cmp.Or(in.Button, "left"))).SetClickCount(max(1, in.Count))
	}
	return t.cdp.Post("Input.dispatchMouseEvent", event), nil
}

func (in Input) keyEvent(modifiers int) *input.DispatchKeyEventArgs {
	event := input.NewDispatchKeyEventArgs("keyUp").SetKey(in.Key).SetCode(in.Code).SetWindowsVirtualKeyCode(in.KeyCode).SetModifiers(modifiers)
	if in.Type == "keyup" {
		return event
	}
	event.Type = "keyDown"
	if in.Key == key.Enter.Name {
		return event.SetText(key.Enter.Text)
	}
	if command, edits := editingCommands[in.Key]; edits && (modifiers&key.Meta != 0 || modifiers&key.Control != 0 && runtime.GOOS == "darwin") {
		return event.SetCommands([]string{command})
	}
	return event.SetText(in.Text)
}
