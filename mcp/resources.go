package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/openapi"
)

const (
	snapshotTool = "browser_snapshot"
	tabListTool  = "browser_tab_list"
	pageTemplate = "spyglass://browser/page/{tab}"
)

// Each resource is the text of an operation, and is offered where that tool is.
var browserResources = []struct{ uri, name, description, tool string }{
	{"spyglass://browser/tabs", "tabs", "The open tabs.", tabListTool},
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
	if slices.ContainsFunc(tools, func(tool openapi.Tool) bool { return tool.Structured }) {
		server.AddResourceTemplate(&sdk.ResourceTemplate{
			URITemplate: resultsURI + "{id}", Name: "result", Description: "The whole JSON of a reply that was too large.", MIMEType: "application/json",
		}, a.results.read)
	}
	if offers(tools, snapshotTool) {
		server.AddResourceTemplate(&sdk.ResourceTemplate{
			URITemplate: pageTemplate, Name: "page", Description: "A snapshot of one tab, such as t1.", MIMEType: "text/plain",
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

// complete offers the open tabs for a page's address. A prompt's arguments are free text.
func (a *adapter) complete(ctx context.Context, req *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
	out := &sdk.CompleteResult{Completion: sdk.CompletionResultDetails{Values: []string{}}}
	if req.Params.Ref == nil || req.Params.Ref.URI != pageTemplate {
		return out, nil
	}
	result, err := a.api.Call(ctx, tabListTool, nil)
	if err != nil {
		return nil, err
	}
	var list struct{ Tabs []struct{ ID string } }
	if err := json.Unmarshal(result.JSON, &list); err != nil {
		return nil, err
	}
	for _, tab := range list.Tabs {
		if strings.HasPrefix(tab.ID, req.Params.Argument.Value) {
			out.Completion.Values = append(out.Completion.Values, tab.ID)
		}
	}
	return out, nil
}
