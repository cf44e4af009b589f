package browser

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/devtools"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// chooser is a file chooser that a page has asked for.
type chooser struct {
	cdp   *devtools.Session
	event *page.FileChooserOpenedReply
	// offered is set once a person has been told of it. files are those that they have sent, and received is the size of the last.
	offered  bool
	files    []string
	received int
}

// Upload gives files to a file input, or to the chooser that an element opens.
func (h Handle) Upload(ctx context.Context, target Target, paths []string) (Outcome, error) {
	files, names := make([]string, len(paths)), make([]string, len(paths))
	for i, path := range paths {
		var err error
		if files[i], err = h.browser.options.Files.Resolve(path); err != nil {
			return Outcome{}, err
		}
		names[i] = filepath.Base(path)
	}
	return h.act(ctx, func(ctx context.Context, a *action) error {
		files, err := a.tab.session.stageUploads(files)
		if err != nil {
			return err
		}
		f, err := a.findField(ctx, target)
		if err != nil {
			return err
		}
		var over *snapshot.Control
		if err := f.call(ctx, &over, "fileInputOver"); err != nil {
			return err
		} else if over != nil {
			if f, err = (element{over, f.document}).asField(ctx); err != nil {
				return err
			}
		}
		input, err := a.fileInput(ctx, f)
		if err != nil {
			return err
		}
		if len(files) > 1 && !input.multiple {
			return fault.New(fault.InvalidArgument, "Nothing was attached: %s takes one file. Give one path.", f.Label())
		}
		a.touch(Set, f.element)
		a.begin("Attached %s to %s.", snapshot.Quote(strings.Join(names, ", ")), f.Label())
		if err := a.send(ctx, input.cdp.Post("DOM.setFileInputFiles", dom.NewSetFileInputFilesArgs(files).SetBackendNodeID(input.node))); err != nil {
			return err
		}
		return a.awaitSending(ctx, f)
	})
}

// awaitSending gives a page that has taken the files out of its input time to send them: it may first read them, or draw previews.
func (a *action) awaitSending(ctx context.Context, f field) error {
	if _, err := a.awaitSettled(ctx); err != nil {
		return err
	}
	var held bool
	err := f.document.call(ctx, &held, "holdsFiles")
	if err != nil || held {
		return err
	}
	_, err = a.tab.session.until(ctx, debounceTimeout, a.sentWriteLocked)
	return err
}

type fileInput struct {
	cdp      *devtools.Session
	node     dom.BackendNodeID
	multiple bool
}

func (a *action) fileInput(ctx context.Context, f field) (fileInput, error) {
	t, s := a.tab, a.tab.session
	if f.Kind == "file" {
		if slices.Contains(f.States, "disabled") {
			return fileInput{}, fault.New(fault.NotActionable, "Nothing was attached: %s is disabled.", f.Label())
		}
		node, err := f.document.node(ctx, f.ID)
		return fileInput{f.document.cdp, node.BackendNodeID, f.Multiple}, err
	}
	if !s.unattended() {
		f.document.cdp.Post("Page.setInterceptFileChooserDialog", page.NewSetInterceptFileChooserDialogArgs(true))
		defer f.document.cdp.Post("Page.setInterceptFileChooserDialog", page.NewSetInterceptFileChooserDialogArgs(false))
	}
	if err := a.click(ctx, f.element, plainClick, "Clicked "+f.Label()+", and attached nothing."); err != nil {
		return fileInput{}, err
	}
	var opened *chooser
	if _, err := s.until(ctx, settleTimeout, func() bool { opened, t.chooser = t.chooser, nil; return opened != nil }); err != nil {
		return fileInput{}, err
	}
	if opened != nil && opened.event.BackendNodeID == nil {
		// This is showOpenFilePicker, which Chromium lets us cancel but not answer.
		return fileInput{}, fault.New(fault.NoEffect, "Nothing was attached: %s opens the system's own file picker, which can't be given a file. Look for another way in, such as input[type=file].%s", f.Label(), t.recentChanges(ctx))
	}
	if opened == nil {
		return fileInput{}, fault.New(fault.NoEffect, "Clicked %s, but it opened no file chooser. Give the upload button, or the selector input[type=file].%s", f.Label(), t.recentChanges(ctx))
	}
	return fileInput{opened.cdp, *opened.event.BackendNodeID, opened.event.Mode == "selectMultiple"}, nil
}
