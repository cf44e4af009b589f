//go:build linux

package apps

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"spyglass/tests/harness"
)

type agentBrowser struct{ tools }

// AgentBrowser needs all of its tools.
func AgentBrowser(p *Player) Peer {
	p.peerState.byText = true
	return agentBrowser{tools{p}}
}

// wholeShape goes from a label in a drawing to the shape that covers it.
const wholeShape = "ancestor-or-self::*[@id or not(contains(namespace-uri(), 'svg'))][1]"

// at is allowed an XPath for words that have no ref, since only some of its commands can find a text.
func at(ref string) string {
	if text, isText := strings.CutPrefix(ref, textRef); isText {
		return fmt.Sprintf("xpath=//body//*[text()[normalize-space()=%q]]/"+wholeShape, strings.TrimSpace(text))
	}
	return "@" + ref
}

func (a agentBrowser) use(tool string, args harness.Args) Call {
	return a.call("agent_browser_"+tool, args)
}

func (a agentBrowser) on(tool, ref string) Call {
	return a.use(tool, harness.Args{"selector": at(ref)})
}

func (a agentBrowser) batch(commands ...[]string) Call {
	return a.use("batch", harness.Args{"commands": commands, "bail": true, "omitCommand": true})
}

func (a agentBrowser) open(url string) Call { return a.use("open", harness.Args{"url": url}) }

func (a agentBrowser) look(_ string, try int) Call {
	return a.use("snapshot", harness.Args{"interactive": try == 0})
}

func (a agentBrowser) click(ref, button string, count int) Call {
	switch {
	case button != "":
		return a.batch([]string{"hover", at(ref)}, []string{"mouse", "down", button}, []string{"mouse", "up", button})
	case count == 2:
		return a.batch([]string{"click", at(ref)}, []string{"dblclick", at(ref)}) // Its double click is only the second half of one.
	}
	return a.inView(ref, func() Call { return a.on("click", ref) })
}

// inView follows the advice of a click that was refused.
func (a agentBrowser) inView(ref string, click func() Call) Call {
	call := click()
	if call.Failed && (strings.Contains(call.Raw, "covered") || strings.Contains(call.Raw, "viewport")) {
		a.batch([]string{"scrollintoview", at(ref)}, []string{"scroll", "down", "100"})
		return click()
	}
	return call
}

// follow pauses, as the click replies before a navigation has begun.
func (a agentBrowser) follow(ref string) Call {
	return a.inView(ref, func() Call {
		return a.batch([]string{"click", at(ref)}, []string{"wait", "100"}, []string{"wait", "--load", "load"})
	})
}

func (a agentBrowser) hover(ref string) Call { return a.on("hover", ref) }

func (a agentBrowser) fill(fields []peerField) Call {
	var commands [][]string
	for _, f := range fields {
		switch f.role {
		case "combobox":
			commands = append(commands, []string{"select", at(f.ref), f.value})
		case "radio", "checkbox":
			commands = append(commands, []string{"check", at(f.ref)})
		default:
			commands = append(commands, []string{"fill", at(f.ref), f.value})
		}
	}
	return a.batch(commands...)
}

func (a agentBrowser) enter(ref, text string) Call {
	return a.batch([]string{"fill", at(ref), text}, []string{"press", "Enter"}, []string{"wait", "100"})
}

// insert pastes into Monaco, which indents what is inserted. CodeMirror 5 takes no paste from it.
func (a agentBrowser) insert(ref, text string) Call {
	commands := [][]string{{"focus", at(ref)}, {"press", "Control+a"}}
	if strings.Contains(a.p.Calls[a.p.current].Raw, `textbox "Editor content`) {
		return a.batch(append(commands, []string{"clipboard", "write", text}, []string{"clipboard", "paste"})...)
	}
	return a.batch(append(commands, []string{"keyboard", "inserttext", text})...)
}

func (a agentBrowser) typeKeys(text string, enter bool) Call {
	if enter {
		return a.batch([]string{"keyboard", "type", text}, []string{"press", "Enter"})
	}
	return a.use("keyboard_type", harness.Args{"text": text})
}

func (a agentBrowser) press(keys ...string) Call {
	var commands [][]string
	for _, key := range keys {
		commands = append(commands, []string{"press", key})
	}
	return a.batch(commands...)
}

// upload takes only a file input. Where a button hides that, it is allowed the selector that any model would guess.
func (a agentBrowser) upload(ref, path string) Call {
	call := a.use("upload", harness.Args{"selector": at(ref), "files": []string{path}})
	if call.Failed {
		return a.use("upload", harness.Args{"selector": "input[type=file]", "files": []string{path}})
	}
	return call
}

func (a agentBrowser) drag(from, to string) Call {
	return a.use("drag", harness.Args{"source": at(from), "target": at(to)})
}

func (a agentBrowser) box(ref string) (box [4]float64) {
	reply := a.p.must(a.on("get_box", ref))
	for i, name := range []string{"x", "y", "width", "height"} {
		box[i], _ = strconv.ParseFloat(firstGroup(`\b`+regexp.QuoteMeta(name)+`\W+?(-?[\d.]+)`, reply), 64)
	}
	return box
}

func (a agentBrowser) dragBetween(from, to [2]float64, _ bool) Call {
	move := func(part float64) []string {
		return []string{"mouse", "move", fmt.Sprintf("%.0f", from[0]+(to[0]-from[0])*part), fmt.Sprintf("%.0f", from[1]+(to[1]-from[1])*part)}
	}
	return a.batch(move(0), []string{"mouse", "down"}, move(.1), move(.5), move(.95), move(1), []string{"wait", "100"}, move(1), []string{"mouse", "up"})
}

func (a agentBrowser) scrollToEnd(string) Call {
	return a.batch([]string{"mouse", "move", "400", "300"}, []string{"mouse", "wheel", "1000000"}, []string{"wait", "200"})
}

func (a agentBrowser) waitFor(text string) Call {
	return a.use("wait_for_text", harness.Args{"text": text, "waitTimeoutMs": 30_000})
}

func (a agentBrowser) screenshot() Call { return a.use("screenshot", harness.Args{}) }
