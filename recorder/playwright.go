package recorder

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"spyglass/browser/steplog"
	"spyglass/internal/fault"
)

var inPlaywright = dialect{quote: func(expression string) string { return "JSON.stringify(" + expression + ")" }}

// playwrightTest writes calls as the lines of a test.
type playwrightTest struct {
	lines []string
	// page is the variable of the tab that the call acts in.
	page string
	// waits counts the promises that have been named.
	waits int
}

// Playwright is the job as a test for @playwright/test. Its passwords come from the environment.
func (r *Recording) Playwright() (string, error) {
	t := &playwrightTest{}
	for _, p := range r.Parameters {
		value := inPlaywright.value(p.Value)
		if p.Secret {
			value = "process.env." + strings.ToUpper(p.Name)
		}
		t.add("const %s = %s;", variable(p), value)
	}
	for i, c := range r.calls {
		t.page = pageVariable(c.tab)
		if err := t.call(c, r.calls[i+1:]); err != nil {
			return "", fault.New(fault.InvalidArgument, "Step %d (%s) has no form in Playwright: %w. Leave it out with skip_steps, or use format=script.", c.step.Number, c.step.Operation, err)
		}
	}
	body, fixtures := strings.Join(t.lines, "\n  "), "page"
	if slices.ContainsFunc(r.calls[1:], func(c call) bool { return len(c.opens) > 0 }) {
		fixtures += ", context"
	}
	return "import { test, expect } from '@playwright/test';\n\ntest('recorded job', async ({ " + fixtures + " }) => {\n  " + body + "\n});\n", nil
}

func pageVariable(tab string) string {
	if tab == "t1" {
		return "page"
	}
	return "page" + strings.TrimPrefix(tab, "t")
}

func (t *playwrightTest) add(format string, args ...any) {
	t.lines = append(t.lines, fmt.Sprintf(format, args...))
}

// promise starts waiting for something before the action that brings it.
func (t *playwrightTest) promise(name, expression string) string {
	t.waits++
	name = fmt.Sprintf("%s%d", name, t.waits)
	t.add("const %s = %s;", name, expression)
	return name
}

// call writes one call. Playwright must be told beforehand of the dialogs, tabs, downloads and requests that follow it.
func (t *playwrightTest) call(c call, later []call) error {
	if c.operation == dialog || (c.operation == download && c.arguments["selector"] == nil) {
		return nil
	}
	group := []call{c}
	for _, next := range later {
		if next.operation != dialog && (next.operation != download || next.arguments["selector"] != nil) {
			break
		}
		group = append(group, next)
	}
	t.answerDialogs(group)
	var after []string
	for _, member := range group {
		after = append(after, t.awaitEvents(member)...)
	}
	if err := t.act(c); err != nil {
		return err
	}
	t.lines = append(t.lines, after...)
	for _, member := range group {
		if len(member.opens) > 0 && member.step.After.Tab != member.step.Before.Tab {
			t.page = pageVariable(member.opens[len(member.opens)-1])
		}
		if check, ok := member.arguments["expect"].(map[string]any); ok {
			t.expect(check)
		}
	}
	return nil
}

func (t *playwrightTest) answerDialogs(group []call) {
	handler := ""
	for _, c := range slices.Backward(group) {
		if c.operation != dialog {
			continue
		}
		answer := "dialog.dismiss()"
		if text := c.arguments["text"]; c.arguments["accept"] == true && text != nil {
			answer = "dialog.accept(" + typedValue(text) + ")"
		} else if c.arguments["accept"] == true {
			answer = "dialog.accept(dialog.defaultValue())"
		}
		if handler != "" {
			answer = "{ " + handler + "; return " + answer + "; }"
		}
		handler = t.page + ".once('dialog', (dialog) => " + answer + ")"
	}
	if handler != "" {
		t.add("%s;", handler)
	}
}

// awaitEvents returns the lines that follow the action.
func (t *playwrightTest) awaitEvents(c call) (after []string) {
	for _, tab := range c.opens {
		if tab != "t1" && c.operation != newTab {
			after = append(after, "const "+pageVariable(tab)+" = await "+t.promise("opening", "context.waitForEvent('page')")+";")
		}
	}
	if c.operation == download {
		after = append(after, "expect(await (await "+t.promise("download", t.page+".waitForEvent('download')")+").failure()).toBeNull();")
	}
	if check, _ := c.arguments["expect"].(map[string]any); check["request"] != nil {
		isIt := "(response) => response.request().method() === " + inPlaywright.value(check["request"])
		after = append(after, "expect((await "+t.promise("response", t.page+".waitForResponse("+isIt+")")+").status()).toBeLessThan(400);")
	}
	return after
}

func (t *playwrightTest) expect(check map[string]any) {
	if pattern, ok := check["url"]; ok {
		written := regexp.QuoteMeta(plainText(pattern))
		t.add("await expect(%s).toHaveURL(new RegExp(%s));", t.page, inPlaywright.value(strings.ReplaceAll(written, `\*`, ".*")+"([?#;]|$)"))
	}
	if check["status"] != nil {
		t.expect(map[string]any{"text": check["status"]})
	}
	scope := t.page
	if check["selector"] != nil {
		scope = t.locator(check["selector"])
	}
	if check["text"] != nil {
		scope += ".getByText(" + inPlaywright.value(check["text"]) + ")"
	}
	switch visible := scope + ".filter({ visible: true })"; {
	case check["count"] != nil:
		t.add("await expect(%s).toHaveCount(%s);", visible, inPlaywright.value(check["count"]))
	case check["gone"] == true:
		t.add("await expect(%s).toHaveCount(0);", visible)
	case scope != t.page:
		t.add("await expect(%s.first()).toBeVisible();", visible)
	}
}

// plainText is a text with the recorded values in it.
func plainText(value any) string {
	found, ok := value.(text)
	if !ok {
		return fmt.Sprint(value)
	}
	var plain strings.Builder
	for _, s := range found {
		if plain.WriteString(s.literal); s.parameter != nil && !s.parameter.Secret {
			plain.WriteString(s.parameter.text)
		}
	}
	return plain.String()
}

var secretName = regexp.MustCompile(`^\{\{\s*secret:\s*([^{}]*?)\s*\}\}$`)

// typedValue takes a secret from the environment.
func typedValue(value any) string {
	if plain := plainText(value); secretName.MatchString(plain) {
		return "process.env[" + inPlaywright.value(secretName.FindStringSubmatch(plain)[1]) + "]"
	}
	return inPlaywright.value(value)
}

func elementOf(value any) *steplog.Element {
	found, _ := value.(target)
	return cmp.Or(found.element, new(steplog.Element))
}
