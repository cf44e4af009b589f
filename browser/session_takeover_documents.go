package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/devtools"
	"spyglass/browser/steplog"
)

// personWatch is a tab's documents as a person's input uses them. The tab's own belong to whoever has the session's turn.
type personWatch struct {
	// mu guards documents, and all in them.
	mu        sync.Mutex
	documents map[page.FrameID]*watchedDocument

	// The session's lock guards the rest.

	// visit is the one that the documents listen for, or 0 once a new document has come.
	visit  int
	frames map[page.FrameID]locatedFrame
	// checked is the last element whose locators were tried in the frames.
	checked *steplog.Element
}

type watchedDocument struct {
	*document
	parentFrame page.FrameID
	loader      network.LoaderID
	// loaded is set once it has page/person, and located once its frame has a locator.
	loaded, located bool
}

type locatedFrame struct {
	parent  page.FrameID
	locator steplog.Locator
}

// framesAroundLocked lists the frames from the top document to a frame's own, and reports whether all are known.
func (t *tab) framesAroundLocked(frame page.FrameID) (frames []steplog.Locator, known bool) {
	for frame != t.mainFrame() {
		found, ok := t.watch.frames[frame]
		if !ok {
			return nil, false
		}
		frames, frame = slices.Insert(frames, 0, found.locator), found.parent
	}
	return frames, true
}

// eachDocumentWithoutTurn visits each frame's document, outermost first. It does its best: a frame that can't be asked must not keep a person from going on.
func (t *tab) eachDocumentWithoutTurn(ctx context.Context, visit func(*watchedDocument) error) {
	t.watch.mu.Lock()
	defer t.watch.mu.Unlock()
	known, children := t.watch.documents, t.framesByParent(ctx)
	if len(children) == 0 {
		return
	}
	t.watch.documents = map[page.FrameID]*watchedDocument{}
	for queue := children[""]; len(queue) > 0; queue = append(queue[1:], children[queue[0].frame]...) {
		fresh := queue[0]
		if d := known[fresh.frame]; d != nil && d.loader == fresh.loader && d.cdp == fresh.cdp {
			if t.watch.documents[d.frame] = d; !errors.Is(visit(d), errPageReplaced) {
				continue
			}
		}
		if fresh.enter(ctx) == nil {
			t.watch.documents[fresh.frame] = fresh
			_ = visit(fresh)
		}
	}
	t.session.update(func() {
		maps.DeleteFunc(t.watch.frames, func(frame page.FrameID, _ locatedFrame) bool {
			return ctx.Err() == nil && t.watch.documents[frame] == nil
		})
	})
}

// framesByParent lists the frames of all the tab's processes, each with a document that is yet to be entered.
func (t *tab) framesByParent(ctx context.Context) map[page.FrameID][]*watchedDocument {
	children := map[page.FrameID][]*watchedDocument{}
	var descend func(*devtools.Session, page.FrameTree)
	descend = func(c *devtools.Session, tree page.FrameTree) {
		d := &watchedDocument{
			document: &document{tab: t, cdp: c, frame: tree.Frame.ID, listeners: map[dom.BackendNodeID]listening{}, withoutTurn: true},
			loader:   tree.Frame.LoaderID,
		}
		if tree.Frame.ParentID != nil {
			d.parentFrame = *tree.Frame.ParentID
		}
		children[d.parentFrame] = append(children[d.parentFrame], d)
		for _, child := range tree.ChildFrames {
			descend(c, child)
		}
	}
	cdpSessions := locked(t.session, func() []*devtools.Session {
		return slices.AppendSeq([]*devtools.Session{t.cdp}, maps.Values(t.remoteFrames))
	})
	for _, c := range cdpSessions {
		if tree, err := c.Page.GetFrameTree(ctx); err == nil {
			descend(c, tree.FrameTree)
		}
	}
	return children
}
