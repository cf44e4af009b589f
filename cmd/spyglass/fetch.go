package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/passage"
	"spyglass/openapi"
)

type fetchCommand struct {
	URL string `arg:"" help:"The page or PDF. example.com means https."`

	Query    string `short:"q" help:"Print only the passages about this."`
	Render   string `enum:"auto,never,always" default:"auto" help:"When to use the browser: auto, never or always."`
	Full     bool   `help:"Keep menus, footers and comments."`
	MaxChars int    `help:"Print at most this much."`
	Cursor   string `help:"Continue a text that was cut."`
	JSON     bool   `help:"Print the reply's JSON, or the error's, in place of its text."`
}

func (fetchCommand) Help() string {
	return "It needs no server. The exit code is 1 when the fetch fails, or the site answers with an HTTP error."
}

func (c fetchCommand) Run(ctx context.Context, settings *config.Config) error {
	arguments := map[string]any{"url": c.URL, "query": c.Query, "render": c.Render, "full": c.Full, "cursor": c.Cursor}
	if c.MaxChars != 0 {
		arguments["max_chars"] = c.MaxChars
	} else if c.Query == "" {
		arguments["max_chars"] = passage.MaxChars
	}
	result, err := answerOnce(ctx, settings, "fetch_url", arguments, c.JSON)
	if err != nil {
		return err
	}
	var page struct {
		Status int `json:"status"`
	}
	if err := json.Unmarshal(result.JSON, &page); err != nil || page.Status < http.StatusBadRequest {
		return err
	}
	return fmt.Errorf("the site answered HTTP %d", page.Status)
}

// answerOnce runs an operation in this process, under this command's own settings, and prints its reply.
func answerOnce(ctx context.Context, settings *config.Config, operation string, arguments map[string]any, asJSON bool) (*openapi.Result, error) {
	p, err := assemble(settings, new(activity.Stream), nil)
	if err != nil {
		return nil, err
	}
	defer p.close()
	printer := callCommand{JSON: asJSON}
	result, err := p.client.Call(ctx, operation, arguments)
	if problem, ok := errors.AsType[*openapi.Problem](err); ok {
		return nil, printer.failed(problem)
	} else if err != nil {
		return nil, err
	}
	return result, printer.print(result)
}
