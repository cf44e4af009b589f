package tests

import (
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/scripted"
)

func TestMaskingAltersNoResult(t *testing.T) {
	t.Parallel()
	model := scripted.Start(scripted.Options{})
	t.Cleanup(model.Close)
	v := newVisitor(t, harness.Settings{"AGENT_LLM_URL": model.URL})
	long := "/list?pageToken=abc123&state=" + strings.Repeat("x", 3000)

	v.open(`<input id=word type=password><input id=phrase type=password><p>Welcome admin <a href=/admin/users?role=admin>Users</a> <a href="` + long + `">Next</a>`)
	v.Call("browser_fill", at("#word", "value", "admin")).Has("= (hidden)")
	v.Call("browser_fill", at("#phrase", "value", "on Monday, at 9"))
	v.Call("browser_fill", at("#word", "value", "abc123"))
	v.Call("browser_wait_for_text", harness.Args{"text": "Welcome admin"})
	v.Call("browser_links", nil).Has("/admin/users?role=admin", long)
	if address := v.Call("browser_click", at("text=Next")).Field("url"); address != v.site.URL+long {
		t.Errorf("the tab is said to be at %.100v", address)
	}
	v.Call("fetch_url", harness.Args{"url": v.site.URL + "/echo?text=hello&pageToken=abc123"}).Has("pageToken=abc123")

	const answer = "The admin meeting is on Monday, at 9"
	model.Play("Say it", scripted.Finish(answer))
	v.Call("agent_run", harness.Args{"task": "Say it"}).Has(answer)
}

func TestFieldsThatSuggestACredentialAreHidden(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, harness.Settings{"LOG_LEVEL": "debug"})
	v.open(`<input autocomplete=one-time-code value=zq1><input name=user_pin value=zq2><label>Security code <input value=zq3></label><input id=apiKey value=zq4>
		<input style="-webkit-text-security: disc" value=zq5><input aria-label="CVV (3 digits)" value=zq6><input aria-label="Enter the code we sent you" value=zq7>
		<input aria-label="Password for ann" value=zq8><input aria-label="Email to reset your password" value=seen5><input aria-label="Boarding pass" value=seen6>
		<input aria-label="Confirmation code" value=seen7><input aria-label="Token name" value=seen1><input aria-label="Post code" value=seen2>
		<input aria-label="Max tokens" value=seen3><input aria-label="New token" readonly value=seen4>`).Has("seen1", "seen2", "seen3", "seen4", "seen5", "seen6", "seen7").Lacks("zq")
	v.Call("browser_get_html", nil).Lacks("zq")
	v.Call("browser_extract", harness.Args{"fields": harness.Args{"all[]": "input", "too[]": "input@value"}}).Lacks("zq")

	v.goTo(v.site.Page(`<form action=/received method=post><input id=card name=a autocomplete=cc-number oninput="value = value.replace(/(\d{4})(?=\d)/g, '$1 ')">
		<input id=cvc name=cvc><input id=code name=b autocomplete=one-time-code><input id=other name=c></form>`) + "?code=zqgrant&key=zqkey")
	v.Call("browser_fill", at("#card", "value", "4111111111111111"))
	v.Call("browser_fill", at("#cvc", "value", "9x7"))
	v.Call("browser_fill", at("#code", "value", "739x104"))
	v.Call("browser_fill", at("#other", "value", "5500-0000-0000-0004"))
	logs := allLogs(t, v.Server)
	harness.Contains(t, logs, "browser_fill")
	for line := range strings.Lines(logs) {
		harness.Lacks(t, line, "41111111", "4111 1111", "9x7", "739x104", "5500-0000", "zqgrant", "zqkey")
	}
}

func TestWhatAPersonTypesIsKeptNowhere(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, harness.Settings{"LOG_LEVEL": "debug"})
	input := func(events ...harness.Args) { v.Call("browser_input", harness.Args{"events": events}) }
	clickAt := func(y int) {
		input(harness.Args{"type": "down", "x": 30, "y": y}, harness.Args{"type": "up", "x": 30, "y": y})
	}
	typeKeys := func(text string) {
		for _, key := range text {
			input(harness.Args{"type": "keydown", "key": string(key), "text": string(key)}, harness.Args{"type": "keyup", "key": string(key)})
		}
	}
	const style = `<style>body, form {margin: 0} input, button, div {display: block; height: 50px; box-sizing: border-box}</style>`
	const meter = `fetch('/echo?text=' + value); fetch('/received', {method: 'POST', body: 'p=' + value}); console.log(value)`

	for name, test := range map[string]struct{ markup, ends string }{
		"after show password": {`<button onclick="a.type = 'text'">Show</button><input id=a type=password oninput="` + meter + `; done.hidden = value.length < 8"><p id=done hidden>Ended`, "Ended"},
		"in a closed shadow root": {`<div></div><div id=host></div><p id=done hidden>Ended</p><script>const root = host.attachShadow({mode: 'closed'})
			root.innerHTML = '<input type=password onfocus="type = \'text\'" style="height: 40px">'; root.firstChild.oninput = ({target: {value}}) => { ` + meter + `; done.hidden = value.length < 8 }</script>`, "Ended"},
		"in a field that takes a password's place": {`<button onclick="a.outerHTML = b.innerHTML">Show</button><input id=a type=password>
			<template id=b><input id=a oninput="done.hidden = value.length < 8"></template><p id=done hidden>Ended`, "Ended"},
		"in a field that rewords it":   {`<div></div><input aria-label="SMS code" oninput="if (value.length == 8) location = '/received?c=' + value.replace('h', '-h')">`, "Received"},
		"in a field that sends itself": {`<div></div><form action=/received><input name=n aria-label="SMS code" oninput="value.length == 8 && form.submit()"></form>`, "Received"},
	} {
		v.run(name, func(v visitor) {
			v.Call("browser_close", nil)
			v.open(style + test.markup)
			clickAt(20)
			clickAt(70)
			typeKeys("zqhunter")
			for _, reply := range []harness.Reply{
				v.Call("browser_wait_for_text", harness.Args{"text": test.ends}), v.Call("browser_snapshot", nil), v.Call("browser_session_list", nil),
				v.Call("browser_console_messages", nil), v.Call("browser_network_requests", nil), v.Call("browser_reload", nil),
			} {
				harness.Lacks(v.t, string(reply.JSON), "zq")
			}
			total, _ := v.Call("browser_network_requests", nil).Field("total").(float64)
			for id := range int(total) {
				v.Call("browser_network_requests", harness.Args{"id": id + 1}).Lacks("zq")
			}
		})
	}

	v.open(style + `<input aria-label=Diagnosis oninput="` + meter + `"><button>Next</button>`)
	clickAt(20)
	typeKeys("zqplain")
	v.Call("browser_snapshot", nil).Has("zqplain")
	v.Call("browser_click", at("button"))
	v.Call("browser_snapshot", nil).Has("zqplain")

	activity := string(v.Call("activity_list", harness.Args{"limit": 500}).JSON)
	for line := range strings.Lines(activity + "\n" + allLogs(t, v.Server)) {
		harness.Lacks(t, line, "zq")
	}
}
