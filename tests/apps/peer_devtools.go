//go:build linux

package apps

import (
	"regexp"
	"slices"

	"spyglass/tests/harness"
)

type devTools struct{ tools }

// DevTools is Chrome DevTools MCP.
func DevTools(p *Player) Peer { return devTools{tools{p}} }

func (d devTools) onPage(tool string, args harness.Args) Call {
	args["pageId"] = 1
	return d.call(tool, args)
}

func (d devTools) open(url string) Call { return d.onPage("navigate_page", harness.Args{"url": url}) }

// look counts as no call after an action that could have included the snapshot. Only a verbose one has rows.
func (d devTools) look(_ string, try int) Call {
	verbose, calls := try%2 == 1 || try == looksForTarget, d.p.Calls
	included := !verbose && len(calls) > 0 && slices.Contains([]string{"click", "hover", "fill", "fill_form", "press_key", "drag", "upload_file"}, calls[len(calls)-1].Tool)
	call := d.onPage("take_snapshot", harness.Args{"verbose": verbose})
	d.p.Calls[len(d.p.Calls)-1].Free = included
	return call
}

func (d devTools) click(ref, button string, count int) Call {
	call := d.onPage("click", harness.Args{"uid": ref, "dblClick": count == 2})
	if button == "right" && !call.Failed {
		return d.press("ContextMenu")
	}
	return call
}

func (d devTools) follow(ref string) Call { return d.click(ref, "", 1) }

func (d devTools) hover(ref string) Call { return d.onPage("hover", harness.Args{"uid": ref}) }

func (d devTools) fill(fields []peerField) Call {
	var all []harness.Args
	for _, f := range fields {
		all = append(all, harness.Args{"uid": f.ref, "value": f.value})
	}
	return d.onPage("fill_form", harness.Args{"elements": all})
}

func (d devTools) enter(ref, text string) Call {
	if call := d.onPage("fill", harness.Args{"uid": ref, "value": text}); call.Failed {
		return call
	}
	return d.press("Enter")
}

// insert has only fill, which types.
func (d devTools) insert(ref, text string) Call {
	hasFocus := regexp.MustCompile(`uid=` + ref + ` .* focused`).MatchString(d.p.Calls[d.p.current].Raw)
	if hasFocus { // An editor's own field may lie under its text, where no click or fill reaches it.
		d.press("Control+a")
		return d.typeKeys(text, false)
	}
	if call := d.click(ref, "", 1); call.Failed {
		return call
	}
	d.press("Control+a")
	return d.onPage("fill", harness.Args{"uid": ref, "value": text})
}

func (d devTools) typeKeys(text string, enter bool) Call {
	args := harness.Args{"text": text}
	if enter {
		args["submitKey"] = "Enter"
	}
	return d.onPage("type_text", args)
}

func (d devTools) press(keys ...string) (last Call) {
	for _, key := range keys {
		last = d.onPage("press_key", harness.Args{"key": key})
	}
	return last
}

func (d devTools) upload(ref, path string) Call {
	return d.onPage("upload_file", harness.Args{"uid": ref, "filePaths": []string{path}})
}

func (d devTools) drag(from, to string) Call {
	return d.onPage("drag", harness.Args{"from_uid": from, "to_uid": to})
}

func (d devTools) box(string) [4]float64 {
	d.lacks("drag to a point")
	return [4]float64{}
}

func (d devTools) dragBetween(_, _ [2]float64, _ bool) Call { return d.lacks("drag to a point") }

// scrollToEnd has only keys, which a click in the region sends there.
func (d devTools) scrollToEnd(ref string) Call {
	d.click(ref, "", 1)
	return d.press("Control+End")
}

func (d devTools) waitFor(text string) Call {
	call := d.onPage("wait_for", harness.Args{"text": []string{text}, "timeout": 30_000})
	d.p.takeAsSnapshot()
	return call
}

func (d devTools) screenshot() Call { return d.onPage("take_screenshot", harness.Args{}) }
