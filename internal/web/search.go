package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"spyglass/internal/egress"
	"spyglass/internal/fault"
)

const (
	defaultResults = 8
	// snippetChars is each result's share of the budget when the caller names none.
	snippetChars = 250
)

// Results are one engine's answer. None means that the engine said it has none.
type Results struct {
	Engine  string
	Results []Result
}

// Search asks each engine in turn until one answers.
func (c *Client) Search(ctx context.Context, search Search) (Results, error) {
	q, err := search.check()
	if err != nil {
		return Results{}, err
	}
	// A query is data too.
	if fence := egress.FenceFrom(ctx); fence != nil && !slices.ContainsFunc(c.engines, func(e *engine) bool { return fence.Check(e.url.Hostname()) == nil }) {
		return Results{}, fault.New(fault.Blocked, "Searching is blocked: this run stays on %s. Use the site's own search. Only the run's caller can allow an engine's host, with domains.", fence)
	}
	key := fmt.Sprintf("%q", q)
	found, cached := c.searches.get(key)
	if !cached || search.Engine != "" {
		if found, err = c.askEngines(ctx, q, search.Engine); err != nil {
			return Results{}, err
		}
		c.searches.put(key, found, sizeOf(found.Results))
	}
	count := min(cmp.Or(search.MaxResults, defaultResults), len(found.Results))
	found.Results = fitSnippets(found.Results[:count], cmp.Or(search.MaxChars, count*snippetChars))
	return found, nil
}

func (c *Client) askEngines(ctx context.Context, q query, only string) (Results, error) {
	if len(c.engines) == 0 {
		return Results{}, fault.New(fault.Unavailable, "No search engine is set. Name one in SPYGLASS_SEARCH_ENGINES.")
	}
	// An engine that refused lately is the last resort.
	var ready, resting []*engine
	for _, e := range c.engines {
		switch {
		case only != "" && e.name != only:
		case e.isResting():
			resting = append(resting, e)
		default:
			ready = append(ready, e)
		}
	}
	if ready == nil && resting == nil {
		return Results{}, fault.New(fault.InvalidArgument, "SPYGLASS_SEARCH_ENGINES doesn't name %.40q. Add it there, or leave engine out.", only)
	}
	var reports []string
	var codes []fault.Code
	for _, e := range slices.Concat(ready, resting) {
		results, err := c.ask(ctx, e, q)
		if ctx.Err() != nil {
			return Results{}, context.Cause(ctx)
		} else if err == nil {
			return Results{Engine: e.name, Results: results}, nil
		}
		reports, codes = append(reports, fmt.Sprintf("%s: %s.", e.name, strings.TrimSuffix(err.Error(), "."))), append(codes, fault.CodeOf(err))
	}
	code := fault.FetchFailed
	if len(slices.Compact(codes)) == 1 {
		code = codes[0]
	}
	if only != "" {
		return Results{}, fault.New(code, "%s", reports[0])
	}
	return Results{}, fault.New(code, "The search failed on every engine. %s Try again in a few minutes, fetch a page that you know of, or add an engine to SPYGLASS_SEARCH_ENGINES.",
		strings.Join(reports, " "))
}

// ask tries the engine directly, and when that is refused, through the browser.
func (c *Client) ask(ctx context.Context, e *engine, q query) ([]Result, error) {
	if e.maxQuery > 0 && utf8.RuneCountInString(q.words) > e.maxQuery {
		return nil, fault.New(fault.InvalidArgument, "takes a query of at most %d characters", e.maxQuery)
	}
	results, err := c.askDirectly(ctx, e, q)
	if fault.CodeOf(err) == fault.Challenge && e.isPage && c.options.Renderer != nil {
		refusal := err
		if results, err = c.askInBrowser(ctx, e, q); err != nil {
			err = fault.New(fault.Challenge, "%w, and the browser did no better", refusal)
		}
	}
	if err != nil {
		if ctx.Err() == nil && !errors.Is(err, errNeedsScripts) && !errors.Is(err, errQueueFull) {
			e.rest(engineRest)
		}
		return nil, err
	}
	e.rest(0)
	kept := tidy(results, q.site)
	if len(kept) == 0 && len(results) > 0 {
		return nil, fault.New(fault.FetchFailed, "sent only results that are on other sites, or lead nowhere")
	}
	return kept, nil
}

func (c *Client) askDirectly(ctx context.Context, e *engine, q query) ([]Result, error) {
	if e.datesNeedScripts && q.recency != "" {
		return nil, errNeedsScripts
	}
	if err := e.awaitTurn(ctx); err != nil {
		return nil, err
	}
	reply, err := c.send(ctx, e.request(q, c.pageHeader()))
	if err != nil {
		return nil, err
	}
	defer reply.release()
	return e.read(q, reply.status, reply.text())
}

func (c *Client) askInBrowser(ctx context.Context, e *engine, q query) ([]Result, error) {
	link := e.link(q)
	// The browser is always bound by the policy, so it would start for nothing.
	if err := c.options.Guard.CheckURL(link); err != nil {
		return nil, err
	}
	if err := e.awaitTurn(ctx); err != nil {
		return nil, err
	}
	page, err := c.options.Renderer.Render(ctx, link.String(), "")
	if err != nil {
		return nil, err
	}
	return e.read(q, cmp.Or(page.Status, http.StatusOK), page.HTML)
}

func (e *engine) read(q query, status int, body string) ([]Result, error) {
	switch {
	case status == http.StatusOK:
		results, err := e.parse(body)
		if len(results) > 0 && e.isPage && !concern(results, q) {
			return nil, errUnrelated
		}
		return results, err
	case status == http.StatusUnprocessableEntity && q.country != "" && !strings.Contains(body, "TOKEN"):
		return nil, fault.New(fault.FetchFailed, "refused the search (HTTP 422), as it does for a country that it doesn't cover: try with no region")
	case status == http.StatusForbidden && e.name == "searxng":
		return nil, fault.New(fault.Challenge, "refused the search (HTTP 403): its settings must list json under search.formats")
	case e.keyHeader != "" && slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusUnprocessableEntity}, status):
		return nil, fault.New(fault.FetchFailed, "refused the search (HTTP %d): check SPYGLASS_%s_API_KEY", status, strings.ToUpper(e.name))
	case slices.Contains([]int{http.StatusAccepted, http.StatusForbidden, http.StatusTooManyRequests}, status):
		return nil, fault.New(fault.Challenge, "blocked the search (HTTP %d)", status)
	}
	return nil, fault.New(fault.FetchFailed, "answered HTTP %d", status)
}
