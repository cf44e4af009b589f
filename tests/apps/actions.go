//go:build linux

package apps

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"spyglass/tests/harness"
)

// on calls a tool on a target, with any other arguments.
func (p *Player) on(tool string, target Target, others harness.Args) string {
	p.t.Helper()
	return p.act(tool, func() harness.Args {
		p.t.Helper()
		args := harness.Args{"ref": p.fieldRef(target)}
		maps.Copy(args, others)
		return args
	})
}

func (p *Player) fieldRef(target Target) string {
	p.t.Helper()
	ref := p.ref(target)
	if target.drawn {
		p.isDrawn = map[string]bool{ref: true}
	}
	return ref
}

func (p *Player) open(path string) {
	p.t.Helper()
	p.current = len(p.Calls)
	p.call("browser_navigate", harness.Args{"url": p.URL + path})
}

func (p *Player) click(target Target) {
	p.t.Helper()
	p.on("browser_click", target, nil)
}

func (p *Player) doubleClick(target Target) {
	p.t.Helper()
	p.on("browser_click", target, harness.Args{"count": 2})
}

func (p *Player) rightClick(target Target) {
	p.t.Helper()
	p.on("browser_click", target, harness.Args{"button": "right"})
}

func (p *Player) hover(target Target) {
	p.t.Helper()
	p.on("browser_hover", target, nil)
}

func (p *Player) check(target Target) {
	p.t.Helper()
	p.on("browser_check", target, nil)
}

func (p *Player) fill(target Target, value string) {
	p.t.Helper()
	p.on("browser_fill", target, harness.Args{"value": value})
}

// fillEditor is fill, for a field that a code editor draws.
func (p *Player) fillEditor(target Target, value string) {
	p.t.Helper()
	p.inEditor = true
	p.fill(target, value)
	p.inEditor = false
}

// enter fills a field and presses Enter.
func (p *Player) enter(target Target, value string) {
	p.t.Helper()
	p.on("browser_fill", target, harness.Args{"value": value, "submit": true})
}

func (p *Player) choose(target Target, option string) {
	p.t.Helper()
	p.on("browser_select_option", target, harness.Args{"values": []string{option}})
}

// typeLine types at the caret, and presses Enter.
func (p *Player) typeLine(text string) {
	p.t.Helper()
	p.call("browser_type", harness.Args{"text": text, "submit": true})
}

func (p *Player) selectText(target Target, text string) {
	p.t.Helper()
	p.on("browser_select_text", target, harness.Args{"text": text})
}

func (p *Player) press(key string) {
	p.t.Helper()
	p.call("browser_press_key", harness.Args{"key": key})
}

func (p *Player) drag(from, to Target) {
	p.t.Helper()
	p.act("browser_drag", func() harness.Args { return harness.Args{"ref": p.ref(from), "to_ref": p.ref(to)} })
}

// upload attaches a new file with this content.
func (p *Player) upload(target Target, name, content string) {
	p.t.Helper()
	path := filepath.Join(p.files, name)
	must(p.t, os.WriteFile(path, []byte(content), 0o600))
	p.uploaded = path
	p.on("browser_upload", target, harness.Args{"paths": []string{path}})
}

// entry is a field of a form, and the value to give it.
type entry struct {
	target Target
	value  string
}

func (p *Player) fillForm(entries ...entry) {
	p.t.Helper()
	p.form(entries, false)
}

// submitForm needs the button only for a peer: none has a tool that sends a form.
func (p *Player) submitForm(send Target, entries ...entry) {
	p.t.Helper()
	if p.form(entries, true); p.peer != nil {
		p.submitting = true
		p.click(send)
		p.submitting = false
	}
}

func (p *Player) form(entries []entry, submit bool) {
	p.t.Helper()
	p.act("browser_fill_form", func() harness.Args {
		p.t.Helper()
		var fields []harness.Args
		for _, e := range entries {
			fields = append(fields, harness.Args{"ref": p.fieldRef(e.target), "value": e.value})
		}
		return harness.Args{"fields": fields, "submit": submit}
	})
}

// ifPeer plays the steps that a model would add for a server whose tools leave them to it.
func (p *Player) ifPeer(steps func()) {
	if p.peer != nil {
		steps()
	}
}

// waitFor waits for a text, unless the last reply has shown it.
func (p *Player) waitFor(text string) {
	p.t.Helper()
	if !strings.Contains(withoutRemovals(p.Calls[len(p.Calls)-1].Reply), text) {
		p.call("browser_wait_for_text", harness.Args{"text": text, "timeout_ms": 30_000})
	}
}

// read takes the answer from the latest reply that a pattern matches: its first group.
func (p *Player) read(pattern string) {
	p.t.Helper()
	for _, call := range slices.Backward(p.Calls[p.current:]) {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(withoutRemovals(call.Reply)); match != nil {
			p.Answer = match[1]
			return
		}
	}
	p.t.Fatalf("no reply matches %s", pattern)
}

// firstGroup returns what a pattern's first group matches in a text, or "".
func firstGroup(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
