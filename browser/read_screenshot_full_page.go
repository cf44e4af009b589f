package browser

import (
	"context"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/emulation"
	"github.com/mafredri/cdp/protocol/network"
	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/netlog"
	"spyglass/internal/fault"
)

const (
	// lazyRounds bounds how often content that arrives is scrolled through in turn, since a feed has no end.
	lazyRounds = 3
	// lazyTimeout is how long all the requests for lazy content may take.
	lazyTimeout    = 5 * time.Second
	restoreTimeout = 3 * time.Second
	maxResizes     = 4
)

// fullPage lays a page out for one picture: its lazy content loaded, and its main region at full height.
type fullPage struct {
	tab   *tab
	began time.Time
	// path leads from the top document to the one that has the region.
	path []*document
	// inner is set when the region is not the page itself.
	inner bool
	// saved are the documents whose scroll positions are to be put back.
	saved   []*document
	resized bool
	// cut is set when a part of the region stays out of view, and loading when some content has not come.
	cut, loading bool
}

// expand must be followed by restore, even if it fails.
func (p *fullPage) expand(ctx context.Context) error {
	p.began = time.Now()
	if err := p.findRegion(ctx); err != nil {
		return err
	}
	if hidden, err := p.hidden(ctx); err != nil || hidden == 0 {
		return err
	}
	err := p.tab.everyDocument(ctx, func(d *document) error {
		p.saved = append(p.saved, d)
		return d.call(ctx, nil, "saveScrollPositions")
	})
	if err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{p.loadLazyContent, p.enlargeWindow, p.stretchRegion, p.awaitContent} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	hidden, err := p.hidden(ctx)
	p.cut = p.inner && hidden > 1
	return err
}

func (p *fullPage) findRegion(ctx context.Context) error {
	d, err := p.tab.top(ctx)
	for err == nil {
		p.path = append(p.path, d)
		var region struct {
			Frame  int
			IsPage bool
		}
		if err = d.call(ctx, &region, "pickMainRegion"); err != nil {
			break
		}
		p.inner = p.inner || !region.IsPage
		if region.Frame == 0 || len(p.path) > maxFrames {
			break
		}
		if d, err = d.child(ctx, region.Frame); fault.CodeOf(err) == fault.StaleRef {
			return nil // A frame that can't be entered is pictured as it is.
		}
	}
	return err
}

func (p *fullPage) innermost() *document { return p.path[len(p.path)-1] }

func (p *fullPage) hidden(ctx context.Context) (height float64, err error) {
	err = p.innermost().call(ctx, &height, "hiddenHeight")
	return height, err
}

func (p *fullPage) loadLazyContent(ctx context.Context) error {
	var reached float64
	for range lazyRounds {
		if err := p.innermost().callWithin(ctx, walkTimeout, &reached, "scrollThrough", reached, maxShot); err != nil {
			return err
		}
		if err := p.awaitContent(ctx); err != nil {
			return err
		}
		hidden, err := p.hidden(ctx)
		if err != nil {
			return err
		}
		if reached >= min(hidden, maxShot) {
			break
		}
	}
	if err := p.innermost().call(ctx, nil, "scrollRegionToStart"); err != nil || !p.inner {
		return err
	}
	// Chromium keeps stale tiles of a region that stops scrolling before its last scroll is drawn.
	// Only a picture waits for the drawing; an animation frame comes earlier.
	_, err := p.tab.takePicture(ctx, page.NewCaptureScreenshotArgs().SetFormat("jpeg").SetQuality(0))
	return err
}

// awaitContent waits for the requests that the picture has caused, and for the page to show what they brought.
func (p *fullPage) awaitContent(ctx context.Context) error {
	t, deadline := p.tab, p.began.Add(lazyTimeout)
	pending := func() bool {
		return slices.ContainsFunc(t.session.requests.Entries, func(r *netlog.Request) bool {
			caused := r.Started.After(p.began) && r.Kind != network.ResourceTypeOther
			return t.inFlight[r.ID] == r && (caused || r.Kind == network.ResourceTypeImage) && !r.Repeated && !r.IsEndless()
		})
	}
	for {
		if _, err := t.session.until(ctx, time.Until(deadline), func() bool { return !pending() }); err != nil {
			return err
		}
		if err := p.innermost().call(ctx, nil, "quiet", quietPeriod.Milliseconds(), settleTimeout.Milliseconds()/2, true); err != nil {
			return err
		}
		if p.loading = locked(t.session, pending); !p.loading || !time.Now().Before(deadline) {
			return nil
		}
	}
}

// enlargeWindow lets the page lay itself out with all of the region in view, so that even a virtual list draws every row.
// It is undone if the content grows with the window, as a section that is one window high does.
func (p *fullPage) enlargeWindow(ctx context.Context) error {
	var sizes struct{ Window Box }
	if err := p.path[0].call(ctx, &sizes, "pageSizes"); err != nil {
		return err
	}
	window := sizes.Window
	hidden, err := p.hidden(ctx)
	// A region may take only a part of the window's height, and so gain only that part of what is added.
	gain := 1.0
	for round := 0; err == nil && hidden > 0 && round < maxResizes; round++ {
		taller, _ := p.tab.withinShot(Box{Width: window.Width, Height: window.Height + float64(int(hidden/gain+0.99))})
		added, before := taller.Height-window.Height, hidden
		if added <= 0 {
			break
		}
		window = taller
		if err = p.resize(ctx, window); err == nil {
			hidden, err = p.hidden(ctx)
		}
		gain = min((before-hidden)/added, 1)
		if err == nil && round == 0 && hidden > 1 && (gain < 0.5 || (!p.inner && before-hidden < added-1)) {
			return p.restoreWindow(ctx)
		}
		if gain < 0.5 {
			break
		}
	}
	return err
}

func (p *fullPage) resize(ctx context.Context, window Box) error {
	metrics := emulation.NewSetDeviceMetricsOverrideArgs(int(window.Width), int(window.Height), 0, false)
	if own := p.tab.session.ownViewport(); own != nil {
		if metrics.DeviceScaleFactor = own.DeviceScaleFactor; own.Mobile {
			// A phone may lay a page out wider than it is.
			*metrics = *own
			metrics.Height = int(window.Height * float64(own.Width) / window.Width)
		}
	}
	p.resized = true
	return p.setMetrics(ctx, "Emulation.setDeviceMetricsOverride", metrics)
}

func (p *fullPage) restoreWindow(ctx context.Context) error {
	if !p.resized {
		return nil
	}
	p.resized = false
	if own := p.tab.session.ownViewport(); own != nil {
		return p.setMetrics(ctx, "Emulation.setDeviceMetricsOverride", own)
	}
	return p.setMetrics(ctx, "Emulation.clearDeviceMetricsOverride", nil)
}

func (p *fullPage) setMetrics(ctx context.Context, method string, args any) error {
	sent := p.tab.cdp.Post(method, args)
	if err := p.tab.runCommands(ctx, p.tab.cdp, answerTimeout, func(ctx context.Context) error { return sent.Wait(ctx, nil) }); err != nil {
		return err
	}
	return p.awaitLayout(ctx)
}

// awaitLayout lets a new size reach each frame on the way to the region.
func (p *fullPage) awaitLayout(ctx context.Context) error {
	for _, d := range p.path {
		if err := d.call(ctx, nil, "quiet", quietPeriod.Milliseconds(), settleTimeout.Milliseconds()/2, true); err != nil {
			return err
		}
	}
	return nil
}

// stretchRegion is for an inner region that a larger window did not help.
func (p *fullPage) stretchRegion(ctx context.Context) error {
	hidden, err := p.hidden(ctx)
	if err != nil || !p.inner || p.resized || hidden == 0 {
		return err
	}
	// Innermost first, so that each is measured before its frame grows.
	for _, d := range slices.Backward(p.path) {
		if err := d.call(ctx, nil, "stretchRegion", min(hidden, maxShot)); err != nil {
			return err
		}
	}
	if err := p.awaitLayout(ctx); err != nil {
		return err
	}
	if left, err := p.hidden(ctx); err != nil || left < hidden {
		return err
	}
	p.unstretch(ctx)
	return p.awaitLayout(ctx)
}

func (p *fullPage) unstretch(ctx context.Context) {
	for _, d := range p.path {
		_ = d.call(ctx, nil, "unstretchRegion") // A document that is gone needs nothing undone.
	}
}

// restore puts the page back, even if the caller has hung up.
func (p *fullPage) restore(ctx context.Context) {
	if len(p.saved) == 0 {
		return
	}
	ctx = context.WithoutCancel(ctx)
	steps := []func(context.Context){p.unstretch, func(ctx context.Context) { _ = p.restoreWindow(ctx) }}
	for _, d := range p.saved {
		steps = append(steps, func(ctx context.Context) { _ = d.call(ctx, nil, "restoreScrollPositions") })
	}
	// Each step is sent even if the time is up: a page that is held by a dialog runs it afterwards.
	ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
	defer cancel()
	for _, step := range steps {
		step(ctx)
	}
}
