package api

import (
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/internal/activity"
	"spyglass/script/binding"
)

// The toolsets, in the order that models see them.
var groups = []*huma.Tag{
	{Name: "core", Description: "Open pages, read them and act on them."},
	{Name: "web", Description: "Search and fetch, with no tab."},
	{Name: "content", Description: "Read parts of a page."},
	{Name: "forms", Description: "Whole forms, and several steps in one call."},
	{Name: "tabs", Description: "Tabs, sessions, and handing over to a person."},
	{Name: "state", Description: "Cookies and storage."},
	{Name: "debug", Description: "Page JavaScript, the console, the network, and health."},
	{Name: "capture", Description: "PDFs, the viewport, downloads and files."},
	{Name: "agents", Description: "Hand a task to a sub-agent."},
	{Name: "scripts", Description: "Save and run scripts."},
	{Name: serverTag, Description: "Operations that are not tools."},
}

const serverTag = "server"

// Toolsets names the groups of tools, whether or not a server has any tool in them.
func Toolsets() []string {
	var names []string
	for _, group := range groups {
		if group.Name != serverTag {
			names = append(names, group.Name)
		}
	}
	return names
}

// Specification describes every operation, whatever a server has turned off.
func Specification() *huma.OpenAPI { return describeAll().huma.OpenAPI() }

// ScriptFiles returns, by path, a generator for each file that derives from the operations' script methods.
func ScriptFiles() map[string]func() ([]byte, error) {
	s := describeAll()
	return binding.Files(s.huma.OpenAPI(), s.bindings)
}

// describeAll returns a server that has every operation, and can run none.
func describeAll() *Server {
	s := newServer(Options{Stream: new(activity.Stream)})
	s.describeAll = true
	s.registerAll()
	return s
}

func newSpecification() *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title:   "Spyglass",
			Version: "1",
			Description: "A browser, search, sub-agents and scripts for AI agents. Each JSON reply has typed fields, and " +
				"`text`: the same result written for a model, which `Accept: text/plain` gives alone.",
			License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
		},
		Tags: groups,
		Components: &huma.Components{
			Schemas: huma.NewMapRegistry("#/components/schemas/", schemaName),
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"token": {Type: "http", Scheme: "bearer", Description: "What `spyglass token` prints. On Linux, the server's own user needs none unless SPYGLASS_AUTH_TOKEN is set."},
			},
		},
		Security: []map[string][]string{{"token": {}}, {}},
	}
}

// schemaName puts its package before a type from elsewhere, as two packages may each have an Entry.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, from := huma.DefaultSchemaNamer(t, hint), path.Base(t.PkgPath())
	if t.PkgPath() == "" || t.PkgPath() == reflect.TypeFor[Server]().PkgPath() || strings.EqualFold(name, from) {
		return name
	}
	return camelCase(from) + name
}

func camelCase(snake string) string {
	words := strings.Split(snake, "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
