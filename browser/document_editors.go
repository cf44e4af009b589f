package browser

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/page"
	"spyglass/browser/snapshot"
)

// editorText asks a code editor for all of its text, drawn or not. It is nil for an editor that can't be asked.
func (e element) editorText(ctx context.Context) (text *string, err error) {
	if err := e.call(ctx, &text, "copyMonacoText"); err != nil || text != nil {
		return text, err
	}
	d := e.document
	node, err := d.node(ctx, e.ID)
	if err != nil {
		return nil, err
	}
	defer d.releaseScratch()
	err = d.runCommands(ctx, answerTimeout, func(ctx context.Context) error {
		resolved, err := d.cdp.DOM.ResolveNode(ctx, dom.NewResolveNodeArgs().SetBackendNodeID(node.BackendNodeID).SetObjectGroup(scratch))
		if err != nil {
			return err
		}
		result, err := d.cdp.Runtime.CallFunctionOn(ctx, runtime.NewCallFunctionOnArgs(page.EditorText).SetObjectID(*resolved.Object.ObjectID).SetSilent(true).SetObjectGroup(scratch))
		if err != nil || result.Result.Type != "string" {
			return err
		}
		return json.Unmarshal(result.Result.Value, &text)
	})
	return text, err
}

// wholeEditors gives the whole text of each editor among some tokens that has drawn only a part, by ref. It tells of those that it can't read.
func (t *tab) wholeEditors(ctx context.Context, tokens []snapshot.Token) (map[string]string, error) {
	texts := map[string]string{}
	for _, c := range snapshot.Controls(tokens) {
		if !slices.Contains(c.States, snapshot.Partial) {
			continue
		}
		e, _, err := t.describeRef(ctx, c.Ref)
		var text *string
		if err == nil {
			text, err = e.editorText(ctx)
		}
		if ignoreElementOrPageGone(err) != nil {
			return nil, err
		}
		if text == nil {
			t.session.notify(NoticePartial, "This is partial: %s has only its lines in view on the page. Scroll it to read on.", e.Label())
		} else {
			texts[c.Ref] = t.session.secrets.Text(*text)
		}
	}
	return texts, nil
}
