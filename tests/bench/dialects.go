//go:build linux

package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"spyglass/tests/driver"
)

// tree finds refs in the peers' snapshots, which are all indented trees.
type tree struct{ ref *regexp.Regexp }

// FindRef prefers a control's line, and then a whole name. Text with no ref of its own has its nearest ancestor's.
func (t tree) FindRef(reply, label string, field bool) string {
	lines := strings.Split(reply, "\n")
	var hits []int
	for i, line := range lines {
		if strings.Contains(line, label) {
			hits = append(hits, i)
		}
	}
	merit := func(i int) (merit int) {
		if driver.NamesRole(lines[i], field) {
			merit += 2
		}
		if strings.Contains(lines[i], `"`+label+`"`) {
			merit++
		}
		return merit
	}
	slices.SortStableFunc(hits, func(a, b int) int { return merit(b) - merit(a) })
	for _, hit := range hits {
		depth := len(lines[hit])
		for _, line := range slices.Backward(lines[:hit+1]) {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			if indent >= depth {
				continue
			}
			if match := t.ref.FindStringSubmatch(line); match != nil {
				return match[1]
			}
			depth = indent
		}
	}
	return ""
}

type playwright struct{ tree }

func newPlaywright() driver.Dialect { return playwright{tree{regexp.MustCompile(`\[ref=(\w+)\]`)}} }

func (playwright) Perform(call driver.Call, a driver.Action) driver.Reply {
	switch a.Verb {
	case driver.Open:
		return call("browser_navigate", driver.Arguments{"url": a.Text})
	case driver.Click, driver.Check:
		return call("browser_click", driver.Arguments{"target": a.Ref})
	case driver.Hover:
		return call("browser_hover", driver.Arguments{"target": a.Ref})
	case driver.Fill:
		return call("browser_type", driver.Arguments{"target": a.Ref, "text": a.Text})
	case driver.Type:
		return call("browser_type", driver.Arguments{"target": a.Ref, "text": a.Text, "slowly": true})
	case driver.Select:
		return call("browser_select_option", driver.Arguments{"target": a.Ref, "values": []string{a.Text}})
	case driver.Drag:
		return call("browser_drag", driver.Arguments{"startTarget": a.Ref, "endTarget": a.Text})
	case driver.Upload:
		call("browser_click", driver.Arguments{"target": a.Ref})
		return call("browser_file_upload", driver.Arguments{"paths": []string{a.Text}})
	case driver.Press:
		return call("browser_press_key", driver.Arguments{"key": a.Text})
	case driver.Accept:
		return call("browser_handle_dialog", driver.Arguments{"accept": true})
	case driver.NewestTab:
		return call("browser_tabs", driver.Arguments{"action": "select", "index": 1})
	default:
		return call("browser_snapshot", driver.Arguments{})
	}
}

// devTools names its page in every call.
type devTools struct {
	tree
	page int
}

func newDevTools() driver.Dialect { return &devTools{tree{regexp.MustCompile(`uid=(\w+)`)}, 1} }

var listedPage = regexp.MustCompile(`(?m)^(\d+):`)

func (d *devTools) Perform(call driver.Call, a driver.Action) driver.Reply {
	onPage := func(tool string, arguments driver.Arguments) driver.Reply {
		arguments["pageId"] = d.page
		return call(tool, arguments)
	}
	switch a.Verb {
	case driver.Open:
		return onPage("navigate_page", driver.Arguments{"url": a.Text})
	case driver.Click, driver.Check:
		return onPage("click", driver.Arguments{"uid": a.Ref})
	case driver.Hover:
		return onPage("hover", driver.Arguments{"uid": a.Ref})
	case driver.Fill, driver.Select:
		return onPage("fill", driver.Arguments{"uid": a.Ref, "value": a.Text})
	case driver.Type:
		onPage("click", driver.Arguments{"uid": a.Ref})
		return onPage("type_text", driver.Arguments{"text": a.Text})
	case driver.Drag:
		return onPage("drag", driver.Arguments{"from_uid": a.Ref, "to_uid": a.Text})
	case driver.Upload:
		return onPage("upload_file", driver.Arguments{"uid": a.Ref, "filePaths": []string{a.Text}})
	case driver.Press:
		return onPage("press_key", driver.Arguments{"key": a.Text})
	case driver.Accept:
		return onPage("handle_dialog", driver.Arguments{"action": "accept"})
	case driver.NewestTab:
		pages := call("list_pages", driver.Arguments{})
		for _, match := range listedPage.FindAllStringSubmatch(pages.Text, -1) {
			id, _ := strconv.Atoi(match[1])
			d.page = max(d.page, id)
		}
		return pages
	case driver.LookCloser:
		return onPage("take_snapshot", driver.Arguments{"verbose": true})
	default:
		return onPage("take_snapshot", driver.Arguments{})
	}
}

type agentBrowser struct{ tree }

func newAgentBrowser() driver.Dialect { return agentBrowser{tree{regexp.MustCompile(`ref=(e\d+)`)}} }

func (agentBrowser) Perform(call driver.Call, a driver.Action) driver.Reply {
	sameName, selector := "agent_browser_"+string(a.Verb), "@"+a.Ref
	switch a.Verb {
	case driver.Open:
		return call(sameName, driver.Arguments{"url": a.Text})
	case driver.Click, driver.Check, driver.Hover:
		return call(sameName, driver.Arguments{"selector": selector})
	case driver.Fill, driver.Type:
		return call(sameName, driver.Arguments{"selector": selector, "text": a.Text})
	case driver.Select:
		return call(sameName, driver.Arguments{"selector": selector, "values": []string{a.Text}})
	case driver.Drag:
		return call(sameName, driver.Arguments{"source": selector, "target": "@" + a.Text})
	case driver.Upload:
		return call(sameName, driver.Arguments{"selector": selector, "files": []string{a.Text}})
	case driver.Press:
		return call(sameName, driver.Arguments{"key": a.Text})
	case driver.Accept:
		return call("agent_browser_dialog_accept", driver.Arguments{})
	case driver.NewestTab:
		return call("agent_browser_tab_switch", driver.Arguments{"tab": "t2"})
	default:
		return call("agent_browser_snapshot", driver.Arguments{"interactive": a.Verb == driver.ListControls})
	}
}
