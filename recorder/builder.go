package recorder

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"spyglass/browser/steplog"
	"spyglass/internal/fault"
)

// The operations that a recording adds, or treats in a way of its own.
const (
	navigate  = "browser_navigate"
	click     = "browser_click"
	download  = "browser_download"
	evaluate  = "browser_evaluate"
	extract   = "browser_extract"
	waitFor   = "browser_wait_for"
	expect    = "browser_expect"
	printPage = "browser_pdf"
	savePDF   = "browser_save_pdf"
	clipboard = "browser_clipboard"
	dialog    = "browser_dialog"
	check     = "browser_check"
	newTab    = "browser_tab_new"
	switchTab = "browser_tab_switch"
	closeTab  = "browser_tab_close"
)

// builder makes calls of steps, for a session that starts with no tab.
type builder struct {
	*Recording
	values *values
	checks *checks
	// tabs maps the recorded session's tabs to the fresh one's. active is one of the former.
	tabs   map[string]string
	active string
}

func (b *builder) build(steps []steplog.Step) error {
	for i, step := range steps {
		if step.Operation == switchTab {
			continue // The next step says which tab it needs.
		}
		b.values.begin(step)
		if err := b.reachTab(step); err != nil {
			return err
		}
		arguments, err := b.values.substitute(step.Arguments)
		if err != nil {
			return fault.New(fault.InvalidArgument, "Step %d (%s) can't be replayed: %w.", step.Number, step.Operation, err)
		}
		if step.Operation == closeTab {
			tab, _ := step.Arguments["tab"].(string)
			if arguments["tab"] = b.tabs["t"+strings.TrimPrefix(tab, "t")]; arguments["tab"] == "" {
				continue // The script never opens it.
			}
		}
		c := call{step: step, operation: step.Operation, arguments: arguments, returns: step.Kind == steplog.Read}
		if c.operation == printPage {
			c.operation = savePDF
			delete(arguments, "path") // A run's files have a folder of their own.
		}
		b.warnOfNumbers(c)
		b.addWaits(&c, steps[:i], steps[i+1:])
		b.addWithDownloads(c)
		b.Steps = append(b.Steps, step.Number)
	}
	if len(b.calls) == 0 {
		return fault.New(fault.InvalidArgument, "The range of steps only switches or closes tabs. Give an earlier from_step.")
	}
	return nil
}

// reachTab goes to the tab that a step began in, or opens its page if no recorded step did.
func (b *builder) reachTab(step steplog.Step) error {
	tab, opensPage := step.Before.Tab, step.Arguments["url"] != nil && step.Kind == steplog.Navigation
	switch {
	case tab == "" || tab == b.active || step.Operation == newTab || step.Operation == closeTab:
		return nil
	case b.tabs[tab] != "":
		b.active = tab
		b.add(call{step: step, operation: switchTab, arguments: map[string]any{"tab": b.tabs[tab]}})
		return nil
	case opensPage && len(b.tabs) == 0:
		b.active, b.tabs[tab] = tab, "t1"
		return nil
	}
	c := call{step: step, operation: newTab, arguments: map[string]any{}}
	if len(b.tabs) == 0 {
		c.operation = navigate
	}
	if !opensPage {
		if !strings.HasPrefix(step.Before.URL, "http") {
			return fault.New(fault.InvalidArgument, "Step %d (%s) can't be replayed: it begins on a page that has no address. Give an earlier from_step.", step.Number, step.Operation)
		}
		address, err := b.values.inAddress(step.Before.URL)
		if c.arguments["url"] = address; err != nil {
			return fault.New(fault.InvalidArgument, "The page that step %d begins on can't be opened again: %w.", step.Number, err)
		}
	}
	c.opens, b.active = b.open([]string{tab}), tab
	b.add(c)
	return nil
}

func (b *builder) open(tabs []string) (fresh []string) {
	for _, tab := range tabs {
		if b.tabs[tab] == "" {
			b.tabs[tab] = "t" + strconv.Itoa(len(b.tabs)+1)
			fresh = append(fresh, b.tabs[tab])
		}
	}
	return fresh
}

func (b *builder) add(c call) {
	c.tab = cmp.Or(b.tabs[b.active], "t1")
	b.calls = append(b.calls, c)
}

// addWaits gives a call its check, and stands in for the time that the recorded caller took between calls.
func (b *builder) addWaits(c *call, earlier, later []steplog.Step) {
	step := c.step
	if step.Kind == steplog.Action && c.arguments["expect"] == nil && step.Effects.Downloads == 0 {
		if expected := b.checks.of(step, later); len(expected) > 0 {
			c.arguments["expect"] = expected
		} else if step.Effects.PutOff && step.LastText() == "" {
			b.warn("Step %d has no check: its %s request is like one that the page sends by itself. If the step saves something, give it an expect.", step.Number, step.Effects.Write)
		}
	}
	feedsRead := len(later) > 0 && later[0].Kind == steplog.Read && step.Effects.Changed && step.Before == step.After && c.arguments["expect"] == nil
	if takesOptions := acts(step) && step.Summary != "" || step.Kind == steplog.Navigation; takesOptions && (step.Effects.Slow || (feedsRead && step.Kind == steplog.Action)) {
		c.arguments["slow"] = true
	}
	if step.Operation == waitFor && step.Arguments["url"] != nil {
		address, _ := c.arguments["url"].(text)
		c.operation, c.arguments["url"] = expect, append(address, segment{literal: "*"})
	}
	if step.Operation == extract && len(earlier) > 0 && earlier[len(earlier)-1].Effects.Drifted && c.arguments["each"] != nil {
		b.add(call{step: step, operation: waitFor, arguments: map[string]any{"selector": c.arguments["each"]}})
	}
}

func (b *builder) addWithDownloads(c call) {
	downloads := c.step.Effects.Downloads
	if c.operation == download {
		downloads = max(0, downloads-1)
	}
	if keys := slices.Collect(maps.Keys(c.step.Arguments)); downloads > 0 && c.operation == click && slices.Equal(keys, []string{"selector"}) {
		c.operation = download
		downloads--
	}
	opened := c.step.Effects.Tabs
	if len(b.tabs) == 0 {
		opened = []string{c.step.After.Tab} // The recorded session may have had others.
	}
	c.opens = b.open(opened)
	b.add(c)
	if b.active = ""; b.tabs[c.step.After.Tab] != "" {
		b.active = c.step.After.Tab
	}
	for range downloads {
		b.add(call{step: c.step, operation: download, arguments: map[string]any{}})
	}
}
