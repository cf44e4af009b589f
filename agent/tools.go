package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"spyglass/agent/llm"
	"spyglass/openapi"
)

// Operations is the API, as a run calls it. An [openapi.Client] is one.
type Operations interface {
	Tools(ctx context.Context) ([]openapi.Tool, error)
	Call(ctx context.Context, name string, arguments map[string]any) (*openapi.Result, error)
}

// ownTool is a tool that exists only inside a run.
type ownTool struct {
	name, description string
	// schema is the arguments' JSON schema.
	schema string
	// fromWeb is set when its results can quote a page.
	fromWeb bool
	// mayType is set when its arguments can end up in a field.
	mayType bool
	// browses is set when it can open the run's session.
	browses bool
	use     func(ctx context.Context, args arguments) (string, error)
}

func (t ownTool) definition() llm.Tool {
	return llm.Tool{Name: t.name, Description: t.description, Parameters: json.RawMessage(t.schema)}
}

// operation is a tool of the API that a run may use.
type operation struct {
	openapi.Tool
	definition llm.Tool
	// inSession is set for the browser's operations, and paged for those that take max_chars.
	inSession, paged bool
}

// toolbox holds a run's tools, the most needed first.
type toolbox struct {
	own        []ownTool
	operations []operation
	// kit is what a small model is offered, until it calls more.
	kit  []llm.Tool
	more *ownTool
	// packed are the kit's tools, by the names that they are offered by.
	packed map[string]kitTool
}

func newToolbox(tools []openapi.Tool, own []ownTool, essential []string) (toolbox, error) {
	var box toolbox
	for _, tool := range own {
		schema, err := openapi.OfferedSchema(json.RawMessage(tool.schema))
		if err != nil {
			return toolbox{}, err
		}
		tool.schema = string(schema)
		box.own = append(box.own, tool)
	}
	for _, tool := range tools {
		// The run fills the first two in, and may write no file.
		own := []string{"session", "max_chars", "path"}
		if takesScreenshots(tool) {
			own = slices.AppendSeq(own, maps.Keys(screenshotArguments))
		}
		schema, err := openapi.OfferedSchema(tool.InputSchema, own...)
		if err != nil {
			return toolbox{}, err
		}
		op := operation{Tool: tool, inSession: tool.Takes("session"), paged: tool.Takes("max_chars")}
		op.definition = llm.Tool{Name: tool.Name, Description: tool.Description, Parameters: schema}
		box.operations = append(box.operations, op)
	}
	rank := func(op operation) int { return cmp.Or(slices.Index(essential, op.Name)+1, len(essential)+1) }
	slices.SortStableFunc(box.operations, func(a, b operation) int { return rank(a) - rank(b) })
	return box, nil
}

// offer returns the run's own tools, and as many operations as fit in that many bytes.
func (b toolbox) offer(bytes int) []llm.Tool {
	const minOperations = 3
	if b.kit != nil {
		return b.kit
	}
	var tools []llm.Tool
	for _, tool := range b.own {
		tools = append(tools, tool.definition())
	}
	for i, op := range b.operations {
		if bytes -= toolsSize(op.definition); i >= minOperations && bytes < toolsSize(tools[:len(b.own)]...) {
			break
		}
		tools = append(tools, op.definition)
	}
	return tools
}

func toolsSize(tools ...llm.Tool) (size int) {
	for _, tool := range tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Parameters) + 2*framing
	}
	return size
}

func (b toolbox) ownTool(name string) (ownTool, bool) {
	if b.more != nil && name == b.more.name {
		return *b.more, true
	}
	return find(b.own, func(tool ownTool) bool { return tool.name == name })
}

func (b toolbox) operation(name string) (operation, bool) {
	return find(b.operations, func(op operation) bool { return op.Name == name })
}

func find[T any](list []T, matches func(T) bool) (found T, ok bool) {
	if at := slices.IndexFunc(list, matches); at >= 0 {
		return list[at], true
	}
	return found, false
}
