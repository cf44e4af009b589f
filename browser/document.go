package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/rpcc"

	"spyglass/browser/devtools"
	"spyglass/browser/page"
	"spyglass/browser/refs"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
)

// scratch groups the handles that one operation needs, so that they can be released together.
const scratch = "scratch"

var errPageReplaced = fault.New(fault.StaleRef, "The page was replaced while it was being used. %s", seeNewPage)

// document is what a frame shows now, as our isolated world sees it. The session's turn guards it.
type document struct {
	tab   *tab
	cdp   *devtools.Session
	frame cdppage.FrameID
	world runtime.ExecutionContextID
	// handle is the document in that world. Calls go through it, since another process reuses a world's number.
	handle runtime.RemoteObjectID
	// inPage is the same in the page's own world, once it has been needed.
	inPage runtime.RemoteObjectID

	// parent and owner say which element of which document shows this one.
	parent *document
	owner  int
	// frames maps the ids of this document's frame elements to their frames.
	frames map[int]cdppage.FrameID

	refs         *refs.Table
	listeners    map[dom.BackendNodeID]listening
	cached       *cachedWalk
	knowsSecrets bool
	// withoutTurn is set for one that serves a person's input, beside whoever has the turn.
	withoutTurn bool
}

// top returns the document of the main frame.
func (t *tab) top(ctx context.Context) (*document, error) {
	return t.documentOf(ctx, t.mainFrame(), t.cdp)
}

// preloadScript uses the time in which a new page waits for its styles and scripts. If it fails, the first real use tries again, and reports.
func (t *tab) preloadScript(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond) // Judging a page as hung is not its job.
	defer cancel()
	if d, err := t.top(ctx); err == nil && locked(t.session, t.loading.parsingLocked) {
		_, _ = d.pageHandle(ctx)
	}
}

func (t *tab) documentOf(ctx context.Context, frame cdppage.FrameID, c *devtools.Session) (*document, error) {
	s := t.session
	s.mu.Lock()
	d := t.documents[frame]
	if remote := t.remoteFrames[frame]; remote != nil {
		c = remote
	}
	if d == nil {
		// It goes in before it is ready, so that a navigation meanwhile takes it out.
		d = &document{tab: t, cdp: c, frame: frame, refs: refs.NewTable(&s.browser.lastRef), frames: map[int]cdppage.FrameID{}, listeners: map[dom.BackendNodeID]listening{}}
		t.documents[frame] = d
	}
	s.mu.Unlock()
	if d.handle == "" {
		if err := d.runCommands(ctx, answerTimeout, d.enter); err != nil {
			return d, err
		}
	}
	return d, d.learnSecrets(ctx)
}

// worldName differs by frame. In a world that frames shared, a node would keep the prototypes of whichever frame met it first.
func worldName(frame cdppage.FrameID) string { return "spyglass " + string(frame) }

func (d *document) enter(ctx context.Context) error {
	name := worldName(d.frame)
	world, err := d.cdp.Page.CreateIsolatedWorld(ctx, cdppage.NewCreateIsolatedWorldArgs(d.frame).SetWorldName(name))
	if err != nil {
		return err
	}
	d.world = world.ExecutionContextID
	d.cdp.Post("Runtime.addBinding", runtime.NewAddBindingArgs("copied").SetExecutionContextName(name))
	// In a world that has the script already this fails, and does no harm.
	d.cdp.Post("Runtime.evaluate", runtime.NewEvaluateArgs(page.Script()).SetContextID(d.world).SetSilent(true))
	found, err := d.cdp.Runtime.Evaluate(ctx, runtime.NewEvaluateArgs("typeof answer === 'function' && document").SetContextID(d.world))
	if err != nil {
		return err
	}
	if found.Result.ObjectID == nil {
		return errPageReplaced
	}
	d.handle = *found.Result.ObjectID
	return nil
}

// runCommands runs commands on the document, and reports a destroyed document as errPageReplaced.
func (d *document) runCommands(ctx context.Context, limit time.Duration, commands func(context.Context) error) error {
	err := d.tab.runCommands(ctx, d.cdp, limit, commands)
	if !saysGone(err) && (!detached(err) || d.cdp == d.tab.cdp) {
		return err
	}
	d.tab.session.update(func() {
		if d.tab.documents[d.frame] == d {
			delete(d.tab.documents, d.frame)
		}
	})
	return errPageReplaced
}

func saysGone(err error) bool {
	refusal, refused := errors.AsType[*rpcc.ResponseError](err)
	if !refused {
		return false
	}
	for _, words := range []string{"context", "navigated or closed", "No frame", "Could not find object", "Not attached", "Promise was collected", "Session with given id"} {
		if strings.Contains(refusal.Message, words) {
			return true
		}
	}
	return false
}

// call runs a function of the page package, and decodes what it returns into result, which may be nil.
func (d *document) call(ctx context.Context, result any, function string, args ...any) error {
	return d.callWithin(ctx, answerTimeout, result, function, args...)
}

func (d *document) callWithin(ctx context.Context, limit time.Duration, result any, function string, args ...any) error {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *runtime.ExceptionDetails
	}
	call := d.invocation("answer("+function+", args)", args).SetAwaitPromise(true)
	if err := d.runCommands(ctx, limit, func(ctx context.Context) error { return d.cdp.Post("Runtime.callFunctionOn", call).Wait(ctx, &reply) }); err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		return fault.New(fault.Unreadable, "The page could not be read (%s: %s). Try a screenshot, or reload it.", function, exceptionText(reply.ExceptionDetails))
	}
	answer := struct {
		Value                  any
		Code                   fault.Code
		Detail                 string
		Passwords, Credentials []string
	}{Value: result}
	if err := json.Unmarshal([]byte(reply.Result.Value), &answer); err != nil {
		return fmt.Errorf("reading the page's answer to %s: %w", function, err)
	}
	for _, password := range answer.Passwords {
		d.tab.session.hide(password)
	}
	for _, credential := range answer.Credentials {
		d.tab.session.browser.options.Stream.Secrets.Add(credential)
	}
	if answer.Code != "" {
		return fault.New(answer.Code, "%s", snapshot.Escape(answer.Detail))
	}
	return nil
}

// invocation passes args as values, so that no caller's text ever becomes code.
func (d *document) invocation(expression string, args []any) *runtime.CallFunctionOnArgs {
	arguments := make([]runtime.CallArgument, len(args))
	for i, arg := range args {
		if handle, isHandle := arg.(runtime.RemoteObjectID); isHandle {
			arguments[i].ObjectID = &handle
		} else {
			arguments[i].Value, _ = json.Marshal(arg) // Only plain values are passed.
		}
	}
	return runtime.NewCallFunctionOnArgs("(...args) => " + expression).SetObjectID(d.handle).SetArguments(arguments).SetObjectGroup(d.scratchGroup())
}

// node returns what the browser itself knows of an element.
func (d *document) node(ctx context.Context, id int) (node dom.Node, err error) {
	defer d.releaseScratch()
	err = d.runCommands(ctx, answerTimeout, func(ctx context.Context) error {
		found, err := d.cdp.Runtime.CallFunctionOn(ctx, d.invocation("element(...args)", []any{id}))
		if err != nil {
			return err
		}
		if found.ExceptionDetails != nil {
			return fault.New(fault.StaleRef, "The element is no longer on the page. %s", advice("Take a snapshot.", "Wait until the page has stopped changing."))
		}
		described, err := d.cdp.DOM.DescribeNode(ctx, dom.NewDescribeNodeArgs().SetObjectID(*found.Result.ObjectID))
		if err == nil {
			node = described.Node
		}
		return err
	})
	return node, err
}

func (d *document) scratchGroup() string {
	if d.withoutTurn {
		return "person"
	}
	return scratch
}

func (d *document) releaseScratch() {
	d.cdp.Post("Runtime.releaseObjectGroup", runtime.NewReleaseObjectGroupArgs(d.scratchGroup()))
}

// child returns the document that one of this one's frame elements shows.
func (d *document) child(ctx context.Context, id int) (*document, error) {
	if _, known := d.frames[id]; !known {
		node, err := d.node(ctx, id)
		if err != nil {
			return nil, err
		}
		if node.FrameID == nil {
			return nil, errPageReplaced
		}
		d.frames[id] = *node.FrameID
	}
	child, err := d.tab.documentOf(ctx, d.frames[id], d.cdp)
	if err != nil {
		delete(d.frames, id) // An element that is moved gets a new frame.
		return nil, err
	}
	child.parent, child.owner = d, id
	return child, nil
}

// everyDocument calls visit for the page and each visible frame in it, outermost first. A frame that goes meanwhile is skipped.
func (t *tab) everyDocument(ctx context.Context, visit func(*document) error) error {
	top, err := t.top(ctx)
	if err != nil {
		return err
	}
	return top.withFrames(ctx, visit)
}

func (d *document) withFrames(ctx context.Context, visit func(*document) error) error {
	if err := visit(d); err != nil {
		return err
	}
	var ids []int
	if err := d.call(ctx, &ids, "frameIds"); err != nil {
		return err
	}
	for _, id := range ids {
		child, err := d.child(ctx, id)
		if err == nil {
			err = child.withFrames(ctx, visit)
		}
		if err != nil && fault.CodeOf(err) != fault.StaleRef {
			return err
		}
	}
	return nil
}

func exceptionText(details *runtime.ExceptionDetails) string {
	switch thrown := details.Exception; {
	case thrown != nil && thrown.Description != nil:
		return *thrown.Description
	case thrown != nil && thrown.Value != nil:
		return details.Text + " " + string(thrown.Value)
	}
	return details.Text
}
