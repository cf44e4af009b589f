package browser

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/domdebugger"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/tidwall/gjson"

	"spyglass/browser/devtools"
)

// maxNewListeners bounds the work of one walk. The rest are found by the next.
const maxNewListeners = 2000

// listening is what an element listens for, as the page's script knows it.
type listening int

const (
	forPointer listening = 1 << iota
	forDrops
)

// delegateEvents is more kinds of event than any element but a framework's root listens for.
const delegateEvents = 25

var heededEvents = map[string]listening{
	"click": forPointer, "dblclick": forPointer, "mousedown": forPointer, "mouseup": forPointer, "pointerdown": forPointer, "pointerup": forPointer,
	"drop": forDrops, "dragover": forDrops,
}

// discoverListeners tells the page's script which elements listen for the pointer, which no script can see.
func (d *document) discoverListeners(ctx context.Context) error {
	var found json.RawMessage
	err := d.runCommands(ctx, answerTimeout, func(ctx context.Context) error {
		handle, err := d.pageHandle(ctx)
		if err != nil {
			return err
		}
		return d.cdp.Post("DOMDebugger.getEventListeners", domdebugger.NewGetEventListenersArgs(handle).SetDepth(-1).SetPierce(true)).Wait(ctx, &found)
	})
	if err != nil {
		return err
	}
	known := listeningNodes(found)
	fresh, count := map[listening][]dom.BackendNodeID{}, 0
	for _, node := range slices.Sorted(maps.Keys(known)) {
		how := known[node]
		if d.listeners[node] == how {
			continue
		}
		if count++; count > maxNewListeners {
			delete(known, node)
			continue
		}
		fresh[how] = append(fresh[how], node)
	}
	d.listeners = known
	for how, nodes := range fresh {
		if err := d.registerNodes(ctx, nodes, how); err != nil {
			return err
		}
	}
	return nil
}

// listeningNodes picks two fields from the browser's answer. Decoding it whole is slow: each React root adds 140 listeners.
func listeningNodes(answer json.RawMessage) map[dom.BackendNodeID]listening {
	nodes, counts := map[dom.BackendNodeID]listening{}, map[dom.BackendNodeID]int{}
	for _, listener := range gjson.GetBytes(answer, "listeners").Array() {
		node := dom.BackendNodeID(listener.Get("backendNodeId").Int())
		counts[node]++
		if how := heededEvents[listener.Get("type").Str]; node != 0 && how != 0 {
			nodes[node] |= how
		}
	}
	for node := range nodes {
		if counts[node] > delegateEvents {
			nodes[node] &^= forDrops
		}
	}
	return nodes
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
	if err := d.runCommands(ctx, answerTimeout, func(ctx context.Context) error {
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
	return len(roots) > 0, d.registerNodes(ctx, roots, 0)
}

// registerNodes hands nodes to the page's script.
func (d *document) registerNodes(ctx context.Context, nodes []dom.BackendNodeID, how listening) error {
	if len(nodes) == 0 {
		return nil
	}
	d.cached = nil
	defer d.releaseScratch()
	resolving := make([]*devtools.Pending, len(nodes))
	for i, node := range nodes {
		resolving[i] = d.cdp.Post("DOM.resolveNode", dom.NewResolveNodeArgs().SetBackendNodeID(node).SetExecutionContextID(d.world).SetObjectGroup(d.scratchGroup()))
	}
	args := []any{how}
	err := d.runCommands(ctx, answerTimeout, func(ctx context.Context) error {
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
