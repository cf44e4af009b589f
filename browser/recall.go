package browser

import (
	"context"

	"github.com/mafredri/cdp/protocol/performance"

	"spyglass/browser/devtools"
)

// worthKeeping is the number of tokens from which asking whether a page has changed is quicker than walking it again.
const worthKeeping = 1000

// keptWalk is a document's last walk. It lets a large page be searched, or read part by part, for the price of one.
type keptWalk struct {
	// page shares its tokens with whoever recalls it. They only mask and name them, which may be done again.
	page captured
	// renderings was counted before the walk, so a change during it is never missed.
	renderings float64
}

// walkWhole walks the document, unless nothing in it has changed since the last time.
func (d *document) walkWhole(ctx context.Context) (*captured, error) {
	var steady bool
	if d.kept != nil {
		if err := d.call(ctx, &steady, "isAsWalked"); err != nil {
			return nil, err
		}
	}
	counting := d.cdp.Post("Performance.getMetrics", nil)
	if err := d.discoverListeners(ctx); err != nil {
		return nil, err
	}
	renderings := d.renderings(ctx, counting)
	if steady && d.kept != nil && d.kept.renderings == renderings {
		page := d.kept.page
		return &page, nil
	}

	d.kept = nil
	page, err := d.walk(ctx, scope{})
	if err == nil && renderings > 0 && len(page.Tokens) >= worthKeeping {
		d.kept = &keptWalk{page: *page, renderings: renderings}
		d.kept.page.Gone = nil
	}
	return page, err
}

// renderings counts the times that styles and layout were worked out, or is 0 if the browser doesn't say.
func (d *document) renderings(ctx context.Context, counting *devtools.Pending) (count float64) {
	var reply performance.GetMetricsReply
	_ = d.ask(ctx, answerTimeout, func(ctx context.Context) error { return counting.Wait(ctx, &reply) })
	for _, metric := range reply.Metrics {
		if metric.Name == "RecalcStyleCount" || metric.Name == "LayoutCount" {
			count += metric.Value
		}
	}
	return count
}
