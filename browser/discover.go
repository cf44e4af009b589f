package browser

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/domdebugger"
	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/devtools"
)

// mostNewListeners bounds the work of one look. The rest are found by the next.
const mostNewListeners = 2000

var pointerEvents = []string{"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"}

// discoverListeners tells the page's script which elements listen for the pointer, which no script can see.
func (d *document) discoverListeners(ctx context.Context) error {
	var found *domdebugger.GetEventListenersReply
	err := d.ask(ctx, answerTimeout, func(ctx context.Context) (err error) {
		handle, err := d.pageHandle(ctx)
		if err != nil {
			return err
		}
		found, err = d.cdp.DOMDebugger.GetEventListeners(ctx, domdebugger.NewGetEventListenersArgs(handle).SetDepth(-1).SetPierce(true))
		return err
	})
	if err != nil {
		return err
	}
	var fresh []dom.BackendNodeID
	known := map[dom.BackendNodeID]bool{}
	for _, listener := range found.Listeners {
		node := listener.BackendNodeID
		if node == nil || known[*node] || !slices.Contains(pointerEvents, listener.Type) {
			continue
		}
		if !d.listeners[*node] {
			if len(fresh) == mostNewListeners {
				continue
			}
			fresh = append(fresh, *node)
		}
		known[*node] = true
	}
	d.listeners = known
	return d.teach(ctx, fresh, true)
}

// pageHandle is the document in the page's own world. Asking for the page's listeners
// through our world's handle can crash the renderer some seconds later.
func (d *document) pageHandle(ctx context.Context) (runtime.RemoteObjectID, error) {
	if d.inPage != "" {
		return d.inPage, nil
	}
	self, err := d.cdp.DOM.DescribeNode(ctx, dom.NewDescribeNodeArgs().SetObjectID(d.handle))
	if err != nil {
		return "", err
	}
	resolved, err := d.cdp.DOM.ResolveNode(ctx, dom.NewResolveNodeArgs().SetBackendNodeID(self.Node.BackendNodeID))
	if err != nil {
		return "", err
	}
	if resolved.Object.ObjectID == nil {
		return "", errPageReplaced
	}
	d.inPage = *resolved.Object.ObjectID
	return d.inPage, nil
}

// discoverRoots looks behind the elements that the last walk suspected of a closed shadow root, and reports whether any had one.
func (d *document) discoverRoots(ctx context.Context) (bool, error) {
	var described struct {
		Result struct {
			DeepSerializedValue struct {
				Value []struct {
					Value struct {
						ShadowRoot *struct {
							Value struct{ BackendNodeID dom.BackendNodeID }
						}
					}
				}
			}
		}
	}
	call := d.invocation("takeSuspects()", nil).SetSerializationOptions(runtime.SerializationOptions{
		Serialization: "deep", AdditionalParameters: json.RawMessage(`{"maxNodeDepth":0,"includeShadowTree":"none"}`),
	})
	defer d.releaseScratch()
	if err := d.ask(ctx, answerTimeout, func(ctx context.Context) error {
		return d.cdp.Post("Runtime.callFunctionOn", call).Wait(ctx, &described)
	}); err != nil {
		return false, err
	}
	var roots []dom.BackendNodeID
	for _, suspect := range described.Result.DeepSerializedValue.Value {
		if root := suspect.Value.ShadowRoot; root != nil {
			roots = append(roots, root.Value.BackendNodeID)
		}
	}
	return len(roots) > 0, d.teach(ctx, roots, false)
}

// teach hands nodes to the page's script.
func (d *document) teach(ctx context.Context, nodes []dom.BackendNodeID, listening bool) error {
	if len(nodes) == 0 {
		return nil
	}
	d.kept = nil
	defer d.releaseScratch()
	resolving := make([]*devtools.Pending, len(nodes))
	for i, node := range nodes {
		resolving[i] = d.cdp.Post("DOM.resolveNode", dom.NewResolveNodeArgs().SetBackendNodeID(node).SetExecutionContextID(d.world).SetObjectGroup(scratch))
	}
	args := []any{listening}
	err := d.ask(ctx, answerTimeout, func(ctx context.Context) error {
		for _, pending := range resolving {
			var resolved dom.ResolveNodeReply
			// A node that is gone, or is another origin's, doesn't resolve.
			if pending.Wait(ctx, &resolved) == nil && resolved.Object.ObjectID != nil {
				args = append(args, *resolved.Object.ObjectID)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return d.call(ctx, nil, "learn", args...)
}
