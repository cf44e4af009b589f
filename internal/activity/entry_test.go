package activity

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"spyglass/internal/fault"
)

type raw = json.RawMessage

func cdp(method, field, message string) Event {
	return Event{Component: CDP, Fields: map[string]any{"method": method, field: raw(message)}}
}

func operation(name string, code fault.Code, request, reply string) Event {
	return Event{Kind: OperationEnded, Fields: map[string]any{"operation": name, "code": code, "request": raw(request), "reply": raw(reply)}}
}

func declaredStream() *Stream {
	stream := new(Stream)
	for name, redaction := range map[string]Redaction{
		"browser_fill": Typing, "browser_fill_form": Typing, "browser_press_key": Typing, "browser_input": BlindTyping,
		"browser_get_cookies": State, "browser_batch": Steps, "browser_new": Undeclared,
	} {
		stream.Declare(name, redaction)
	}
	return stream
}

func TestMain(m *testing.M) {
	// A fixed seed, unless the command line gives another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestEntryHides(t *testing.T) {
	for name, test := range map[string]struct {
		event        Event
		hidden, kept string
	}{
		"a known password":    {operation("browser_fill", "", `{"ref":"e1","value":"hunter2"}`, `{"text":"typed hunter2"}`), "hunter2", "e1"},
		"a short value":       {operation("browser_fill_form", "", `{"fields":[{"value":"x7z"},{"value":"Lisbon"}]}`, ``), "x7z", "Lisbon"},
		"a failed fill":       {operation("browser_fill", fault.StaleRef, `{"ref":"e1","value":"unseen"}`, ``), "unseen", "stale_ref"},
		"a misnamed value":    {operation("browser_fill_form", fault.InvalidArgument, `{"fields":[{"ref":"e1","input":"unseen"},"unseen"]}`, ``), "unseen", "e1"},
		"cookies in a batch":  {operation("browser_batch", "", `{"steps":[{"tool":"get_cookies"}]}`, `{"text":"1. sid=unseen"}`), "unseen", "get_cookies"},
		"no declaration":      {operation("browser_new", "", `{"ref":"e1","phrase":"unseen"}`, `{"text":"Typed unseen."}`), "unseen", "e1"},
		"an undeclared step":  {operation("browser_batch", "", `{"steps":[{"tool":"new"}]}`, `{"text":"1. unseen"}`), "unseen", "new"},
		"a single key":        {operation("browser_press_key", "", `{"key":"Shift+Q"}`, ``), "Q", "key"},
		"no named key":        {operation("browser_press_key", "", `{"key":"Tab"}`, ``), "hidden", "Tab"},
		"a batch":             {operation("browser_batch", "", `{"steps":[{"arguments":{"text":"unseen"},"tool":"browser_type"}]}`, ``), "unseen", "browser_type"},
		"a person's input":    {operation("browser_input", "", `{"events":[{"type":"paste","text":"unseen"}]}`, ``), "unseen", "paste"},
		"cookies in a reply":  {operation("browser_get_cookies", "", `{}`, `{"text":"sid=unseen","cookies":[{"name":"sid","value":"unseen"}]}`), "unseen", "sid"},
		"a script's password": {operation("script_run", "", `{"params":{"user":"ann","password":90210}}`, ``), "90210", "ann"},
		"a posted body":       {operation("http_request", "", `{"body":"user=ann&pass=unseen","headers":{"X-Api-Key":"unseen"}}`, ``), "unseen", "ann"},
		"a key event":         {cdp("Input.dispatchKeyEvent", "params", `{"type":"keyDown","key":"Q","code":"KeyQ","text":"Q"}`), "Q", "keyDown"},
		"a key's number":      {cdp("Input.dispatchKeyEvent", "params", `{"type":"keyUp","windowsVirtualKeyCode":81}`), "81", "keyUp"},
		"a page function":     {cdp("Runtime.callFunctionOn", "params", `{"objectId":"7","arguments":[{"value":["unseen"]}]}`), "unseen", "objectId"},
		"a cookie being set":  {cdp("Network.setCookie", "params", `{"name":"sid","value":"unseen"}`), "unseen", "sid"},
		"a request's cookies": {cdp("Network.requestWillBeSentExtraInfo", "params", `{"associatedCookies":[{"cookie":{"name":"sid","value":"unseen"}}],"headers":{"cookie":"sid=unseen"}}`), "unseen", "sid"},
		"listed headers":      {cdp("Fetch.continueRequest", "params", `{"headers":[{"name":"Authorization","value":"unseen"},{"name":"Accept","value":"text/html"}]}`), "unseen", "text/html"},
		"encoded post data":   {cdp("Network.requestWillBeSent", "params", `{"request":{"url":"https://a:unseen@b.test/","postDataEntries":[{"bytes":"unseen"}]}}`), "unseen", "b.test"},
		"a model's call":      {cdp("", "reply", `{"name":"browser_fill","arguments":"{\"ref\":\"e1\",\"value\":\"unseen\"}"}`), "unseen", "e1"},
		"a broken call":       {cdp("", "reply", `{"name":"browser_fill","arguments":"{\"value\":\"unseen"}`), "unseen", "browser_fill"},
		"a header's values":   {Event{Fields: map[string]any{"headers": map[string][]string{"Set-Cookie": {"a=unseen"}}, "prompt_tokens": 12}}, "unseen", "12"},
	} {
		t.Run(name, func(t *testing.T) {
			stream := declaredStream()
			stream.Secrets.Add("hunter2")
			got := stream.Entry(test.event).Fields
			if !json.Valid(got) || strings.Contains(string(got), test.hidden) || !strings.Contains(string(got), test.kept) {
				t.Errorf("want JSON with %q and without %q, got %s", test.kept, test.hidden, got)
			}
		})
	}
}

func TestUnmaskedEntryHidesNothing(t *testing.T) {
	got := UnmaskedEntry(cdp("Input.insertText", "params", `{"text":"pass=abc"}`)).Fields
	if want := `{"method":"Input.insertText","params":{"text":"pass=abc"}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestArgumentsShowTypingOnlyAfterSuccess(t *testing.T) {
	for succeeded, want := range map[bool]string{true: `{"value":"Lisbon"}`, false: `{"value":"(hidden)"}`} {
		if got := declaredStream().Arguments("browser_fill", []byte(`{"value": "Lisbon"}`), succeeded); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLongTextSaysHowMuchWasCut(t *testing.T) {
	got := new(Stream).Entry(Event{Message: strings.Repeat("a", 10_000)}).Message
	if want := strings.Repeat("a", 2_000) + "… (8000 more bytes)"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestImageBecomesItsSizeAndHash(t *testing.T) {
	png := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 99_992)...)
	got := new(Stream).Entry(cdp("Page.captureScreenshot", "result", fmt.Sprintf(`{"data":%q}`, base64.StdEncoding.EncodeToString(png)))).Fields
	if !strings.Contains(string(got), `"(image/png, 100000 bytes, sha256 `) || len(got) > 200 {
		t.Errorf("got %.300s", got)
	}
}

func TestACutAnywhereLeavesValidJSONAndNoPartOfASecret(t *testing.T) {
	var stream Stream
	stream.Secrets.Add("ZZZZZZZZ")
	tail := `{"a":[1.5e3,true,null,{"b\"":"é\u00e9\\ZZZZZZZZ"}],"token":"ZZ","c":[[]],"d":"` + strings.Repeat("ZZZZZZZZ ", 2_000) + `"}`
	rapid.Check(t, func(t *rapid.T) {
		padding := strings.Repeat("x", lineLimits.document-rapid.IntRange(0, 120).Draw(t, "room"))
		got := string(stream.Entry(cdp("DOM.getDocument", "result", `["`+padding+`",`+tail+`]`)).Fields)
		if !json.Valid([]byte(got)) || strings.Contains(got, "Z") || !strings.Contains(got, "more bytes") {
			t.Fatalf("got %s", strings.ReplaceAll(got, "xx", ""))
		}
	})
}

func BenchmarkEntry(b *testing.B) {
	for name, event := range map[string]Event{
		"small": cdp("Input.dispatchMouseEvent", "params", `{"type":"mousePressed","x":10,"y":20,"button":"left","clickCount":1}`),
		"5MB":   cdp("Runtime.callFunctionOn", "result", `{"result":{"value":"`+strings.Repeat(`link \"a\": b=c\n`, 300_000)+`"}}`),
	} {
		b.Run(name, func(b *testing.B) {
			var stream Stream
			for b.Loop() {
				stream.Entry(event)
			}
		})
	}
}
