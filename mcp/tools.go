package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/openapi"
)

func (a *adapter) addTools(server *sdk.Server, tools []openapi.Tool) error {
	rank := map[string]int{}
	for i, tool := range tools {
		rank[tool.Name] = i
		hints := &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly}
		if !tool.ReadOnly {
			// False would promise that the tool only adds, and a click can delete anything.
			hints.DestructiveHint = new(true)
		}
		schema := tool.InputSchema
		if tool.Slow != "" {
			var err error
			if schema, err = tool.SchemaWith(resumeArgument); err != nil {
				return err
			}
		}
		server.AddTool(&sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: schema, Annotations: hints},
			func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return a.callTool(ctx, tool, req), nil
			})
	}
	// The SDK lists tools by name, which would put the agents' before the core ones.
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
				slices.SortFunc(list.Tools, func(a, b *sdk.Tool) int { return rank[a.Name] - rank[b.Name] })
			}
			return result, err
		}
	})
	return nil
}

func (a *adapter) callTool(ctx context.Context, tool openapi.Tool, req *sdk.CallToolRequest) *sdk.CallToolResult {
	arguments, err := decodeArguments(req.Params.Arguments)
	if err != nil {
		return failure(err)
	}
	if token := req.Params.GetProgressToken(); token != nil {
		ctx = openapi.WithProgress(ctx, progressTo(ctx, req.Session, token))
	}
	run := func(ctx context.Context) *sdk.CallToolResult { return a.run(ctx, tool, arguments) }
	return a.slow.call(ctx, tool, arguments, a.options.Wait, run)
}

func (a *adapter) run(ctx context.Context, tool openapi.Tool, arguments map[string]any) *sdk.CallToolResult {
	result, err := a.api.Call(ctx, tool.Name, arguments)
	if err != nil {
		return failure(err)
	}

	out := &sdk.CallToolResult{}
	isImage := strings.HasPrefix(result.MediaType, "image/")
	if isImage {
		out.Content = append(out.Content, &sdk.ImageContent{MIMEType: result.MediaType, Data: result.Data})
	}
	text := result.Text
	if tool.Structured {
		out.StructuredContent, text = a.results.bound(result)
	}
	if !isImage || text != "" {
		out.Content = append(out.Content, &sdk.TextContent{Text: text})
	}
	return out
}

func decodeArguments(raw json.RawMessage) (map[string]any, error) {
	if len(raw) == 0 {
		return map[string]any{}, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var arguments map[string]any
	if decoder.Decode(&arguments) != nil {
		return nil, &openapi.Problem{Code: "invalid_argument", Detail: `the arguments must be a JSON object, such as {"name": "value"}.`}
	}
	return arguments, nil
}

func progressTo(ctx context.Context, session *sdk.ServerSession, token any) func(string) {
	var mu sync.Mutex
	var count float64
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		count++
		_ = session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
	}
}

// failure is a result, not a protocol error, so that the model reads it and can try again.
func failure(err error) *sdk.CallToolResult {
	text := err.Error()
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		text = fmt.Sprintf("%s: %s", problem.Code, text)
	}
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func offers(tools []openapi.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(tool openapi.Tool) bool { return tool.Name == name })
}
