//go:build apps && linux

package apps

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"spyglass/tests/harness"
)

// Call is a tool call and its reply.
type Call struct {
	Tool   string
	Args   harness.Args
	Reply  string
	Failed bool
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
	client  *harness.MCP
	session string
	// uploaded is the path of the latest file that it attached.
	uploaded string
	// files is the folder that uploads come from.
	files string
	// current is the index of the first call whose reply may still be true.
	current int
	// canvas lifts the ban on screenshots and points.
	canvas bool
}

// try calls a tool, unless a job must do without it.
func (p *Player) try(tool string, args harness.Args) Call {
	p.t.Helper()
	if reason := forbidden(tool, args, p.canvas); reason != "" {
		p.t.Fatalf("a job may not use %s", reason)
	}
	reply, result := p.client.Try(tool, args)
	if isPage(reply) && args["ref"] == nil && args["cursor"] == nil {
		p.current = len(p.Calls)
	}
	call := Call{Tool: tool, Args: args, Reply: reply, Failed: result.IsError}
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
		p.t.Fatalf("%s failed: %.1000s", call.Tool, call.Reply)
	}
	return call.Reply
}

// act calls a tool with arguments that hold refs. If one has gone stale, it reads the page and tries once more.
func (p *Player) act(tool string, args func() harness.Args) string {
	p.t.Helper()
	call := p.try(tool, args())
	if call.Failed && strings.Contains(call.Reply, "stale_ref") {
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
	ref := p.recall(target)
	if ref == "" {
		p.look()
		ref = p.recall(target)
	}
	if ref == "" {
		p.t.Fatalf("no reply gives a ref for %s", target)
	}
	return ref
}

// recall prefers the closest likeness, and then the latest reply.
func (p *Player) recall(target Target) string {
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
	return p.call("browser_snapshot", harness.Args{"max_chars": 60_000})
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
		fmt.Fprintf(&text, ">>> %s %s\n%s\n", call.Tool, args, call.Reply)
	}
	return text.String()
}
