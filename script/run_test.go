package script

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
	"spyglass/openapi"
)

func nothingMatches(context.Context, string, map[string]any) (any, error) {
	return nil, &openapi.Problem{Code: "not_found", Detail: "nothing matches."}
}

func TestEachRunCallsAsAScriptInASessionOfItsOwn(t *testing.T) {
	api := &fakeAPI{}
	library := newLibrary(t, api)
	for range 2 {
		wantOutput(t, library, body(`return await browser.url();`), `"https://example.test/"`)
	}
	if want := slices.Repeat([]string{"browser_tab_list", "browser_await_downloads", "browser_close"}, 2); !slices.Equal(api.called(), want) {
		t.Fatalf("called %v", api.called())
	}
	first, second := api.callers[0], api.callers[3]
	if !first.Confined() || first.Replies != replystyle.Quiet || !reflect.DeepEqual(api.callers[1], first) || first.Session == second.Session {
		t.Errorf("the callers are %+v", api.callers)
	}
}

func TestAFailureTellsTheLineTheCallThePageAndTheLog(t *testing.T) {
	library := newLibrary(t, &fakeAPI{reply: nothingMatches})
	result, err := library.Run(t.Context(), body("log('step', { n: 1 });\nawait browser.click('text=Buy');"), RunOptions{})
	want := `the script failed at line 3: browser.click("text=Buy") failed with not_found: nothing matches.
3 | await browser.click('text=Buy');
Page: https://example.test/
Log:
  step {"n":1}`
	if err == nil || err.Error() != want || len(result.Log) != 1 {
		t.Errorf("got %v, with the log %q", err, result.Log)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	library := newLibrary(t, &fakeAPI{reply: nothingMatches})
	for statements, want := range map[string]string{
		"log(1);\nconst rows = [];\nconst name = rows[0].name;":                 "line 4: TypeError: cannot read property 'name'",
		"log(1);\nconst total = 1;\nreturn totl;":                               "line 4: ReferenceError: totl is not defined",
		"log(1);\nconst n = await browser.count('a');":                          `line 3: browser.count("a") failed`,
		"log(1);\nthrow new Error('sold out');":                                 "line 3: Error: sold out",
		"throw { reason: 'sold out' };":                                         `{"reason":"sold out"}`,
		"setTimeout(() => {}, 5);":                                              "browser.wait(seconds)",
		"await browser.navigate('example.test');":                               "browser has goto",
		"browser.click('a'); return 'done';":                                    "Nothing awaited this call",
		"[1].forEach(async () => { await 0; await 0; await browser.back(); });": "after run had returned",
		"return { price: Number('free') };":                                     `not JSON: "price" is NaN`,
		"return { seen: new Set() };":                                           `"seen" is a Set`,
		"return [Promise.resolve()];":                                           "lacks its await",
		"return run;":                                                           "it is a function",
		"return 1n;":                                                            "bigint",
		"const a = {}; a.a = a; return a;":                                      "circular",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := library.Run(t.Context(), body(statements), RunOptions{})
			wantFault(t, err, fault.ScriptFailed, want)
		})
	}
	_, err := library.Run(t.Context(), body(`return 'x'.repeat(2 << 20);`), RunOptions{})
	wantFault(t, err, fault.TooLarge, "2049 KB", "1024 KB")
}

func TestAFailedCallCanBeCaught(t *testing.T) {
	library := newLibrary(t, &fakeAPI{reply: nothingMatches})
	wantOutput(t, library, body(`try { await browser.click('a'); } catch (error) { return error.code; }`), `"not_found"`)
	wantOutput(t, library, body(`return browser.text('a').catch((error) => error.message);`), `"nothing matches."`)
	wantOutput(t, library, body(`return (await Promise.allSettled([browser.back()]))[0].status;`), `"rejected"`)
}

func TestCheckRunsNothing(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	for source, want := range map[string]string{
		"for (;;);\nconst run = () => 1 // the end": "",
		"function run() {\r\n\r\n  return (;\r\n}":  "line 3: SyntaxError",
		"function run() {\n  return 1;\n":           "line 2: SyntaxError",
		"function run() { await browser.back(); }":  "outside an async function",
		"export async function run() {}":            "no modules",
		"async function main() { const run = 1; }":  "declares no run",
		" \n": "empty",
		"function run() {}\x00 function unseen() {}": "NUL",
	} {
		err := library.Check(t.Context(), Script{Source: source})
		if want != "" {
			wantFault(t, err, fault.InvalidArgument, want)
		} else if err != nil {
			t.Error(err)
		}
	}
	wantFault(t, library.Check(t.Context(), body(strings.Repeat(" ", maxSourceBytes))), fault.TooLarge, "256 KB")
}

func TestTextStaysText(t *testing.T) {
	const text = "\"'`${1}`\\ \x00\n\u2028 </script> 日本語 😀"
	library := newLibrary(t, &fakeAPI{reply: func(_ context.Context, _ string, arguments map[string]any) (any, error) {
		return map[string]any{"content": arguments["selector"]}, nil
	}})
	script := body(`log(params.text); return browser.text(params.text);`)
	script.Parameters = []Parameter{{Name: "text", Type: "string"}}
	result, err := library.Run(t.Context(), script, RunOptions{Params: map[string]any{"text": text}})
	var got string
	if err != nil || json.Unmarshal(result.Output, &got) != nil || got != text || result.Log[0] != text {
		t.Errorf("got %q and %q, %v", got, result.Log, err)
	}
}

func TestBoundedRepliesAreReadToTheirEnd(t *testing.T) {
	library := newLibrary(t, &fakeAPI{reply: func(_ context.Context, _ string, arguments map[string]any) (any, error) {
		if arguments["cursor"] == nil {
			return map[string]any{"markdown": "one ", "cursor": "next"}, nil
		}
		return map[string]any{"markdown": "two"}, nil
	}})
	wantOutput(t, library, body(`return browser.markdown();`), `"one two"`)
}

func TestURLWorksAsInABrowser(t *testing.T) {
	library := newLibrary(t, &fakeAPI{})
	wantOutput(t, library, body(`
		const url = new URL('../b c?q=1&q=2&r=%C3%A9+x#top', 'HTTPS://Bücher.test:443/a/z/');
		const read = [url.origin, url.pathname, url.searchParams.getAll('q'), url.searchParams.get('r')];
		url.searchParams.set('q', 'a&b');
		url.searchParams.delete('r');
		url.hash = '';
		return [...read, url, URL.canParse('/alone'), String(new URLSearchParams({ a: "it's 1", b: 2 }))];`),
		`["https://xn--bcher-kva.test","/a/b%20c",["1","2"],"é x","https://xn--bcher-kva.test/a/b%20c?q=a%26b",false,"a=it%27s+1&b=2"]`)
}

func TestBind(t *testing.T) {
	script := Script{Details: Details{Parameters: []Parameter{
		{Name: "postcode", Type: "string", Required: true},
		{Name: "limit", Type: "integer", Default: json.RawMessage(`5`)},
		{Name: "tags", Type: "array"},
	}}}
	decode := func(text string) (params map[string]any) {
		if err := exactjson.Unmarshal([]byte(text), &params); err != nil {
			t.Fatal(err)
		}
		return params
	}
	for given, want := range map[string]string{
		`{"postcode": "007", "tags": null}`:             `{"postcode": "007", "limit": 5}`,
		`{"postcode": "", "limit": 0}`:                  `{"postcode": "", "limit": 0}`,
		`{"postcode": "1", "limit": "3", "tags": "[]"}`: `{"postcode": "1", "limit": 3, "tags": []}`,
	} {
		if got, err := script.Bind(decode(given)); err != nil || !reflect.DeepEqual(got, decode(want)) {
			t.Errorf("%s: got %v, %v", given, got, err)
		}
	}
	for given, want := range map[string]string{
		`{}`:                               `"postcode" is missing`,
		`{"zip": "1"}`:                     `unknown parameter "zip". The script takes (postcode: string, limit?: integer = 5, tags?: array)`,
		`{"postcode": 7}`:                  `"postcode" must be of type string, not 7`,
		`{"postcode": "1", "limit": 1.5}`:  `must be of type integer, not 1.5`,
		`{"postcode": "1", "limit": 1e17}`: `must be of type integer`,
	} {
		_, err := script.Bind(decode(given))
		wantFault(t, err, fault.InvalidArgument, want)
	}
}

func TestBadDeclarationsAreRefused(t *testing.T) {
	for want, parameters := range map[string][]Parameter{
		"can't be a parameter's name": {{Name: "a=b", Type: "string"}},
		"declared twice":              {{Name: "a", Type: "string"}, {Name: "a", Type: "number"}},
		"Use one of: array, boolean":  {{Name: "a", Type: "text"}},
		`not "many"`:                  {{Name: "a", Type: "number", Default: json.RawMessage(`"many"`)}},
	} {
		wantFault(t, checkParameters(parameters), fault.InvalidArgument, want)
	}
}
