package script

import (
	"sync"

	"spyglass/internal/likeness"
)

// pinnedScript is a script as its batch keeps it, so that a worker needs no scripts folder.
type pinnedScript struct {
	Script
	Elements []likeness.Element `json:"elements,omitempty"`
}

func pin(script Script) pinnedScript { return pinnedScript{script, script.Elements} }

func (p pinnedScript) script() Script {
	p.Script.Elements = p.Elements
	return p.Script
}

// healedScripts keeps the better selectors of a batch's first items for the rest, each of which would wait out the broken ones again.
type healedScripts struct {
	mu sync.Mutex
	// pinned is the source that the latest batch with a healed step began with.
	batch, pinned string
	healed        Script
}

func (h *healedScripts) get(batch string, pinned Script) Script {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.batch == batch && h.pinned == pinned.Source {
		return h.healed
	}
	return pinned
}

func (h *healedScripts) put(batch string, pinned, healed Script) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.batch, h.pinned, h.healed = batch, pinned.Source, healed
}
