//go:build linux

package apps

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/tests/harness"
)

const callTimeout = time.Minute

// Call is a tool call and its reply.
type Call struct {
	Tool string
	Args harness.Args
	// Raw is the reply, and Reply the same in our words.
	Raw, Reply string
	Failed     bool
	// Free is set if the call before it could have brought this reply.
	Free bool
	Time time.Duration
}

// Player does what a model would: it calls tools through MCP, and knows only their replies.
type Player struct {
	// URL is the application's address.
	URL string
	// Calls are all that it has made.
	Calls []Call
	// Answer is what the job found out.
	Answer string

	t       harness.T
	client  *mcp.ClientSession
	session string
	// uploaded is the path of the latest file that it attached.
	uploaded string
	// files is the folder that uploads come from.
	files string
	// current is the index of the first call whose reply may still be true.
	current int
	// canvas lifts the ban on screenshots and points.
	canvas bool

	// peer is nil for Spyglass. It needs to be told what our tools find out by themselves: that a field is an editor,
	// that a button sends a form, and which lists the page draws.
	peer                 Peer
	peerState            peerState
	inEditor, submitting bool
	// guesses are all that its Answer may be.
	guesses []string
	isDrawn map[string]bool
}

// try calls a tool, unless a job must do without it.
func (p *Player) try(tool string, args harness.Args) Call {
	p.t.Helper()
	if reason := forbidden(tool, args, p.canvas); reason != "" {
		p.t.Fatalf("a job may not use %s", reason)
	}
	if p.peer != nil {
		return p.translate(tool, args)
	}
	call := p.send(tool, args)
	if isPage(call.Reply) && args["ref"] == nil && args["cursor"] == nil {
		p.current = len(p.Calls) - 1
	}
	return call
}

func (p *Player) send(tool string, args harness.Args) Call {
	ctx, cancel := context.WithTimeout(p.t.Context(), callTimeout)
	defer cancel()
	start := time.Now()
	result, err := p.client.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	call := Call{Tool: tool, Args: args, Time: time.Since(start)}
	if err != nil {
		p.Calls = append(p.Calls, call)
		p.t.Fatalf("%s: %v", tool, err)
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			call.Raw += text.Text + "\n"
		}
	}
	if call.Raw, call.Failed = strings.TrimSuffix(call.Raw, "\n"), result.IsError; p.peer == nil {
		call.Reply = call.Raw
	}
	p.Calls = append(p.Calls, call)
	return call
}

// call calls a tool that must succeed.
func (p *Player) call(tool string, args harness.Args) string {
	p.t.Helper()
	return p.must(p.try(tool, args))
}

func (p *Player) must(call Call) string {
	p.t.Helper()
	if call.Failed {
		p.t.Fatalf("%s failed: %.1000s", call.Tool, call.Raw)
	}
	return call.Raw
}

// act calls a tool with arguments that hold refs. If one has gone stale, it reads the page and tries once more.
func (p *Player) act(tool string, args func() harness.Args) string {
	p.t.Helper()
	call := p.try(tool, args())
	if call.Failed && p.peer != nil {
		p.current = len(p.Calls)
		call = p.try(tool, args())
	} else if call.Failed && strings.Contains(call.Reply, "stale_ref") {
		p.look()
		call = p.try(tool, args())
	}
	return p.must(call)
}

// onCanvas plays steps on a drawing, where words can't say all that a picture does.
func (p *Player) onCanvas(steps func()) {
	p.canvas = true
	defer func() { p.canvas = false }()
	steps()
}

// ref finds a target in the replies so far, or else in a new snapshot.
func (p *Player) ref(target Target) string {
	p.t.Helper()
	if p.peer != nil {
		return p.peerRef(target)
	}
	ref := p.recall(target, likenesses)
	if ref == "" {
		p.look()
		ref = p.recall(target, likenesses)
	}
	if ref == "" {
		p.t.Fatalf("no reply gives a ref for %s", target)
	}
	return ref
}

// recall prefers the closest likeness, and then the latest reply.
func (p *Player) recall(target Target, likenesses []likeness) string {
	for _, like := range likenesses {
		for _, call := range slices.Backward(p.Calls[p.current:]) {
			if ref := target.find(withoutRemovals(call.Reply), like); ref != "" {
				return ref
			}
		}
	}
	return ""
}

// look reads the whole page, and forgets the earlier replies.
func (p *Player) look() string {
	p.t.Helper()
	p.current = len(p.Calls)
	p.call("browser_snapshot", harness.Args{"max_chars": 60_000})
	return p.Calls[len(p.Calls)-1].Reply
}

var (
	pageHeader  = regexp.MustCompile(` · tab t\d+`)
	changedLine = regexp.MustCompile(`(?m)^[+~] `)
)

// isPage reports whether a reply shows a page from its start, as opposed to what changed.
func isPage(reply string) bool {
	return pageHeader.MatchString(reply) && !changedLine.MatchString(reply)
}

// withoutRemovals drops the lines that tell what is gone. A snapshot's list items start the same way, but keep their refs.
func withoutRemovals(reply string) string {
	var kept strings.Builder
	for line := range strings.Lines(reply) {
		if !strings.HasPrefix(line, "- ") || controlPattern.MatchString(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// allowedTools leaves out whatever runs JavaScript, shows HTML, or reaches the application by another way than its pages.
var allowedTools = strings.Fields(`browser_navigate browser_back browser_reload browser_snapshot browser_search browser_get_text
	browser_click browser_check browser_hover browser_drag browser_scroll browser_fill browser_fill_form browser_type browser_press_key
	browser_select_option browser_select_text browser_upload browser_dialog browser_downloads browser_wait_for browser_wait_for_text`)

// forbidden names what a call uses that no reply could have taught, or returns "".
func forbidden(tool string, args harness.Args, onCanvas bool) string {
	encoded, _ := json.Marshal(args)
	has := func(key string) bool { return strings.Contains(string(encoded), `"`+key+`":`) }
	switch {
	case has("selector") || has("to_selector"):
		return "a selector"
	case onCanvas && tool == "browser_screenshot":
		return ""
	case !slices.Contains(allowedTools, tool):
		return tool
	case !onCanvas && slices.ContainsFunc([]string{"x", "to_x", "path"}, has):
		return "a point outside a canvas"
	}
	return ""
}

// Characters is the length of the replies, which is what a model pays for.
func Characters(calls []Call) (count int) {
	for _, call := range calls {
		count += utf8.RuneCountInString(call.Reply)
	}
	return count
}

// Transcript sets calls out for a person.
func Transcript(calls []Call) string {
	var text strings.Builder
	for _, call := range calls {
		args, _ := json.Marshal(call.Args)
		fmt.Fprintf(&text, ">>> %s %s, %d ms\n%s\n", call.Tool, args, call.Time.Milliseconds(), call.Raw)
	}
	return text.String()
}
