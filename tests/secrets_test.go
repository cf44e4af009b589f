package tests

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

const (
	shopPassword = `k3ttle & "spout" zq7`
	shopSecrets  = `{"SHOP": {"value": "k3ttle & \"spout\" zq7", "username": "ann", "domains": ["127.0.0.1"]},
		"STALE": {"value": "last-year", "username": "ann", "domains": ["old.localhost"]}}`
)

var firstRef = regexp.MustCompile(`\be\d+\b`)

func allLogs(t *testing.T, server *harness.Server) string {
	t.Helper()
	server.Stop()
	files, _ := filepath.Glob(filepath.Join(server.DataDir, "logs", "*"))
	logs := []string{server.Output()}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, string(content))
	}
	return strings.Join(logs, "\n")
}

func TestAModelSignsInWithoutSeeingTheSecret(t *testing.T) {
	t.Parallel()
	server, web := harness.Start(t, onLoopback(harness.Settings{"SECRETS_FILE": settingsFile(t, shopSecrets, 0o600)})), site.Start(t)
	traces := []string{"k3ttle", "zq7", base64.StdEncoding.EncodeToString([]byte("ann:" + shopPassword))}
	web.HandleFunc("/check", func(w http.ResponseWriter, r *http.Request) {
		typed := r.FormValue("password")
		http.SetCookie(w, &http.Cookie{Name: "careless", Value: url.QueryEscape(typed)})
		fmt.Fprintf(w, `<!doctype html><title>%s</title><p>Accepted %t: %[1]s <a href="?password=%[3]s">Again</a><input value="%[1]s">
			<script>const typed = document.title; console.log(typed); localStorage.typed = typed; fetch("/echo?text=" + encodeURIComponent(typed))</script>`,
			html.EscapeString(typed), typed == shopPassword, url.QueryEscape(typed))
	})
	web.HandleFunc("/basic", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ann" || password != shopPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="Stock room"`)
			http.Error(w, "Who goes there?", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, "In the stock room")
	})
	form := web.Page(`<form action="/check"><input name="password" type="password" aria-label="Password"></form>`)
	elsewhere := func(address string) string { return strings.Replace(address, web.URL, web.Other, 1) }
	fill := harness.Args{"selector": "input", "value": "{{secret:SHOP}}", "submit": true}
	scenario := func(name string, test func(*testing.T, visitor)) {
		t.Run(name, func(t *testing.T) { test(t, visit(t, server, name)) })
	}

	scenario("signs-in", func(_ *testing.T, v visitor) {
		for tool, args := range map[string]harness.Args{
			"browser_fill":      fill,
			"browser_type":      {"selector": "input", "text": "{{secret:SHOP}}", "submit": true},
			"browser_fill_form": {"fields": []any{harness.Args{"selector": "input", "value": "{{secret:SHOP}}"}}, "submit": true},
		} {
			v.goTo(form)
			v.do(tool, args).Has("Accepted true").Lacks(traces...)
		}
		for _, tool := range []string{
			"browser_snapshot", "browser_markdown", "browser_get_text", "browser_get_html", "browser_links", "browser_detect_forms", "browser_interactive_elements",
			"browser_frames", "browser_tab_list", "browser_console_messages", "browser_network_requests", "browser_get_cookies", "browser_storage_state",
		} {
			v.do(tool, nil).Lacks(traces...)
		}
		v.do("browser_storage_state", nil).Has("Give path")
		v.do("browser_storage", harness.Args{"area": "local", "action": "get"}).Has("(hidden)").Lacks(traces...)
		v.do("browser_inspect", harness.Args{"selector": "input"}).Lacks(traces...)
		v.do("browser_get_attribute", harness.Args{"selector": "input", "name": "value"}).Lacks(traces...)
		v.do("browser_extract", harness.Args{"fields": harness.Args{"text": "p", "link": "a@href"}}).Lacks(traces...)
		v.do("browser_search", harness.Args{"query": "k3.", "regex": true}).Lacks("k3t")
		v.Call("browser_session_list", nil).Lacks(traces...)
	})
	scenario("elsewhere", func(_ *testing.T, v visitor) {
		v.goTo(elsewhere(form))
		v.fails("browser_fill", fill, "blocked", "SHOP", "localhost")
		v.fails("browser_fill", harness.Args{"selector": "input", "value": "{{secret:BANK}}"}, "invalid_argument", "SHOP, STALE")
		v.do("browser_evaluate", harness.Args{"expression": "'holds ' + document.forms[0].password.value.length"}).Has("holds 0")

		framed := v.goTo(web.Page(`<iframe src="` + elsewhere(form) + `"></iframe>`))
		v.fails("browser_fill", harness.Args{"ref": firstRef.FindString(framed.Text), "value": "{{secret:SHOP}}"}, "blocked", "localhost")
		v.do("browser_click", harness.Args{"ref": firstRef.FindString(framed.Text)})
		v.fails("browser_type", harness.Args{"text": "{{secret:SHOP}}"}, "blocked", "localhost")
	})
	scenario("evaluate", func(_ *testing.T, v visitor) {
		for _, page := range []string{form, elsewhere(web.Page(`<iframe src="` + form + `"></iframe>`))} {
			v.goTo(page)
			v.fails("browser_evaluate", harness.Args{"expression": "1"}, "forbidden", "SPYGLASS_SECRETS_FILE")
		}
	})
	scenario("basic", func(_ *testing.T, v visitor) {
		v.goTo(web.Other+"/basic").Has("401", "SPYGLASS_SECRETS_FILE")
		v.goTo(strings.Replace(web.Other, "localhost", "old.localhost", 1)+"/basic").Has("401", "SPYGLASS_SECRETS_FILE")
		v.goTo(web.URL + "/basic").Has("In the stock room")
		v.do("browser_network_requests", harness.Args{"id": v.do("browser_network_requests", nil).Field("total")}).Lacks(traces...)
	})
	scenario("basic-for-data", func(_ *testing.T, v visitor) {
		page := web.Page(`<script>fetch("/basic").then(r => document.body.innerText = "Status " + r.status)</script>`)
		for address, status := range map[string]string{elsewhere(page): "Status 401", page: "Status 200"} {
			v.goTo(address)
			v.do("browser_wait_for_text", harness.Args{"text": status})
		}
	})

	logs := allLogs(t, server)
	harness.Contains(t, logs, "Network.requestWillBeSent")
	for line := range strings.Lines(logs) {
		harness.Lacks(t, line, traces...)
	}
}

func TestABadSecretsFileStopsTheStart(t *testing.T) {
	t.Parallel()
	for cause, file := range map[string]string{
		"chmod 600":    settingsFile(t, shopSecrets, 0o644),
		"domains":      settingsFile(t, `{"SHOP": {"value": "k3ttle"}}`, 0o600),
		"at least 4":   settingsFile(t, `{"SHOP": {"value": "k3t", "domains": ["shop.example"]}}`, 0o600),
		"not a domain": settingsFile(t, `{"SHOP": {"value": "k3ttle", "domains": ["https://shop.example/"]}}`, 0o600),
		"password":     settingsFile(t, `{"SHOP": {"password": "k3ttle", "domains": ["shop.example"]}}`, 0o600),
		"line 1":       settingsFile(t, `{"SHOP": {"value": k3ttle}}`, 0o600),
		"absent":       filepath.Join(t.TempDir(), "absent"),
	} {
		outcome := harness.Run(t, harness.Settings{"SECRETS_FILE": file}, "serve")
		failsWith(t, outcome, 2, "SPYGLASS_SECRETS_FILE", cause)
		harness.Lacks(t, outcome.Stderr, "k3t")
	}
}

func TestSecretsAreHiddenWithoutABrowser(t *testing.T) {
	t.Parallel()
	file := settingsFile(t, `{"SHOP": {"value": "tea-for-two", "domains": ["shop.example"]}}`, 0o600)
	server := harness.Start(t, onLoopback(harness.Settings{"BROWSER_MODE": "disabled", "SECRETS_FILE": file}))
	server.Call("fetch_url", fetchArgs(servingBytes(t, http.StatusOK, "text/plain", "It is tea-for-two."))).Has("It is (hidden).").Lacks("tea-for-two")
}
