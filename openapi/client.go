// Package openapi holds the API's specification, and a client that lists its
// operations as tools and calls them by name, in process or over the network.
package openapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Client calls the operations of one server. It is safe for concurrent use.
type Client struct {
	baseURL string
	send    func(*http.Request) (*response, error)

	mu      sync.Mutex
	catalog *catalog
}

// Tool is an operation as a model sees it.
type Tool struct {
	Name        string
	Description string
	// Group is the tool's toolset. An operation without one is not offered to models.
	Group string
	// InputSchema has the path, query and body fields in one flat object.
	InputSchema json.RawMessage
	// Unoffered names the arguments that programs may pass, and models are not shown.
	Unoffered []string
	ReadOnly  bool
	Slow      Slowness
	// Delegable tools may be called by runs and scripts.
	Delegable bool
	// Structured tools give their JSON to MCP clients, beside the text.
	Structured bool
	LocalTraits
}

// Result is an operation's reply.
type Result struct {
	Text      string
	JSON      json.RawMessage
	MediaType string
	// Data is a reply that isn't JSON, such as an image.
	Data []byte
}

// Operations lists everything that can be called, tool or not.
func (c *Client) Operations(ctx context.Context) ([]Tool, error) {
	catalog, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(catalog.tools), nil
}

// Tools lists the operations that are offered to models, group by group.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	operations, err := c.Operations(ctx)
	return slices.DeleteFunc(operations, func(tool Tool) bool { return tool.Group == "" }), err
}

// Call runs an operation. Any error is a [*Problem].
func (c *Client) Call(ctx context.Context, name string, arguments map[string]any) (*Result, error) {
	request, err := c.request(ctx, name, arguments)
	if err != nil {
		return nil, err
	}
	reply, err := c.do(request)
	if err != nil {
		return nil, err
	}
	result := &Result{}
	result.MediaType, _, _ = strings.Cut(reply.header.Get("Content-Type"), ";")
	if result.MediaType != "application/json" {
		result.Data = reply.body
		result.Text, _ = url.PathUnescape(reply.header.Get(TextHeader))
		return result, nil
	}
	var fields struct {
		Text string `json:"text"`
	}
	if err := json.Unmarshal(reply.body, &fields); err != nil {
		return nil, c.unavailable(ctx, err)
	}
	result.Text, result.JSON = fields.Text, reply.body
	return result, nil
}

// Check validates a call as [Client.Call] would, and runs nothing.
func (c *Client) Check(ctx context.Context, name string, arguments map[string]any) error {
	request, err := c.request(ctx, name, arguments)
	if err != nil {
		return err
	}
	request.Header.Set(DryRunHeader, "true")
	_, err = c.do(request)
	return err
}

func (c *Client) request(ctx context.Context, name string, arguments map[string]any) (*http.Request, error) {
	catalog, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	if reason, off := catalog.off[name]; off {
		reason.cause = ErrOff
		return nil, &reason
	}
	operation, ok := catalog.byName[name]
	if !ok {
		return nil, &Problem{Status: http.StatusNotFound, Code: "not_found",
			Detail: fmt.Sprintf("there is no operation %q on this server. Use one from its list of tools.", name)}
	}
	return operation.request(ctx, c.baseURL, arguments)
}

// load reads the server's own specification, so that what it has turned off is absent.
func (c *Client) load(ctx context.Context) (*catalog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.catalog != nil {
		return c.catalog, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.baseURL+"/openapi.json?replies=false", http.NoBody)
	if err != nil {
		return nil, c.unavailable(ctx, err)
	}
	reply, err := c.do(request)
	if err != nil {
		return nil, err
	}
	if c.catalog, err = newCatalog(reply.body); err != nil {
		return nil, c.unavailable(ctx, err)
	}
	return c.catalog, nil
}

func (c *Client) do(request *http.Request) (*response, error) {
	reply, err := c.send(request)
	if err != nil {
		return nil, c.unavailable(request.Context(), err)
	}
	if reply.status < http.StatusMultipleChoices {
		return reply, nil
	}
	problem := &Problem{cause: request.Context().Err()}
	if json.Unmarshal(reply.body, problem) != nil || problem.Code == "" {
		return nil, c.unavailable(request.Context(), fmt.Errorf("it answered HTTP %d, and not as Spyglass does", reply.status))
	}
	return nil, problem
}

func (c *Client) unavailable(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return &Problem{Status: StatusCancelled, Code: "cancelled", Detail: "the call was cancelled.", cause: ctx.Err()}
	}
	return &Problem{Status: http.StatusServiceUnavailable, Code: "unavailable", cause: cause,
		Detail: fmt.Sprintf("no answer from the server at %s: %v. Check that Spyglass runs there.", c.baseURL, cause)}
}

type response struct {
	status int
	header http.Header
	body   []byte
}

func readResponse(reply *http.Response) (*response, error) {
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	return &response{status: reply.StatusCode, header: reply.Header, body: body}, err
}
