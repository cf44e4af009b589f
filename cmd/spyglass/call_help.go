package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"spyglass/api"
	"spyglass/api/reference"
	"spyglass/openapi"
)

func has(operations []openapi.Tool, name string) bool {
	return slices.ContainsFunc(operations, func(tool openapi.Tool) bool { return tool.Name == name })
}

// printOperations lists a server's operations or, given none, all that can be called.
func printOperations(w io.Writer, offered []openapi.Tool) {
	for _, group := range reference.Groups(api.Specification()) {
		operations := slices.DeleteFunc(group.Operations, func(op reference.Operation) bool {
			return offered != nil && !has(offered, op.Name) || slices.Contains(op.Produces, "text/event-stream")
		})
		if len(operations) == 0 {
			continue
		}
		fmt.Fprintf(w, "%s:\n", group.Name)
		for _, op := range operations {
			summary, _, _ := strings.Cut(op.Description, ". ")
			fmt.Fprintf(w, "  %-29s %s\n", op.Name, strings.TrimSuffix(summary, "."))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, `Run one with "spyglass call OPERATION key=value...". Add --help for its arguments.`)
}

func printOperation(w io.Writer, name string) error {
	for _, group := range reference.Groups(api.Specification()) {
		for _, op := range group.Operations {
			if op.Name == name {
				return printArguments(w, op)
			}
		}
	}
	return fmt.Errorf(`there is no operation %q. "spyglass call" lists them`, name)
}

func printArguments(w io.Writer, op reference.Operation) error {
	if strings.Contains(op.Path, "{session}") {
		op.Arguments = append(op.Arguments, reference.Field{
			Name: "session", Type: "string", Notes: "Any name but default is a private, empty browser.",
		})
	}
	fmt.Fprintf(w, "Usage: spyglass call %s [key=value ...] [--json] [--output FILE]\n\n%s\n", op.Name, wrap("", op.Description))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, argument := range op.Arguments {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", argument.Name, argument.Type, argument.Notes)
	}
	if len(op.Arguments) == 0 {
		fmt.Fprintln(table, "  It takes no arguments.")
	}
	fmt.Fprintf(table, "\nOver REST: %s %s\n", op.Method, op.Path)
	return table.Flush()
}
