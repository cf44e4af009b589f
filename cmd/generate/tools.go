package main

import (
	"bytes"
	"fmt"
	"strings"

	"spyglass/api"
	"spyglass/api/reference"
)

func toolReference() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, `<!-- %s -->
# Tools

Each tool is a REST operation of the same name, and also runs as `+"`spyglass call NAME key=value`"+`.
As a tool, its path, query and body fields are one flat object, and `+"`session`"+` is optional.
The groups are the values of `+"`SPYGLASS_TOOLSETS`"+`. See [MCP](mcp.md) and [the REST API](api.md).
`, notice)
	for _, group := range reference.Groups(api.Specification()) {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n", group.Name, group.Description)
		for _, op := range group.Operations {
			fmt.Fprintf(&out, "\n### %s\n\n%s\n\n`%s %s`", op.Name, op.Description, op.Method, op.Path)
			for _, trait := range op.Traits {
				fmt.Fprintf(&out, " · %s", trait)
			}
			out.WriteString("\n")
			if len(op.Arguments) > 0 {
				out.WriteString("\n| Argument | Type | |\n|---|---|---|\n")
			}
			for _, argument := range op.Arguments {
				fmt.Fprintf(&out, "| `%s` | %s | %s |\n", argument.Name, argument.Type, cell(argument.Notes))
			}
			fmt.Fprintf(&out, "\nReplies with %s.\n", replyInWords(op))
		}
	}
	return out.Bytes(), nil
}

func replyInWords(op reference.Operation) string {
	names := op.Produces
	for _, field := range op.Reply {
		if !strings.Contains(field.Name, ".") {
			names = append(names, field.Name)
		}
	}
	return "`" + strings.Join(names, "`, `") + "`"
}
