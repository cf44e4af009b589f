//go:build linux

package apps

import (
	"slices"
	"strings"
	"time"

	"spyglass/tests/harness"
)

const (
	looksForTarget    = 6
	pauseBetweenLooks = 300 * time.Millisecond
)

// Peer words a job's steps in the tools of another server, the best that it has for each. Like us, it may use no
// selector and no JavaScript. A method returns its last call, and refs are the peer's own.
type Peer interface {
	open(url string) Call
	// look returns a snapshot. The first try is the cheapest that may show a name, and each later one is fuller.
	look(name string, try int) Call
	click(ref, button string, count int) Call
	// follow clicks what may lead to another page, and waits for that.
	follow(ref string) Call
	hover(ref string) Call
	fill(fields []peerField) Call
	// enter fills a field, and presses Enter.
	enter(ref, text string) Call
	// insert puts a text in the place of an editor's selection, with no keys for it to indent after.
	insert(ref, text string) Call
	// typeKeys types at the focus.
	typeKeys(text string, enter bool) Call
	press(keys ...string) Call
	upload(ref, path string) Call
	drag(from, to string) Call
	// box is x, y, width and height.
	box(ref string) [4]float64
	// dragBetween goes in steps for a page that must see the pointer on its way.
	dragBetween(from, to [2]float64, inSteps bool) Call
	scrollToEnd(ref string) Call
	waitFor(text string) Call
	screenshot() Call
}

type peerField struct{ ref, role, name, value string }

func (e *element) field(value string) peerField {
	if e.role == "combobox" && !e.holds("option") {
		return peerField{e.ref, "textbox", e.name, value}
	}
	return peerField{e.ref, e.role, e.name, value}
}

// tools is what every peer calls through.
type tools struct{ p *Player }

func (t tools) call(tool string, args harness.Args) Call { return t.p.send(tool, args) }

// lacks ends a job that needs what the peer has no tool for.
func (t tools) lacks(what string) Call {
	t.p.t.Fatalf("it has no tool to %s", what)
	return Call{}
}

// peerState is what a player remembers of a peer's replies.
type peerState struct {
	elements
	// changed is set once the page may differ from the latest snapshot, and seen once there has been one of this document.
	changed, seen bool
}

// translate does with a peer's tools what a call of ours would do.
func (p *Player) translate(tool string, args harness.Args) Call {
	text := func(name string) string { value, _ := args[name].(string); return value }
	var e element
	if found := p.peerState.byRef[text("ref")]; found != nil {
		e = *found
	}
	defer func() {
		p.peerState.changed = p.peerState.changed || !slices.Contains([]string{"browser_fill_form", "browser_snapshot", "browser_wait_for_text"}, tool)
	}()
	switch tool {
	case "browser_navigate":
		p.leavePage()
		return p.peer.open(text("url"))
	case "browser_snapshot":
		return p.peerLooks("", looksForTarget)
	case "browser_search":
		return p.peerSearches(text("query"))
	case "browser_click", "browser_check":
		count, _ := args["count"].(int)
		return p.peerClicks(e, text("button"), count)
	case "browser_hover":
		return p.peer.hover(e.ref)
	case "browser_fill":
		return p.peerFills(e, text("value"), args["submit"] == true)
	case "browser_fill_form":
		return p.peerFillsForm(args["fields"].([]harness.Args))
	case "browser_select_option":
		return p.peerFillsForm([]harness.Args{{"ref": args["ref"], "value": args["values"].([]string)[0]}})
	case "browser_type":
		return p.peer.typeKeys(text("text"), args["submit"] == true)
	case "browser_press_key":
		return p.peer.press(strings.Replace(text("key"), "ControlOrMeta", "Control", 1))
	case "browser_select_text":
		return p.peerSelects(e, text("text"))
	case "browser_upload":
		return p.peer.upload(e.ref, args["paths"].([]string)[0])
	case "browser_drag":
		return p.peerDrags(e, args)
	case "browser_scroll":
		return p.peer.scrollToEnd(e.ref)
	case "browser_wait_for_text":
		return p.peerWaits(text("text"))
	case "browser_screenshot":
		return p.peer.screenshot()
	}
	p.t.Fatalf("%s has no wording for a peer", tool)
	return Call{}
}

func (p *Player) leavePage() { p.current, p.peerState.seen = len(p.Calls), false }

func (p *Player) peerLooks(name string, try int) Call {
	if !p.peerState.seen {
		name = "" // Nobody knows the words of a page that they haven't read.
	}
	p.peer.look(name, try)
	return p.takeAsSnapshot()
}

// takeAsSnapshot has the latest reply take the place of all before it.
func (p *Player) takeAsSnapshot() Call {
	p.current = len(p.Calls) - 1
	last := &p.Calls[len(p.Calls)-1]
	last.Reply = p.peerState.reword(last.Raw)
	p.peerState.changed, p.peerState.seen = false, true
	return *last
}

// peerRef looks until the target shows. After an action, only a whole name is trusted to be what it was.
func (p *Player) peerRef(target Target) string {
	p.t.Helper()
	target.roles = slices.DeleteFunc(slices.Clone(target.roles), func(role string) bool { return role == "draggable" })
	var ref, name string
	switch {
	case p.peerState.changed && (target.names[0] == "" || target.value != ""): // Only a new look can tell.
	case p.peerState.changed:
		ref = p.recall(target, likenesses[:1])
	case len(target.roles) == 0:
		ref = p.recall(target, likenesses[:3]) // What holds it may be named by all that it holds.
	default:
		ref = p.recall(target, likenesses)
	}
	if len(target.names) == 1 && target.row == "" && len(target.anchors) == 0 {
		name = target.names[0]
	}
	for try := 0; ref == "" && try < looksForTarget; try++ {
		if try > 1 {
			time.Sleep(pauseBetweenLooks * time.Duration(try-1))
		}
		p.peerLooks(name, try)
		// A partial look may have only something that is named a little like it.
		if ref = p.recall(target, likenesses[:3]); ref == "" && (try > 0 || len(target.roles) > 0) {
			ref = p.recall(target, likenesses)
		}
	}
	if ref == "" {
		p.t.Fatalf("no reply gives a ref for %s", target)
	}
	return ref
}

// peerSees looks until the page shows a text.
func (p *Player) peerSees(text string) (look Call, seen bool) {
	for try := 1; try <= looksForTarget && !seen; try++ {
		time.Sleep(pauseBetweenLooks * time.Duration(try-1))
		look = p.peerLooks("", try)
		seen = strings.Contains(look.Reply, text)
	}
	return look, seen
}

// peerWaits looks for itself if the wait fails, as that may have watched a hidden twin.
func (p *Player) peerWaits(text string) Call {
	call := p.peer.waitFor(text)
	if !call.Failed {
		return call
	}
	if look, seen := p.peerSees(text); seen {
		return look
	}
	return call
}

// peerSearches pages up from the end, as a snapshot holds only the lines that an editor has drawn.
func (p *Player) peerSearches(query string) (look Call) {
	keys := []string{"Control+End", "PageUp"}
	for range looksForTarget {
		p.peer.press(keys...)
		if look, keys = p.peerLooks("", 2), []string{"PageUp"}; strings.Contains(look.Reply, query) {
			break
		}
	}
	return look
}

func (p *Player) peerClicks(e element, button string, count int) Call {
	if count > 0 || button != "" || e.role != "link" && !p.submitting {
		return p.peer.click(e.ref, button, count)
	}
	call := p.peer.follow(e.ref)
	if p.current = len(p.Calls); p.submitting {
		p.leavePage()
	}
	return call
}

// peerFills replaces an editor's text as a person would, since its field holds only a part of that.
func (p *Player) peerFills(e element, value string, submit bool) Call {
	switch {
	case submit:
		return p.peer.enter(e.ref, value)
	case p.inEditor:
		return p.peer.insert(e.ref, value)
	}
	return p.peer.fill([]peerField{e.field(value)})
}

// peerFillsForm fills what it can in one call. A list that the page draws takes a click or typing, and a click on the option.
func (p *Player) peerFillsForm(fields []harness.Args) (last Call) {
	var plain []peerField
	var drawn []harness.Args
	for _, field := range fields {
		e := p.peerState.byRef[field["ref"].(string)]
		if p.isDrawn[field["ref"].(string)] {
			drawn = append(drawn, field)
		} else {
			plain = append(plain, e.field(field["value"].(string)))
		}
	}
	if len(plain) > 0 {
		last = p.peer.fill(plain)
	}
	for _, field := range drawn {
		if last.Failed {
			break
		}
		e, value := p.peerState.byRef[field["ref"].(string)], field["value"].(string)
		if last = p.peer.click(e.ref, "", 1); !last.Failed && len(fields) > 1 {
			last = p.peer.typeKeys(value, false)
		}
		if p.peerState.changed = true; !last.Failed {
			p.current = len(p.Calls)
			last = p.peer.click(p.peerState.byRef[p.peerRef(named(value, "option"))].ref, "", 1)
		}
	}
	return last
}

// peerSelects goes to some words by the keyboard.
func (p *Player) peerSelects(e element, words string) Call {
	before, _, found := strings.Cut(strings.TrimPrefix(e.text(), e.name), words)
	if !found {
		p.t.Fatalf("no reply shows %q in %q", words, e.name)
	}
	if call := p.peer.click(e.ref, "", 1); call.Failed {
		return call
	}
	return p.peer.press(slices.Concat([]string{"Home"}, slices.Repeat([]string{"Control+ArrowRight"}, len(strings.Fields(before))), []string{"ArrowRight"},
		slices.Repeat([]string{"Control+Shift+ArrowRight"}, len(strings.Fields(words))))...)
}

func (p *Player) peerDrags(e element, args harness.Args) Call {
	onto, _ := args["to_ref"].(string)
	if args["x"] == nil && onto != "" {
		return p.peer.drag(e.ref, p.peerState.byRef[onto].ref)
	}
	number := func(name string) float64 { value, _ := args[name].(int); return float64(value) }
	box := p.peer.box(e.ref)
	from, to := middle(box), [2]float64{number("to_x"), number("to_y")}
	if args["x"] != nil {
		from = [2]float64{box[0] + number("x"), box[1] + number("y")}
	}
	if onto != "" {
		to = middle(p.peer.box(p.peerState.byRef[onto].ref))
	}
	return p.peer.dragBetween(from, to, false)
}

// dragBelow is drag, onto a place that has no words but those of a heading above it.
func (p *Player) dragBelow(from, heading Target) {
	p.t.Helper()
	if p.peer == nil {
		p.drag(from, heading)
		return
	}
	start := middle(p.peer.box(p.peerState.byRef[p.ref(from)].ref))
	end := middle(p.peer.box(p.peerState.byRef[p.ref(heading)].ref))
	p.must(p.peer.dragBetween(start, [2]float64{end[0], end[1] + 70}, true))
}

func middle(box [4]float64) [2]float64 { return [2]float64{box[0] + box[2]/2, box[1] + box[3]/2} }
