package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// act writes what a call does.
func (t *playwrightTest) act(c call) error {
	args, js := c.arguments, inPlaywright.value
	if c.returns {
		t.read(c)
		return nil
	}
	switch c.operation {
	case navigate:
		t.add("await %s.goto(%s);", t.page, js(withScheme(args["url"])))
	case newTab:
		t.newTab(c)
	case switchTab:
		t.add("await %s.bringToFront();", t.page)
	case closeTab:
		t.add("await %s.close();", pageVariable(plainText(args["tab"])))
	case "browser_back":
		t.add("await %s.goBack();", t.page)
	case "browser_forward":
		t.add("await %s.goForward();", t.page)
	case "browser_reload":
		t.add("await %s.reload();", t.page)
	case "browser_set_viewport":
		t.add("await %s.setViewportSize(%s);", t.page, js(map[string]any{"width": args["width"], "height": args["height"]}))
	case waitFor, expect, "browser_wait_for_text":
		t.wait(args)
	case evaluate:
		t.add("%s;", t.evaluation(args))
	case savePDF:
		t.add("await %s.pdf({ path: test.info().outputPath('page.pdf') });", t.page)
	default:
		return t.input(c)
	}
	return nil
}

// withScheme completes an address as a navigation does.
func withScheme(address any) any {
	if written := plainText(address); !strings.Contains(written, ":/") && !strings.HasPrefix(written, "about:") {
		found, _ := address.(text)
		return append(literal("https://"), found...)
	}
	return address
}

func (t *playwrightTest) newTab(c call) {
	if len(c.opens) > 0 && c.opens[0] != "t1" {
		t.page = pageVariable(c.opens[0])
		t.add("const %s = await context.newPage();", t.page)
	}
	if c.arguments["url"] != nil {
		t.add("await %s.goto(%s);", t.page, inPlaywright.value(withScheme(c.arguments["url"])))
	}
}

func (t *playwrightTest) wait(args map[string]any) {
	if args["network_idle"] == true {
		t.add("await %s.waitForLoadState('networkidle');", t.page)
	} else if args["state"] == "hidden" {
		args = with(args, "gone", true)
	}
	t.expect(args)
}

func (t *playwrightTest) evaluation(args map[string]any) string {
	if args["selector"] != nil {
		return "await " + t.locator(args["selector"]) + ".evaluate((element, code) => (0, eval)(`(${code})`)(element), " + inPlaywright.value(args["expression"]) + ")"
	}
	return "await " + t.page + ".evaluate((code) => { const value = (0, eval)(code); return typeof value === 'function' ? value() : value; }, " + inPlaywright.value(args["expression"]) + ")"
}

// read checks that what was read is there. Its value is data, which may differ next time.
func (t *playwrightTest) read(c call) {
	place := c.arguments["selector"]
	if place == nil {
		place = c.arguments["each"]
	}
	switch {
	case c.operation == evaluate:
		t.add("expect(%s).toBeDefined();", t.evaluation(c.arguments))
	case place != nil:
		t.add("await expect(%s.first()).toBeAttached();", t.locator(place))
	}
}

func (t *playwrightTest) input(c call) error {
	args, js := c.arguments, inPlaywright.value
	switch c.operation {
	case click, download:
		t.point("click", args)
	case "browser_hover":
		t.point("hover", args)
	case check:
		t.check(args["selector"], args["checked"])
	case "browser_fill":
		t.fill(args["selector"], args["value"])
	case "browser_select_option":
		t.choose(args["selector"], args["values"])
	case "browser_fill_form":
		fields, _ := args["fields"].([]any)
		for _, field := range fields {
			entry, _ := field.(map[string]any)
			t.fill(entry["selector"], entry["value"])
			args = with(args, "selector", entry["selector"])
		}
	case "browser_type":
		t.keys(args["selector"], "pressSequentially", "type", typedValue(args["text"]))
	case "browser_press_key":
		t.keys(args["selector"], "press", "press", js(args["key"]))
	case "browser_upload":
		t.upload(args["selector"], js(args["paths"]))
	case "browser_drag":
		return t.drag(args)
	case "browser_scroll":
		t.scroll(args)
	default:
		return errors.New("it has no such action")
	}
	if args["submit"] == true {
		t.submit(args["selector"])
	}
	return nil
}

func (t *playwrightTest) submit(field any) {
	if tag := elementOf(field).Look.Tag; tag == "textarea" || tag == "select" {
		t.add("await %s.evaluate((field) => field.form.requestSubmit());", t.locator(field))
	} else {
		t.keys(field, "press", "press", "'Enter'")
	}
}

func (t *playwrightTest) keys(on any, ofLocator, ofKeyboard, argument string) {
	if on == nil {
		t.add("await %s.keyboard.%s(%s);", t.page, ofKeyboard, argument)
	} else {
		t.add("await %s.%s(%s);", t.locator(on), ofLocator, argument)
	}
}

func (t *playwrightTest) point(method string, args map[string]any) {
	options := map[string]any{}
	for ours, theirs := range map[string]string{"button": "button", "count": "clickCount", "modifiers": "modifiers", "hold_ms": "delay"} {
		options = with(options, theirs, args[ours])
	}
	if args["selector"] != nil && args["x"] != nil {
		options["position"] = map[string]any{"x": args["x"], "y": args["y"]}
	}
	written := ""
	if len(options) > 0 {
		written = inPlaywright.value(options)
	}
	if args["selector"] != nil {
		t.add("await %s.%s(%s);", t.locator(args["selector"]), method, written)
		return
	}
	t.add("await %s.mouse.%s(%s);", t.page, strings.Replace(method, "hover", "move", 1), strings.TrimSuffix(fmt.Sprintf("%v, %v, %s", args["x"], args["y"], written), ", "))
}

// fill does by an element's kind what browser_fill does.
func (t *playwrightTest) fill(field, value any) {
	e, locator := elementOf(field), t.locator(field)
	switch {
	case e.Look.Tag == "select" || (e.Role == "combobox" && e.Look.Tag != "input"):
		t.choose(field, []any{value})
	case e.Role == "checkbox" || e.Role == "radio" || e.Role == "switch" || strings.HasPrefix(e.Role, "menuitem"):
		t.check(field, value)
	case isField(e) && e.Role != "slider" && !e.Look.Editor || e.Look.Tag == "input":
		t.add("await %s.fill(%s);", locator, typedValue(value))
	default:
		t.add("await %s.click();", locator)
		t.add("await %s.keyboard.press('ControlOrMeta+a');", t.page)
		t.add("await %s.keyboard.insertText(%s);", t.page, typedValue(value))
	}
}

func (t *playwrightTest) check(box, value any) {
	method, locator := "check", t.locator(box)
	if written := strings.ToLower(plainText(value)); written == "false" || written == "no" || written == "off" || written == "0" {
		method = "uncheck"
	}
	if !elementOf(box).Unseen {
		t.add("await %s.%s();", locator, method)
		return
	}
	// A styled box hides its input, which Playwright would wait to see.
	t.add("await %s.evaluate((box) => box.checked === %t || box.click());", locator, method == "check")
}

func (t *playwrightTest) choose(list, values any) {
	options, _ := values.([]any)
	if elementOf(list).Look.Tag == "select" {
		t.add("await %s.selectOption(%s);", t.locator(list), inPlaywright.value(values))
		return
	}
	for _, option := range options {
		t.add("await %s.click();", t.locator(list))
		t.add("await %s.getByRole('option', { name: %s }).first().click();", t.page, inPlaywright.value(option))
	}
}

func (t *playwrightTest) upload(to any, paths string) {
	if elementOf(to).Look.Type == "file" {
		t.add("await %s.setInputFiles(%s);", t.locator(to), paths)
		return
	}
	chooser := t.promise("chooser", t.page+".waitForEvent('filechooser')")
	t.add("await %s.click();", t.locator(to))
	t.add("await (await %s).setFiles(%s);", chooser, paths)
}

func (t *playwrightTest) drag(args map[string]any) error {
	if args["selector"] == nil || args["to_selector"] == nil {
		return errors.New("it drags by points")
	}
	options := map[string]any{"steps": 10}
	if args["x"] != nil {
		options["sourcePosition"] = map[string]any{"x": args["x"], "y": args["y"]}
	}
	if args["to_x"] != nil {
		options["targetPosition"] = map[string]any{"x": args["to_x"], "y": args["to_y"]}
	}
	t.add("await %s.dragTo(%s, %s);", t.locator(args["selector"]), t.locator(args["to_selector"]), inPlaywright.value(options))
	return nil
}

func (t *playwrightTest) scroll(args map[string]any) {
	if args["selector"] != nil && args["direction"] == nil && args["pixels"] == nil {
		t.add("await %s.scrollIntoViewIfNeeded();", t.locator(args["selector"]))
		return
	}
	if args["selector"] != nil {
		t.add("await %s.hover();", t.locator(args["selector"]))
	}
	pixels := fmt.Sprint(cmp.Or(args["pixels"], any(600)))
	deltas := map[any]string{"up": "0, -" + pixels, "left": "-" + pixels + ", 0", "right": pixels + ", 0", "top": "0, -1e6", "bottom": "0, 1e6"}
	t.add("await %s.mouse.wheel(%s);", t.page, cmp.Or(deltas[args["direction"]], "0, "+pixels))
}
