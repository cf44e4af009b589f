//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/tests/driver"
	"spyglass/tests/process"
)

const (
	smallPage = 1000
	largePage = 10 * smallPage
	wholeText = 2_000_000
)

type arguments = map[string]any

// shape is a page that can have any number of parts.
type shape struct{ name, before, part, after string }

var shapes = []shape{
	{"article", "<article>", `<h2>Part %[1]d</h2><p>Plane <a href="/wood/%[1]d">board %[1]d</a> along the <em>grain</em>, then sand it.</p>`, "</article>"},
	{"table", "<table>", `<tr><td>Hinge %[1]d<td><label>Count <input value=%[1]d></label><td><button>Remove</button>`, "</table>"},
}

// page has a button that turns all of it round, which changes every line's place.
func (s shape) page(parts int) string {
	var page strings.Builder
	page.WriteString(`<!doctype html><title>Stock</title><button id=reverse onclick="
		const holder = document.querySelector('article,tbody'); holder.replaceChildren(...[...holder.children].reverse())">Reverse</button>` + s.before)
	for i := range parts {
		fmt.Fprintf(&page, s.part, i)
	}
	return page.String() + s.after
}

// call is one tool call.
type call struct {
	tool string
	with arguments
}

// scaled are the jobs. The last call of each is the one that is timed.
var scaled = []struct {
	name  string
	calls func(url string) []call
}{
	{"snapshot", func(url string) []call {
		return []call{
			{"browser_navigate", arguments{"url": url}},
			{"browser_evaluate", arguments{"expression": "document.title = 'So that no walk is reused'"}},
			{"browser_snapshot", arguments{"max_chars": wholeText}},
		}
	}},
	{"click", func(url string) []call {
		return []call{{"browser_navigate", arguments{"url": url}}, {"browser_click", arguments{"selector": "#reverse"}}}
	}},
	{"fetch_url", func(url string) []call { return []call{{"fetch_url", arguments{"url": url, "max_chars": wholeText}}} }},
}

// scaling shows what a page ten times as large costs Spyglass.
func (b *bench) scaling(ctx context.Context, s server) ([]figure, error) {
	var figures []figure
	for _, shape := range shapes {
		for _, job := range scaled {
			name := job.name + ", " + shape.name
			if !b.only.MatchString(name) {
				continue
			}
			small, smallMB, err := b.cost(ctx, s, job.calls(b.site.Page(shape.page(smallPage))))
			if err != nil {
				return nil, err
			}
			large, largeMB, err := b.cost(ctx, s, job.calls(b.site.Page(shape.page(largePage))))
			if err != nil {
				return nil, err
			}
			figures = append(figures,
				figure{name + ": ms", small}, figure{"  times as long, at tenfold", large / small},
				figure{name + ": MB", smallMB}, figure{"  times as much, at tenfold", largeMB / smallMB})
		}
	}
	return figures, nil
}

// cost is the last call's time in a new server, and how far all the calls raise the peak of memory.
func (b *bench) cost(ctx context.Context, s server, calls []call) (ms, megabytes float64, err error) {
	err = b.warm(ctx, s, func(player *driver.Player) error {
		before := peakMB()
		var start time.Time
		for _, c := range calls {
			start = time.Now()
			result, err := player.Session.CallTool(ctx, &sdk.CallToolParams{Name: c.tool, Arguments: c.with})
			if err != nil {
				return err
			}
			if result.IsError {
				return fmt.Errorf("%s: %v", c.tool, result.Content[0])
			}
		}
		ms, megabytes = time.Since(start).Seconds()*1000, peakMB()-before
		return nil
	})
	return ms, megabytes, err
}

func peakMB() (total float64) {
	for _, p := range process.Descendants(os.Getpid()) {
		total += p.PeakMB()
	}
	return total
}
