package tests

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"spyglass/openapi"
	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func TestAFailedRunKeepsThePage(t *testing.T) {
	t.Parallel()
	server, web := startForScripts(t), site.Start(t)
	address := web.Page(`<h1>Out of stock</h1><input type="password" oninput="out.textContent = 'You typed ' + value"><p id="out"></p>
		<button onclick="confirm('Delete it?')">Delete</button>`)
	open := "await browser.goto('" + address + "');\n"
	content := func(f *openapi.File) string {
		return runFile{Name: f.Name, Path: f.Path, URL: f.URL, Bytes: int(f.Bytes)}.content(t, server)
	}

	problem := server.Fails("script_trial", trial(open+"await browser.fill('input', 'tr0ub4dor-x'); await browser.pdf();\nawait browser.click('#buy', { timeout_ms: 100 });"), "script_failed")
	got := problem.Script
	if got == nil || got.Line != 4 || !strings.HasPrefix(got.Call, `browser.click("#buy"`) || got.Code != "not_found" || got.URL != address ||
		got.Screenshot == nil || got.Snapshot == nil || len(got.Files) != 1 {
		t.Fatalf("got %+v", got)
	}
	harness.Contains(t, problem.Detail, got.Screenshot.Path, got.Snapshot.Path, got.Files[0].Path)
	harness.Contains(t, content(got.Snapshot), "Out of stock", "You typed")
	harness.Lacks(t, content(got.Snapshot), "tr0ub4dor")
	if !strings.HasPrefix(content(got.Screenshot), "\xff\xd8") {
		t.Error("the screenshot is no JPEG")
	}

	got = server.Fails("script_trial", trial(open+"await browser.click('button');"), "script_failed", "line 3", "still open", "browser.dialog").Script
	if harness.Contains(t, content(got.Snapshot), "Delete it?"); got.Code != "dialog_open" {
		t.Errorf("got %+v", got)
	}
	server.Call("script_trial", trial(open+"await browser.click('button'); await browser.dialog(false);")).Lacks("Warnings")
}

func TestAScriptIsToldOfSelectorsAndMethods(t *testing.T) {
	t.Parallel()
	server, web := startForScripts(t), site.Start(t)
	open := "await browser.goto('" + web.Page(`<p>Bolts <a href="#a">Edit</a><p>Nuts <a href="#b">Edit</a>
		<p><button disabled>Pay</button> <button id="ask" onclick="alert('Hi')">Ask</button> <button id="print" onclick="print()">Print</button>
		<input type="file"> <input type="checkbox" onclick="out.textContent = 'No'; return false"> <select><option>S</select>
		<form><input id="zip" maxlength="3" required><button>Send</button></form><p id="out"></p>
		<div style="position: relative"><button>Under</button><div role="dialog" style="position: absolute; inset: 0; background: white; text-align: right"><button>Agree</button></div></div>`) + "');\n"
	forModels := regexp.MustCompile(`\be\d+\b|\brefs?\b|browser_\w+|a snapshot|last reply`)
	for call, want := range map[string]string{
		`click('#absent', soon)`:                                     "Correct the selector",
		`click('text=Edit', soon)`:                                   `link "Edit" in: Nuts`,
		`click('text=Pay', soon)`:                                    `button "Pay" is disabled`,
		`click('text=Under', soon)`:                                  `button "Agree"`,
		`click('select', soon); await browser.click('option', soon)`: "browser.select",
		`click(null)`:                                                "give a selector",
		`click(null, { x: 9000, y: 1 })`:                             "outside the window",
		`click('text=Send')`:                                         "was not sent",
		`click('#ask'); await browser.text()`:                        "browser.dialog",
		`click('#print')`:                                            "browser.pdf",
		`click('[type=file]')`:                                       "browser.upload",
		`check('#ask')`:                                              "browser.click",
		`check('[type=checkbox]')`:                                   "prevented it",
		`type('#zip', '12345')`:                                      "browser.fill",
		`type(null, 'a')`:                                            "field's selector",
		`press('Some words')`:                                        "browser.type",
		`fillForm([{ selector: '#zip', value: 1 }, { selector: '#absent', value: 1 }], soon)`: "Correct the selector",
		`waitFor('#absent', soon)`:             "Raise timeout_ms",
		`dialog(true)`:                         "No dialog is open",
		`forward()`:                            "browser.goto",
		`closeTab('t1'); await browser.text()`: "browser.goto",
	} {
		reply, err := server.Try("script_trial", trial("const soon = { timeout_ms: 100 };"+open+"await browser."+call))
		text := fmt.Sprint(err)
		if err == nil {
			text = reply.Text
		}
		if !strings.Contains(text, want) || forModels.MatchString(text) {
			t.Errorf("%s should tell of %q, and not of %q:\n%s", call, want, forModels.FindString(text), text)
		}
	}
}
