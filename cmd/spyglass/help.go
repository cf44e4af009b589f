package main

import (
	"cmp"
	"fmt"
	"go/doc/comment"
	"io"
	"strings"

	"github.com/alecthomas/kong"

	"spyglass/internal/config"
)

func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	for _, step := range ctx.Path {
		if step.Positional != nil && step.Positional.Name == "operation" {
			return printOperation(ctx.Stdout, ctx.Value(step).String())
		}
	}
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	if selected := ctx.Selected(); selected != nil && selected.Name == "serve" {
		printSettings(ctx.Stdout)
	}
	return nil
}

func printSettings(w io.Writer) {
	fmt.Fprint(w, "\nSettings:\n", wrap("  ", "Each is a flag, a variable (--http-port is SPYGLASS_HTTP_PORT), and a key in the JSON file "+
		"that --config or SPYGLASS_CONFIG names. A flag beats a variable, which beats the file. Lists are separated by commas."))
	section := ""
	for _, s := range config.Settings() {
		if s.Section != section {
			section = s.Section
			fmt.Fprintf(w, "\n%s:\n", section)
		}
		help := s.Help
		if s.DefaultInWords != "" {
			help += " Default: " + s.DefaultInWords + "."
		}
		fmt.Fprintf(w, "  %s=%s\n%s", s.Flag, cmp.Or(s.Default, "..."), wrap("      ", help))
	}
}

// wrap fills a paragraph to the width of a terminal.
func wrap(indent, text string) string {
	printer := comment.Printer{TextPrefix: indent, TextWidth: 80 - len(indent)}
	paragraph := &comment.Paragraph{Text: []comment.Text{comment.Plain(strings.TrimSpace(text))}}
	return string(printer.Text(&comment.Doc{Content: []comment.Block{paragraph}}))
}
