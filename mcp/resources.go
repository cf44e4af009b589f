package mcp

import (
	"context"
	"errors"
	"net/http"
	"path"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/openapi"
)

const snapshotTool = "browser_snapshot"

// Each resource is the text of an operation, and is offered where that tool is.
var browserResources = []struct{ uri, name, description, tool string }{
	{"spyglass://browser/tabs", "tabs", "The open tabs.", "browser_tab_list"},
	{"spyglass://browser/page/current", "current-page", "A snapshot of the active tab.", snapshotTool},
	{"spyglass://browser/downloads", "downloads", "The files that pages have downloaded.", "browser_downloads"},
	{"spyglass://browser/logs/network", "network-log", "The requests that the page made.", "browser_network_requests"},
	{"spyglass://browser/logs/console", "console-log", "The page's console messages and errors.", "browser_console_messages"},
}

func (a *adapter) addResources(server *sdk.Server, tools []openapi.Tool) {
	add := func(uri, name, description, operation string) {
		server.AddResource(&sdk.Resource{URI: uri, Name: name, Description: description, MIMEType: "text/plain"},
			func(ctx context.Context, _ *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
				return a.read(ctx, uri, operation, nil)
			})
	}
	add("spyglass://server/capabilities", "capabilities", "What this server can do.", "server_capabilities")
	for _, resource := range browserResources {
		if offers(tools, resource.tool) {
			add(resource.uri, resource.name, resource.description, resource.tool)
		}
	}
	if offers(tools, snapshotTool) {
		server.AddResourceTemplate(&sdk.ResourceTemplate{
			URITemplate: "spyglass://browser/page/{tab}", Name: "page", Description: "A snapshot of one tab, such as t1.", MIMEType: "text/plain",
		}, func(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
			return a.read(ctx, req.Params.URI, snapshotTool, map[string]any{"tab": path.Base(req.Params.URI)})
		})
	}
}

func (a *adapter) read(ctx context.Context, uri, operation string, arguments map[string]any) (*sdk.ReadResourceResult, error) {
	result, err := a.api.Call(ctx, operation, arguments)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok && problem.Status == http.StatusNotFound {
		return nil, sdk.ResourceNotFoundError(uri)
	} else if err != nil {
		return nil, err
	}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: uri, MIMEType: "text/plain", Text: result.Text}}}, nil
}
