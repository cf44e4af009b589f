package api

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/api/reference"
	"spyglass/openapi"
)

func (s *Server) routeSpecification() {
	specification := s.huma.OpenAPI()
	s.router.Get("/docs", reference.Page(specification))

	whole := sync.OnceValues(func() ([]byte, error) { return json.Marshal(specification) })
	short := sync.OnceValues(func() ([]byte, error) { return json.Marshal(s.withoutReplies(specification)) })
	s.router.Get("/openapi.json", func(w http.ResponseWriter, r *http.Request) {
		encoded := whole
		if r.URL.Query().Get("replies") == "false" {
			encoded = short
		}
		data, err := encoded()
		if err != nil {
			writeError(w, err)
			return
		}
		writeBody(w, http.StatusOK, "application/json", data)
	})
}

// withoutReplies is all that a list of tools needs. The replies' schemas would be most of the time that `spyglass mcp` takes to start.
func (s *Server) withoutReplies(specification *huma.OpenAPI) map[string]any {
	schemas := usedSchemas{specification.Components.Schemas, map[string]*huma.Schema{}}
	paths := map[string]map[string]*huma.Operation{}
	for route, item := range specification.Paths {
		paths[route] = map[string]*huma.Operation{}
		for _, op := range reference.Operations(item) {
			short := *op
			short.Responses = nil
			if op.Responses["200"].Content[eventStream] != nil {
				short.Responses = map[string]*huma.Response{"200": op.Responses["200"]}
			}
			if op.RequestBody != nil {
				schemas.add(op.RequestBody.Content["application/json"].Schema)
			}
			paths[route][strings.ToLower(op.Method)] = &short
		}
	}
	return map[string]any{
		"openapi": specification.OpenAPI, "info": specification.Info, "tags": specification.Tags,
		"paths": paths, "components": map[string]any{"schemas": schemas.byName},
		"x-spyglass-off": s.off, openapi.LocalTraitsKey: s.localTraits,
	}
}

type usedSchemas struct {
	registry huma.Registry
	byName   map[string]*huma.Schema
}

func (u usedSchemas) add(schema *huma.Schema) {
	if schema == nil {
		return
	}
	if name := path.Base(schema.Ref); schema.Ref != "" && u.byName[name] == nil {
		u.byName[name] = u.registry.SchemaFromRef(schema.Ref)
		u.add(u.byName[name])
	}
	values, _ := schema.AdditionalProperties.(*huma.Schema)
	u.add(values)
	u.add(schema.Items)
	for _, property := range schema.Properties {
		u.add(property)
	}
}
