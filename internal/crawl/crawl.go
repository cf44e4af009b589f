// Package crawl reads the pages of a site, politely, and finds the passages that bear on a query.
package crawl

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"spyglass/internal/fault"
	"spyglass/internal/relevant"
	"spyglass/internal/web"
)

const (
	// DefaultPages is how many pages are read unless the caller says.
	DefaultPages = 50

	minGap      = 100 * time.Millisecond
	maxInFlight = 4
	maxDuration = 10 * time.Minute
	// maxText is for the text of all of a crawl's pages.
	maxText = 64 << 20
	// maxCrawls run at once, and the rest wait.
	maxCrawls = 4

	// A site that asks for a rest gets this one, unless it names another.
	defaultRest, maxRest = 2 * time.Second, time.Minute
	maxRests             = 10
)

var (
	errLeaves    = fault.New(fault.Blocked, "It redirects out of the crawl.")
	errForbidden = fault.New(fault.Blocked, "robots.txt forbids it.")
	errOutOfTime = fault.New(fault.Timeout, "A crawl may take %v.", maxDuration)
)

// Request asks for a crawl.
type Request struct {
	URL, Query       string
	Include, Exclude []string
	MaxPages         int
	// MaxChars is the room for passages.
	MaxChars int
	// KeepText returns each page's Markdown.
	KeepText bool
	// Progress is told how many pages have been asked for, of how many that are expected.
	Progress func(done, total int)
}

// Crawler is safe for concurrent use.
type Crawler struct {
	web   *web.Client
	pace  pace
	slots chan struct{}
}

// New returns a crawler that fetches with a client, and so under its guard.
func New(client *web.Client) *Crawler {
	return &Crawler{web: client, pace: pace{next: map[string]time.Time{}}, slots: make(chan struct{}, maxCrawls)}
}

// job is one crawl. Only visit may be called from other goroutines.
type job struct {
	*Crawler
	Request
	scope
	frontier
	tally
	robots robots
	// asked counts the pages that were requested, and rests the times that the site asked for one.
	asked, rests int
}

// Crawl fails only if it can't read the first page. What else it didn't reach is in the result.
func (c *Crawler) Crawl(ctx context.Context, request Request) (Result, error) {
	j := &job{Crawler: c, Request: request, frontier: frontier{known: map[string]*candidate{}}, tally: newTally()}
	j.MaxPages = cmp.Or(j.MaxPages, DefaultPages)
	if strings.TrimSpace(j.Query) != "" {
		j.index = relevant.NewIndex(j.Query)
	}
	start, err := web.ParseURL(j.URL)
	if err == nil {
		j.include, err = compile("include", j.Include)
	}
	if err == nil {
		j.exclude, err = compile("exclude", j.Exclude)
	}
	if err != nil {
		return Result{}, err
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	}
	limited, cancel := context.WithTimeoutCause(ctx, maxDuration, errOutOfTime)
	defer cancel()
	start.Fragment = ""
	if err := j.begin(limited, start); err != nil {
		return Result{}, err
	}
	stopped := j.goOn(limited)
	return j.result(stopped), context.Cause(ctx)
}

// begin reads the first page. If that has moved to another host, the crawl moves with it, once it has that host's rules.
func (j *job) begin(ctx context.Context, start *url.URL) error {
	const maxMoves = 3
	for range maxMoves {
		j.center(start)
		if err := j.readRobots(ctx, start); err != nil {
			return err
		}
		last := start
		check := func(next *url.URL) error {
			if last = next; !j.isOnHost(next) {
				return errLeaves
			} else if !j.robots.allows(next) {
				return fault.New(fault.Blocked, "The robots.txt of %s forbids robots %.200s. Read single pages with fetch_url.", next.Host, next.Path)
			}
			return nil
		}
		if err := check(start); err != nil {
			return err
		}
		page, err := j.visit(ctx, web.Visit{URL: start, Follow: check})
		switch {
		case errors.Is(err, errLeaves):
			start = last
			continue
		case err != nil:
			return err
		case page.Status >= http.StatusMultipleChoices:
			return fault.New(fault.FetchFailed, "%.200s answered HTTP %d. Start at a page that exists.", page.URL, page.Status)
		case !j.holds(last):
			j.center(last)
		}
		links := linksOf(page)
		var listed []link
		if j.MaxPages > 1 && j.robots.delay <= maxRest {
			listed = j.readListings(ctx, last, j.folder, j.folderAbove(last, links), "/")
		}
		j.folder = j.folderAbove(last, slices.Concat(links, listed))
		first := &candidate{url: last}
		j.known[keyOf(start)], j.known[keyOf(last)], j.asked = first, first, 1
		j.accept(first, page, nil)
		for _, l := range listed {
			j.found(l, listedDepth, 0)
		}
		return nil
	}
	return fault.New(fault.FetchFailed, "%.200s redirects from host to host. Start at the address that it ends at.", j.URL)
}

// goOn reads pages in waves, each chosen with all that is known by then. It returns what stopped it, if any page is left.
func (j *job) goOn(ctx context.Context) string {
	for len(j.waiting) > 0 {
		j.Progress(j.asked, min(j.MaxPages, j.asked+len(j.waiting)))
		switch {
		case j.asked >= j.MaxPages:
			return "max_pages was reached"
		case j.robots.delay > maxRest:
			return "robots.txt asks for " + j.robots.delay.String() + " between requests"
		case ctx.Err() != nil:
			return "the crawl's " + maxDuration.String() + " ran out"
		case j.textBytes > maxText:
			return "the text so far is all that a crawl may hold"
		case j.rests > maxRests:
			return "the site keeps asking for fewer requests"
		}
		j.readWave(ctx, j.take(min(max(maxInFlight, j.asked/10), j.MaxPages-j.asked)))
	}
	return ""
}

func (j *job) readWave(ctx context.Context, wave []*candidate) {
	type outcome struct {
		page web.Visited
		err  error
	}
	follow := func(next *url.URL) error {
		if !j.holds(next) || !j.wants(next) {
			return errLeaves
		} else if !j.robots.allows(next) {
			return errForbidden
		}
		return nil
	}
	outcomes := make([]chan outcome, len(wave))
	for i := range outcomes {
		outcomes[i] = make(chan outcome)
	}
	// A page keeps its place until it is taken, in order, so few are in memory and the result doesn't depend on timing.
	go func() {
		var group errgroup.Group
		group.SetLimit(maxInFlight)
		for i, c := range wave {
			group.Go(func() error {
				page, err := j.visit(ctx, web.Visit{URL: c.url, Follow: follow})
				outcomes[i] <- outcome{page, err}
				return nil
			})
		}
	}()
	for i, c := range wave {
		switch o := <-outcomes[i]; {
		case o.err != nil && ctx.Err() != nil:
			j.waiting = append(j.waiting, c)
		case asksForRest(o.page) && !c.retried:
			c.retried, j.rests, j.waiting = true, j.rests+1, append(j.waiting, c)
		default:
			j.asked++
			j.accept(c, o.page, o.err)
		}
	}
}

func asksForRest(page web.Visited) bool {
	return page.Status == http.StatusTooManyRequests || page.Status == http.StatusServiceUnavailable
}

func (j *job) visit(ctx context.Context, visit web.Visit) (web.Visited, error) {
	gap, check := max(minGap, j.robots.delay), visit.Follow
	if gap > maxRest { // Only the first page is read.
		gap = minGap
	}
	if err := j.pace.await(ctx, j.host, gap); err != nil {
		return web.Visited{}, err
	}
	if check != nil {
		// A longer wait would use up the request's own time.
		visit.Follow = func(next *url.URL) error { return cmp.Or(check(next), j.pace.await(ctx, j.host+" redirects", minGap)) }
	}
	page, err := j.web.Visit(ctx, visit)
	if asksForRest(page) {
		j.pace.rest(j.host, min(cmp.Or(page.RetryAfter, defaultRest), maxRest))
	}
	return page, err
}

// accept keeps a page, or why it has no text, and notes its links.
func (j *job) accept(c *candidate, page web.Visited, err error) {
	switch {
	case errors.Is(err, errLeaves):
		j.miss(c.url.String(), errLeaves.Error())
		return
	case errors.Is(err, errForbidden):
		j.miss(c.url.String(), errForbidden.Error())
		return
	case err != nil:
		j.miss(c.url.String(), err.Error())
		return
	}
	var best relevant.Terms
	if j.keep(page, j.KeepText) && j.index != nil {
		best = j.index.Add(page.Title, page.Text)
	}
	for _, l := range linksOf(page) {
		j.found(l, c.depth+1, best)
	}
}

// found takes a link.
func (j *job) found(l link, depth int, referrer relevant.Terms) {
	address, err := l.address()
	if err != nil || !j.isOnHost(address) || !looksLikeText(address) {
		return
	}
	address.Fragment, address.RawFragment, address.User = "", "", l.base.User
	switch key := keyOf(address); {
	case j.known[key] != nil:
		j.add(address, depth, l.words, referrer)
	case j.passed[key] != "" || len(j.passed) == maxKnown:
	case !j.holds(address):
		j.passed[key] = outside
	case !j.wants(address):
		j.passed[key] = unwanted
	case !j.robots.allows(address):
		j.passed[key] = forbidden
	case j.add(address, depth, l.words, referrer) == nil:
		j.passed[key] = tooMany
	}
}
