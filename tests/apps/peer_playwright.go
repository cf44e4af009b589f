//go:build linux

package apps

import (
	"regexp"
	"strconv"

	"spyglass/tests/harness"
)

type playwright struct{ tools }

// Playwright needs its vision tools, for a canvas and a wheel.
func Playwright(p *Player) Peer { return playwright{tools{p}} }

func (w playwright) open(url string) Call {
	return w.call("browser_navigate", harness.Args{"url": url})
}

func (w playwright) look(name string, try int) Call {
	if name != "" && try == 0 {
		return w.call("browser_find", harness.Args{"text": name})
	}
	return w.call("browser_snapshot", harness.Args{})
}

func (w playwright) click(ref, button string, count int) Call {
	args := harness.Args{"target": ref, "doubleClick": count == 2}
	if button != "" {
		args["button"] = button
	}
	return w.call("browser_click", args)
}

func (w playwright) follow(ref string) Call { return w.click(ref, "", 1) }

func (w playwright) hover(ref string) Call {
	return w.call("browser_hover", harness.Args{"target": ref})
}

func (w playwright) fill(fields []peerField) Call {
	var all []harness.Args
	for _, f := range fields {
		kind := f.role
		if kind != "combobox" && kind != "radio" && kind != "checkbox" {
			kind = "textbox"
		}
		all = append(all, harness.Args{"target": f.ref, "name": f.name, "type": kind, "value": f.value})
	}
	return w.call("browser_fill_form", harness.Args{"fields": all})
}

func (w playwright) enter(ref, text string) Call {
	return w.call("browser_type", harness.Args{"target": ref, "text": text, "submit": true})
}

// insert focuses by typing nothing, as an editor's own field lies under its text.
func (w playwright) insert(ref, text string) Call {
	if call := w.call("browser_type", harness.Args{"target": ref, "text": "", "slowly": true}); call.Failed {
		return call
	}
	w.press("Control+a")
	return w.call("browser_type", harness.Args{"target": ref, "text": text})
}

// typeKeys needs a target, and a snapshot marks the one that has the focus.
func (w playwright) typeKeys(text string, enter bool) Call {
	w.p.peerLooks("", 1)
	call := w.call("browser_type", harness.Args{"target": focusedRef(w.p.Calls[len(w.p.Calls)-1].Raw), "text": text, "slowly": true})
	if enter && !call.Failed {
		return w.press("Enter") // With submit it would look for its target again, which the typing may have replaced.
	}
	return call
}

func focusedRef(snapshot string) (ref string) {
	for _, match := range activeLine.FindAllStringSubmatch(snapshot, -1) {
		ref = match[1]
	}
	return ref
}

var activeLine = regexp.MustCompile(`\[active\].*\[ref=(\w+)\]`)

func (w playwright) press(keys ...string) (last Call) {
	for _, key := range keys {
		last = w.call("browser_press_key", harness.Args{"key": key})
	}
	return last
}

func (w playwright) upload(ref, path string) Call {
	if call := w.click(ref, "", 1); call.Failed {
		return call
	}
	return w.call("browser_file_upload", harness.Args{"paths": []string{path}})
}

func (w playwright) drag(from, to string) Call {
	return w.call("browser_drag", harness.Args{"startTarget": from, "endTarget": to})
}

func (w playwright) box(ref string) (box [4]float64) {
	if found := parseTree(w.p.must(w.call("browser_snapshot", harness.Args{"target": ref, "boxes": true, "depth": 1}))).children; len(found) > 0 {
		for i, number := range found[len(found)-1].box {
			box[i], _ = strconv.ParseFloat(number, 64)
		}
	}
	w.look("", 1) // A snapshot of a part takes the others' refs away.
	return box
}

func (w playwright) dragBetween(from, to [2]float64, inSteps bool) Call {
	if inSteps {
		move := func(part float64) {
			w.call("browser_mouse_move_xy", harness.Args{"x": from[0] + (to[0]-from[0])*part, "y": from[1] + (to[1]-from[1])*part})
		}
		move(0)
		w.call("browser_mouse_down", harness.Args{})
		move(.2)
		move(.95)
		move(1)
		return w.call("browser_mouse_up", harness.Args{})
	}
	return w.call("browser_mouse_drag_xy", harness.Args{"startX": from[0], "startY": from[1], "endX": to[0], "endY": to[1]})
}

func (w playwright) scrollToEnd(string) Call {
	w.call("browser_mouse_move_xy", harness.Args{"x": 400, "y": 300})
	return w.call("browser_mouse_wheel", harness.Args{"deltaX": 0, "deltaY": 1_000_000})
}

func (w playwright) waitFor(text string) Call {
	return w.call("browser_wait_for", harness.Args{"text": text})
}

func (w playwright) screenshot() Call {
	return w.call("browser_take_screenshot", harness.Args{"type": "png", "scale": "css"})
}
