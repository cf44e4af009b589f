package binding

import (
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/openapi"
)

func generate(path string, m Method, delegable bool) (string, error) {
	text := &huma.Schema{Type: huma.TypeString}
	body := &huma.Schema{Properties: map[string]*huma.Schema{
		"ref": text, "selector": text, "text": text, "timeout_ms": {Type: huma.TypeInteger}, "rich": {Type: huma.TypeBoolean},
	}}
	specification := &huma.OpenAPI{
		Components: &huma.Components{Schemas: huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)},
		Paths: map[string]*huma.PathItem{"/paste": {Post: &huma.Operation{
			OperationID: "browser_paste",
			RequestBody: &huma.RequestBody{Content: map[string]*huma.MediaType{"application/json": {Schema: body}}},
			Responses:   map[string]*huma.Response{"200": {}},
			Extensions:  map[string]any{openapi.TraitsKey: openapi.Traits{Delegable: delegable}},
		}}},
	}
	content, err := Files(specification, []Binding{{Method: m, Operation: "browser_paste"}})[path]()
	return string(content), err
}

func TestAMethodIsInEveryFile(t *testing.T) {
	for path, want := range map[string]string{
		"docs/script.d.ts":          "paste(selector: Selector, text: string | number, options?: Patience & { rich?: boolean }): Promise<Page>;",
		"script/sandbox/methods.js": "paste: (call, selector, text, options) => page(call('browser_paste', { ...options, selector, text: asText(text) })),",
		"script/methods.go":         `"paste, links, extract, evaluate, url, expect, console, requests and call"`,
	} {
		if got, err := generate(path, Method{Name: "paste", Params: "selector, text", AsText: "text"}, true); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s lacks %s: %v\n%s", path, want, err, got)
		}
	}
}

func TestAWrongMethodStopsTheGenerator(t *testing.T) {
	for want, test := range map[string]struct {
		method    Method
		delegable bool
	}{
		"Make it delegable":   {Method{Name: "paste"}, false},
		`no argument "value"`: {Method{Name: "paste", Params: "value"}, true},
		`no field "count"`:    {Method{Name: "paste", Returns: "count"}, true},
		"defined twice":       {Method{Name: "links"}, true},
	} {
		if _, err := generate("docs/script.d.ts", test.method, test.delegable); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
