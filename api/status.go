package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"spyglass/internal/fault"
)

const (
	healthPath  = "/healthz"
	metricsPath = "/metrics"
)

type healthReply struct {
	OK      bool   `json:"ok"`
	Version string `json:"version"`
	reply
}

type capabilitiesReply struct {
	Version  string      `json:"version"`
	Toolsets []toolset   `json:"toolsets" doc:"The tools that this server has, by group."`
	Model    *ModelInUse `json:"model,omitempty" doc:"The model of its runs, if it has one."`
	reply
}

type toolset struct {
	Name  string   `json:"name"`
	Tools []string `json:"tools"`
}

func (s *Server) registerStatus() {
	register(s, operation{
		id: "server_health", method: http.MethodGet, path: healthPath, group: "debug", readOnly: true, unlogged: true,
		description: "Check that the server is up and its browser answers.",
	}, func(context.Context, *struct{}) (healthReply, error) {
		if b := s.options.Browser; b != nil {
			if err := b.Health(); err != nil {
				return healthReply{}, err
			}
		}
		return healthReply{OK: true, Version: s.options.Version, reply: reply{"Spyglass " + s.options.Version + " is up."}}, nil
	})

	register(s, operation{
		id: "server_capabilities", method: http.MethodGet, path: "/v1/capabilities", readOnly: true,
		description: "List what this server can do.",
	}, s.capabilities)
}

func (s *Server) capabilities(ctx context.Context, _ *struct{}) (capabilitiesReply, error) {
	out := capabilitiesReply{Version: s.options.Version, Model: s.modelInUse()}
	tools, err := s.client.Tools(ctx)
	for _, tool := range tools {
		if len(out.Toolsets) == 0 || out.Toolsets[len(out.Toolsets)-1].Name != tool.Group {
			out.Toolsets = append(out.Toolsets, toolset{Name: tool.Group})
		}
		last := &out.Toolsets[len(out.Toolsets)-1]
		last.Tools = append(last.Tools, tool.Name)
	}
	lines := []string{"Spyglass " + out.Version}
	for _, set := range out.Toolsets {
		lines = append(lines, fmt.Sprintf("%s: %s", set.Name, strings.Join(set.Tools, ", ")))
	}
	if out.Model != nil {
		lines = append(lines, fmt.Sprintf("model: %s at %s", out.Model.ID, out.Model.Endpoint))
	}
	out.Text = strings.Join(lines, "\n")
	return out, err
}

// StatusOnly is the server as a worker shows it. The specification is there for `spyglass call server_health`.
func (s *Server) StatusOnly() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case healthPath, metricsPath, "/openapi.json":
			s.ServeHTTP(w, r)
		default:
			writeError(w, fault.New(fault.NotFound, "this is a worker, which serves only /healthz and /metrics. Call a server instead."))
		}
	})
}
