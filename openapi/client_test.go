package openapi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"spyglass/openapi"
)

// mirror answers each call with the request that it became.
func mirror(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/openapi.json" {
		specification, _ := os.ReadFile("testdata/openapi.json")
		_, _ = w.Write(specification)
		return
	}
	body, _ := io.ReadAll(r.Body)
	_ = json.NewEncoder(w).Encode(map[string]string{"text": strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.URL.RequestURI(), body))})
}

func call(t *testing.T, name, arguments string) string {
	t.Helper()
	var decoded map[string]any
	if err := json.Unmarshal([]byte(arguments), &decoded); err != nil {
		t.Fatal(err)
	}
	result, err := openapi.NewClient(http.HandlerFunc(mirror)).Call(t.Context(), name, decoded)
	if err != nil {
		return err.Error()
	}
	return result.Text
}

func TestSloppyArgumentsAreUnderstood(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"count": "3"}`:                          `{"count":3}`,
		`{"count": "3.0"}`:                        `{"count":3}`,
		`{"count": "3 or 4"}`:                     `{"count":"3 or 4"}`,
		`{"submit": "True"}`:                      `{"submit":true}`,
		`{"value": 1000000}`:                      `{"value":"1000000"}`,
		`{"value": "null"}`:                       `{"value":"null"}`,
		`{"value": ""}`:                           `{"value":""}`,
		`{"value": null, "unheard_of": null}`:     `{}`,
		`{"button": "Left"}`:                      `{"button":"left"}`,
		`{"values": "a, b"}`:                      `{"values":["a, b"]}`,
		`{"values": "[draft]"}`:                   `{"values":["[draft]"]}`,
		`{"values": "{}"}`:                        `{"values":["{}"]}`,
		`{"values": "[\"a\", 2]"}`:                `{"values":["a","2"]}`,
		`{"free": "{\"n\": \"1\", \"x\": null}"}`: `{"free":{"n":"1","x":null}}`,
		`{"rows": {"value": 5, "rows": null}}`:    `{"rows":[{"value":"5"}]}`,
		`{"rows": "{\"value\": true}"}`:           `{"rows":[{"value":"true"}]}`,
		`{"count": "12345678901234567890123456"}`: `{"count":12345678901234567890123456}`,
	} {
		if got := call(t, "fill", arguments); got != "POST /sessions/default/fill "+want {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestArgumentsGoWhereTheyBelong(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"tab": "t1"}`:                         "GET /sessions/default/tabs/t1",
		`{"tab": "../x?y", "session": "{tab}"}`: "GET /sessions/%7Btab%7D/tabs/..%2Fx%3Fy",
		`{"tab": 1, "max_chars": 2e6}`:          "GET /sessions/default/tabs/1?max_chars=2000000",
		`{"tab": "t1", "styles": ["a&b", "c"]}`: "GET /sessions/default/tabs/t1?styles=a%26b%2Cc",
		`{}`:                                    "tab is required.",
		`{"tab": {"id": 1}}`:                    "tab takes a plain value, not a list or an object.",
		`{"tab": "t1", "maxChars": 1}`:          `read has no argument "maxChars". Its arguments are: max_chars, session, styles, tab.`,
	} {
		if got := call(t, "read", arguments); got != want {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestGoValuesAndTheCallersSession(t *testing.T) {
	ctx := openapi.WithCaller(t.Context(), openapi.Caller{Session: "mine"})
	result, err := openapi.NewClient(http.HandlerFunc(mirror)).Call(ctx, "fill", map[string]any{"values": []string{"a"}, "count": int64(2), "session": ""})
	if want := `POST /sessions/mine/fill {"count":2,"values":["a"]}`; err != nil || result.Text != want {
		t.Errorf("got %+v, %v; want %s", result, err, want)
	}
}

func TestSchemasArePlainAndFlat(t *testing.T) {
	tools, err := openapi.NewClient(http.HandlerFunc(mirror)).Tools(t.Context())
	if err != nil || len(tools) != 2 {
		t.Fatalf("got %+v, %v", tools, err)
	}
	const want = `{"type":"object","properties":{"tab":{"type":"string"},"max_chars":{"type":"integer"},"session":{"type":"string"},` +
		`"styles":{"type":"array","items":{"type":"string"}}},"required":["tab"]}`
	if read := tools[0]; read.Name != "read" || !read.ReadOnly || string(read.InputSchema) != want {
		t.Errorf("got %s: %s", read.Name, read.InputSchema)
	}
	if fill := string(tools[1].InputSchema); strings.Contains(fill, "$ref") || !strings.Contains(fill, `"rows":{"type":"array","items":{"type":"object"}}`) {
		t.Errorf("got %s", fill)
	}
}

func TestAServerThatIsNotOursIsUnavailable(t *testing.T) {
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	_, err := openapi.Dial(stranger.URL, "").Call(t.Context(), "read", nil)
	if problem, ok := errors.AsType[*openapi.Problem](err); !ok || problem.Code != "unavailable" || !strings.Contains(problem.Detail, stranger.URL) {
		t.Errorf("got %v", err)
	}
}
