package main

import (
	"context"
	"strings"

	"spyglass/internal/config"
)

type searchCommand struct {
	Words []string `arg:"" sep:"none" help:"What to search for."`

	MaxResults int    `short:"n" default:"8" help:"How many results."`
	Site       string `help:"Only results from this domain."`
	Recency    string `help:"Only results from the last day, week, month or year."`
	Region     string `help:"A country, such as de, or a locale, such as en-US."`
	JSON       bool   `help:"Print the reply's JSON, or the error's, in place of its text."`
}

func (c searchCommand) Run(ctx context.Context, settings *config.Config) error {
	_, err := answerOnce(ctx, settings, "web_search", map[string]any{
		"query": strings.Join(c.Words, " "), "max_results": c.MaxResults, "site": c.Site, "recency": c.Recency, "region": c.Region,
	}, c.JSON)
	return err
}
