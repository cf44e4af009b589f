package tests

import (
	"maps"
	"regexp"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

// visitor browses the fixture site in the default session of its own server.
type visitor struct {
	*harness.Server
	t    *testing.T
	site *site.Site
}

func newVisitor(t *testing.T, more harness.Settings) visitor {
	settings := harness.Settings{"ALLOW_PRIVATE_NETWORK": "true", "ALLOWED_DOMAINS": "127.0.0.1,localhost"}
	maps.Copy(settings, more)
	return visitor{harness.Start(t, settings), t, site.Start(t)}
}

// run is a subtest on the same server, which saves starting a browser.
func (v visitor) run(name string, test func(v visitor)) {
	v.t.Run(name, func(t *testing.T) { test(visitor{v.For(t), t, v.site}) })
}

// open shows a page with this markup.
func (v visitor) open(html string) harness.Reply {
	v.t.Helper()
	return v.goTo(v.site.Page("<!doctype html><title>Case</title>" + html))
}

func (v visitor) goTo(url string) harness.Reply {
	v.t.Helper()
	return v.Call("browser_navigate", harness.Args{"url": url})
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
	return v.Call("browser_evaluate", harness.Args{"expression": expression}).Field("value")
}

// expect checks what the page itself says.
func (v visitor) expect(expression string, wanted any) {
	v.t.Helper()
	if got := v.evaluate(expression); got != wanted {
		v.t.Fatalf("%s is %#v, want %#v", expression, got, wanted)
	}
}
