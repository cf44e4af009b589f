package driver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	looksPerStep      = 8
	pauseBetweenLooks = 150 * time.Millisecond
	callTimeout       = 45 * time.Second
)

// Reply is a tool's result, as a model reads it.
type Reply struct {
	Tool, Text string
	Failed     bool
}

// Action is a step whose element has been found. Text is what to type, choose
// or press, a URL, a file's path, or the ref to drag to.
type Action struct {
	Verb      Verb
	Ref, Text string
}

// Arguments are a tool's arguments.
type Arguments = map[string]any

// Call calls a tool.
type Call func(tool string, arguments Arguments) Reply

// Dialect is what an agent learns about one server from its tool list.
type Dialect interface {
	// Perform calls the tools that carry out the action, and returns the last reply.
	Perform(call Call, action Action) Reply
	// FindRef returns the ref that a reader of a reply would pick for a label, or "".
	FindRef(reply, label string, field bool) string
}

// Player drives one server.
type Player struct {
	Session *mcp.ClientSession
	Dialect Dialect
	// Files is a folder from which the server may upload.
	Files string
	// SearchTimeout is how long it keeps searching for an element after the usual number of snapshots. A busy machine draws pages late.
	SearchTimeout time.Duration

	// Replies is everything that the server has said, in order.
	Replies []Reply
	// stale counts the replies that the player no longer searches.
	stale int
}

// Play opens the page and carries out the steps. The error says where it got stuck.
func (p *Player) Play(ctx context.Context, url string, steps []Step) error {
	p.Replies, p.stale = nil, 0
	p.Perform(ctx, Action{Verb: Open, Text: url})
	for _, step := range steps {
		if err := p.step(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// Perform carries out one action. A broken connection is a failed reply.
func (p *Player) Perform(ctx context.Context, action Action) Reply {
	return p.Dialect.Perform(func(tool string, arguments Arguments) Reply {
		reply := p.call(ctx, tool, arguments)
		p.Replies = append(p.Replies, reply)
		return reply
	}, action)
}

// Transcript is the replies, set out for a person.
func (p *Player) Transcript() string {
	var text strings.Builder
	for _, reply := range p.Replies {
		fmt.Fprintf(&text, "--- %s\n%s\n", reply.Tool, reply.Text)
	}
	return text.String()
}

func (p *Player) call(ctx context.Context, tool string, arguments Arguments) Reply {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, err := p.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return Reply{Tool: tool, Text: err.Error(), Failed: true}
	}
	var parts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		}
	}
	return Reply{Tool: tool, Text: strings.Join(parts, "\n"), Failed: result.IsError}
}

func (p *Player) step(ctx context.Context, step Step) error {
	switch {
	case step.Verb == See:
		return p.lookFor(ctx, step.Text, Read, Read, func(reply string) bool { return strings.Contains(reply, step.Text) })
	case step.Label == "":
		p.Perform(ctx, Action{Verb: step.Verb, Text: step.Text})
		return nil
	}
	// Some servers call a click that opens a dialog a failure. After any other, an agent looks again and retries.
	reply, err := p.act(ctx, step)
	if err != nil || !reply.Failed || strings.Contains(strings.ToLower(reply.Text), "dialog") {
		return err
	}
	p.stale = len(p.Replies)
	if reply, err = p.act(ctx, step); err == nil && reply.Failed {
		return fmt.Errorf("%s %q: %s", step.Verb, step.Label, reply.Text)
	}
	return err
}

func (p *Player) act(ctx context.Context, step Step) (Reply, error) {
	ref, err := p.ref(ctx, step.Label, step.Verb == Fill || step.Verb == Type || step.Verb == Select)
	if err != nil {
		return Reply{}, err
	}
	action := Action{Verb: step.Verb, Ref: ref, Text: step.Text}
	switch step.Verb {
	case Drag:
		action.Text, err = p.ref(ctx, step.Text, false)
	case Upload:
		action.Text = filepath.Join(p.Files, step.Text)
		err = os.WriteFile(action.Text, []byte("twelve bytes"), 0o600)
	}
	if err != nil {
		return Reply{}, err
	}
	return p.Perform(ctx, action), nil
}

func (p *Player) ref(ctx context.Context, label string, field bool) (string, error) {
	var ref string
	err := p.lookFor(ctx, label, ListControls, LookCloser, func(reply string) bool {
		ref = p.Dialect.FindRef(reply, label, field)
		return ref != ""
	})
	return ref, err
}

// lookFor goes through the replies, newest first, and looks at the page until one shows what it needs.
func (p *Player) lookFor(ctx context.Context, what string, first, again Verb, shows func(reply string) bool) error {
	deadline := time.Now().Add(p.SearchTimeout)
	for looks := 0; ; looks++ {
		for _, reply := range slices.Backward(p.Replies[p.stale:]) {
			if shows(reply.Text) {
				return nil
			}
		}
		if looks >= looksPerStep && !time.Now().Before(deadline) {
			return fmt.Errorf("never saw %q", what)
		}
		look := first
		if looks > 0 {
			look = again
			time.Sleep(pauseBetweenLooks)
		}
		p.stale = len(p.Replies)
		p.Perform(ctx, Action{Verb: look})
	}
}
