package tests

import (
	"encoding/json"
	"maps"
	"regexp"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// visitor browses the fixture site in one session of a server. The methods of [harness.Server] take no notice of that session.
type visitor struct {
	*harness.Server
	t       *testing.T
	site    *site.Site
	session string
}

// newVisitor is in the default session of a new server.
func newVisitor(t *testing.T, more harness.Settings) visitor {
	settings := harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,localhost"}
	maps.Copy(settings, more)
	return visit(t, harness.Start(t, settings), "default")
}

// visit is in a session of a server that is already running.
func visit(t *testing.T, server *harness.Server, session string) visitor {
	return visitor{server.For(t), t, site.Start(t), session}
}

// in is the same visitor in another session.
func (v visitor) in(session string) visitor {
	v.session = session
	return v
}

// inBothBrowsers runs a test in the default session and in a private one.
func inBothBrowsers(t *testing.T, server *harness.Server, test func(*testing.T, visitor)) {
	t.Helper()
	for _, session := range []string{"default", "private"} {
		t.Run(session, func(t *testing.T) { test(t, visit(t, server, session)) })
	}
}

// run is a subtest on the same server, which saves starting a browser.
func (v visitor) run(name string, test func(v visitor)) {
	v.t.Run(name, func(t *testing.T) { test(visitor{v.For(t), t, v.site, v.session}) })
}

// with adds the visitor's session to a copy of args.
func (v visitor) with(args harness.Args) harness.Args {
	all := harness.Args{"session": v.session}
	maps.Copy(all, args)
	return all
}

func (v visitor) do(name string, args harness.Args) harness.Reply {
	v.t.Helper()
	return v.Call(name, v.with(args))
}

func (v visitor) fails(name string, args harness.Args, code string, wanted ...string) {
	v.t.Helper()
	v.Fails(name, v.with(args), code, wanted...)
}

func (v visitor) click(selector string) harness.Reply {
	v.t.Helper()
	return v.do("browser_click", at(selector))
}

func (v visitor) tabCount() int {
	v.t.Helper()
	var list struct{ Tabs []json.RawMessage }
	v.do("browser_tab_list", nil).Decode(&list)
	return len(list.Tabs)
}

// open shows a page with this markup.
func (v visitor) open(html string) harness.Reply {
	v.t.Helper()
	return v.goTo(v.site.Page("<!doctype html><title>Case</title>" + html))
}

func (v visitor) goTo(url string) harness.Reply {
	v.t.Helper()
	return v.do("browser_navigate", harness.Args{"url": url})
}

// ref finds the ref that follows a name, as a reader would.
func (v visitor) ref(text, name string) string {
	v.t.Helper()
	match := regexp.MustCompile(regexp.QuoteMeta(name) + `\W{1,2}(e\d+)\b`).FindStringSubmatch(text)
	if match == nil {
		v.t.Fatalf("no ref follows %q in:\n%s", name, text)
	}
	return match[1]
}

// on names the element of that name in a reply, with further arguments as pairs.
func (v visitor) on(reply harness.Reply, name string, pairs ...any) harness.Args {
	v.t.Helper()
	return with(harness.Args{"ref": v.ref(reply.Text, name)}, pairs...)
}

func at(selector string, pairs ...any) harness.Args {
	return with(harness.Args{"selector": selector}, pairs...)
}

func with(args harness.Args, pairs ...any) harness.Args {
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i].(string)] = pairs[i+1]
	}
	return args
}

func (v visitor) evaluate(expression string) any {
	v.t.Helper()
	return v.do("browser_evaluate", harness.Args{"expression": expression}).Field("value")
}

// evaluateInto decodes the value of an expression, which may take long.
func (v visitor) evaluateInto(expression string, into any) {
	v.t.Helper()
	reply := v.do("browser_evaluate", harness.Args{"expression": expression, "timeout_ms": harness.Timeout.Milliseconds() / 2})
	reply.Decode(&struct{ Value any }{into})
}

// expect checks what the page itself says.
func (v visitor) expect(expression string, wanted any) {
	v.t.Helper()
	if got := v.evaluate(expression); got != wanted {
		v.t.Fatalf("%s is %#v, want %#v", expression, got, wanted)
	}
}
