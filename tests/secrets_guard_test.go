package tests

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

const guardedSecrets = `{"SHOP": {"value": "zq-horse&77", "domains": ["127.0.0.1"]},
	"KEY": {"value": "zq-wide-88!", "domains": ["127.0.0.1"], "any_field": true},
	"WORD": {"value": "admin", "domains": ["127.0.0.1"]}}`

func TestASecretStaysInItsField(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, harness.Settings{"SECRETS_FILE": settingsFile(t, guardedSecrets, 0o600)})
	const mirroring = `oninput="setAttribute('value', value); dataset.copy = value; echo.textContent = 'It is ' + value"`
	const page = `<form action=/received><input id=pass name=p type=password ` + mirroring + `><input id=note name=n ` + mirroring + `><button>Send</button></form><p id=echo></p>
		<button id=show onclick="pass.type = 'text'">Show</button><button id=copy onclick="navigator.clipboard.writeText(pass.value)">Copy</button>
		<input type=button value=Go onclick="prompt('Which?')">`
	count := func(v visitor, selector string) any { return v.Call("browser_count", at(selector)).Field("count") }

	v.run("only a password field takes one, unless its entry says otherwise", func(v visitor) {
		v.open(page)
		v.Fails("browser_fill", at("#note", "value", "{{secret:SHOP}}"), "blocked", "password field", "any_field")
		v.Fails("browser_type", at("#note", "text", "{{secret:SHOP}}"), "blocked")
		v.Call("browser_get_text", at("#echo")).Lacks("It is")
		v.Call("browser_fill", at("#note", "value", "{{secret:KEY}}")).Has("It is (hidden)")
		v.Call("browser_click", at(`[value="Go"]`))
		v.Fails("browser_dialog", harness.Args{"accept": true, "text": "{{secret:SHOP}}"}, "blocked")
		v.Call("browser_dialog", harness.Args{"accept": false})
	})

	v.run("it can't be copied", func(v visitor) {
		v.open(page)
		v.Call("browser_fill", at("#pass", "value", "{{secret:SHOP}}"))
		v.Call("browser_click", at("#show"))
		for _, selectSome := range []func(){
			func() { v.Call("browser_press_key", at("#pass", "key", "Shift+ArrowLeft")).Lacks(`"7"`) },
			func() { v.Call("browser_click", at("#echo", "x", 60, "y", 8, "count", 2)).Lacks("horse", "zq") },
		} {
			selectSome()
			v.Call("browser_press_key", harness.Args{"key": "Control+c"}).Has("can't be copied")
		}
		v.Call("browser_click", at("#copy")).Has("can't be copied")
		v.Call("browser_clipboard", nil).Has("There is no text")
	})

	v.run("it is in no picture", func(v visitor) {
		// The two secrets are as long as each other, so only their letters could tell the pictures apart.
		address := v.site.Page(`<style>input {caret-color: transparent}</style>` + page)
		var pictures []string
		for _, name := range []string{"SHOP", "KEY"} {
			v.goTo(address)
			v.Call("browser_fill", at("#pass", "value", "{{secret:"+name+"}}"))
			v.Call("browser_click", at("#show"))
			pictures = append(pictures, v.HTTP(http.MethodGet, "/v1/sessions/default/screenshot?format=png", "").Body)
			v.Call("browser_get_html", nil).Lacks("text-security")
		}
		if pictures[0] != pictures[1] || !strings.Contains(pictures[0], "PNG") {
			v.t.Error("the pictures of two secrets differ")
		}
	})

	v.run("it can't be guessed", func(v visitor) {
		v.open(page)
		v.Call("browser_fill", at("#pass", "value", "{{secret:SHOP}}"))
		for _, guess := range []string{`[value^="z"]`, `[V\41LUE*=hor]`, `form:has([data-copy$="77" i])`, `:is([*|value^=z/**/])`, `text=zq-h`, `role=paragraph[name="zq-h"]`} {
			if found := count(v, guess); found != 0.0 {
				v.t.Errorf("%s matches %v", guess, found)
			}
		}
		if found := count(v, `input[value="Go"], #note:not([value="x"])`); found != 2.0 {
			v.t.Errorf("%v of 2 other fields match", found)
		}
		v.Fails("browser_select_text", at("#echo", "text", "zq", "timeout_ms", 100), "not_found")
		v.Call("browser_press_key", at("#pass", "key", "Enter")).Has("?p=(hidden)")
		v.Fails("browser_wait_for", harness.Args{"url": "p=zq", "timeout_ms": 100}, "timeout")
		v.Call("browser_network_requests", harness.Args{"contains": "p=zq"}).Has("no such requests")
	})

	v.run("it can't be cut down to a piece", func(v visitor) {
		v.open(page)
		v.Call("browser_fill", at("#pass", "value", "{{secret:SHOP}}"))
		v.Call("browser_type", at("#pass", "text", "123456")).Lacks("Nothing", "zq")
		v.Call("browser_press_key", at("#pass", "key", "Backspace"))
		v.Call("browser_press_key", at("#pass", "key", "Enter")).Has("/received?p=&n=")
	})

	v.run("one that is a word leaves addresses and other words alone", func(v visitor) {
		v.open(`<p>It is admin, says the administrator. <a href=/admin/users>Users</a>`).Has("It is (hidden), says the administrator")
		v.Call("browser_links", nil).Has("/admin/users")
	})
}

func TestARequestIsGivenItsSecret(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, harness.Settings{"SECRETS_FILE": settingsFile(t, guardedSecrets, 0o600), "BROWSER_MODE": "disabled"})
	got := make(chan string, 10)
	v.site.HandleFunc("/api", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		heard := r.Header.Get("Authorization") + r.Header.Get("X-Note") + r.URL.Query().Get("api_key") + string(body)
		got <- heard
		fmt.Fprint(w, heard)
	})
	v.site.Handle("/away", http.RedirectHandler(v.site.Other+"/api", http.StatusTemporaryRedirect))
	request := func(path string, pairs ...any) harness.Args {
		return with(harness.Args{"url": v.site.URL + path}, pairs...)
	}
	header := func(name, value string) harness.Args { return harness.Args{name: value} }

	for want, args := range map[string]harness.Args{
		"Bearer zq-horse&77":              request("/api", "headers", header("Authorization", "Bearer {{secret:SHOP}}"), "max_chars", 12),
		"zq-horse&77":                     request("/api?api_key={{secret:SHOP}}"),
		`{"password":"zq-horse\u002677"}`: request("/api", "body", `{"password":"{{secret:SHOP}}"}`),
		"password=zq-horse%2677":          request("/api", "body", "password={{secret:SHOP}}", "headers", header("Content-Type", "application/x-www-form-urlencoded")),
		"zq-wide-88!":                     request("/api", "headers", header("X-Note", "{{secret:KEY}}")),
		"":                                request("/away", "headers", header("X-Note", "{{secret:KEY}}")),
	} {
		v.Call("http_request", args).Lacks("zq-")
		if heard := <-got; heard != want {
			t.Errorf("the site got %q, want %q", heard, want)
		}
	}

	v.Fails("http_request", request("/api", "body", `{"comment":"{{secret:SHOP}}"}`), "blocked", "any_field")
	v.Fails("http_request", request("/away", "body", `{"password":"{{secret:SHOP}}"}`), "blocked", "not sent on")
	v.Fails("http_request", harness.Args{"url": v.site.Other + "/api", "headers": header("Authorization", "{{secret:SHOP}}")}, "blocked", "localhost")
	v.Fails("http_request", request("/api", "headers", header("Authorization", "{{secret:BANK}}")), "invalid_argument", "no secret")
	if len(got) > 0 {
		t.Errorf("a refused request reached the site with %q", <-got)
	}
}
