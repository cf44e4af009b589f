package browser

import (
	"context"

	"github.com/mafredri/cdp/protocol/performance"

	"spyglass/browser/devtools"
)

// minCachedTokens is the number of tokens from which asking whether a page has changed is quicker than walking it again.
const minCachedTokens = 1000

// cachedWalk is a document's last walk. It lets a large page be searched, or read part by part, for the price of one.
type cachedWalk struct {
	// page shares its tokens with whoever recalls it. They only mask and name them, which may be done again.
	page walkResult
	// renderings was counted before the walk, so a change during it is never missed.
	renderings float64
}

// walkWhole walks the document, unless nothing in it has changed since the last time.
func (d *document) walkWhole(ctx context.Context) (*walkResult, error) {
	var steady bool
	if d.cached != nil {
		if err := d.call(ctx, &steady, "isAsWalked"); err != nil {
			return nil, err
		}
	}
	counting := d.cdp.Post("Performance.getMetrics", nil)
	if err := d.discoverListeners(ctx); err != nil {
		return nil, err
	}
	renderings := d.renderings(ctx, counting)
	if steady && d.cached != nil && d.cached.renderings == renderings {
		page := d.cached.page
		return &page, nil
	}

	d.cached = nil
	page, err := d.walk(ctx, scope{})
	if err == nil && renderings > 0 && len(page.Tokens) >= minCachedTokens {
		d.cached = &cachedWalk{page: *page, renderings: renderings}
		d.cached.page.Gone = nil
	}
	return page, err
}

// renderings counts the times that styles and layout were worked out, or is 0 if the browser doesn't say.
func (d *document) renderings(ctx context.Context, counting *devtools.Pending) (count float64) {
	var reply performance.GetMetricsReply
	_ = d.runCommands(ctx, answerTimeout, func(ctx context.Context) error { return counting.Wait(ctx, &reply) })
	for _, metric := range reply.Metrics {
		if metric.Name == "RecalcStyleCount" || metric.Name == "LayoutCount" {
			count += metric.Value
		}
	}
	return count
}
