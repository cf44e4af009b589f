package readable

import (
	"fmt"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

func toMarkdown(content *html.Node) (string, error) {
	shape(content, 0)
	writer := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithListEndComment(false),
		),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithHeaderPromotion(true),
			table.WithSkipEmptyRows(true),
		),
	))
	writer.Register.TextTransformer(escape, converter.PriorityLate)
	markdown, err := writer.ConvertNode(content)
	if err != nil {
		return "", fmt.Errorf("writing Markdown: %w", err)
	}
	return string(markdown), nil
}

// The converter has already turned angle brackets into entities. Those that
// cannot start a tag or a quote go back to being plain.
var escapes = strings.NewReplacer("](", `]\(`, "```", "\\`\\`\\`", "&lt; ", "< ", "&lt;=", "<=", "&gt;", ">")

// escape keeps a page's text from posing as a link, a heading or a block of
// code, and leaves the rest as written. The converter's own escaping spells
// snake\_case, and takes time that grows with the square of a line.
func escape(_ converter.Context, text string) string {
	text = escapes.Replace(text)
	if strings.HasPrefix(text, "> ") || strings.HasPrefix(text, "#") && strings.HasPrefix(strings.TrimLeft(text, "#"), " ") {
		return `\` + text
	}
	return text
}
