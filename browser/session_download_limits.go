package browser

import (
	"fmt"

	"spyglass/internal/egress"
)

const (
	// maxUnaskedDownloads lets a page that was only opened start its download, as "Your download will begin shortly" does.
	maxUnaskedDownloads = 5
	// askedSizeFactor is how many files of the largest size one action's downloads may add up to.
	askedSizeFactor = 10
)

// allowance is what pages may still save on the strength of one call. Nothing that a page does renews it. The session's lock guards it.
type allowance struct {
	files int
	bytes int64
	// site is the one that was given input, if any was.
	site string
	// exceeded is the notice for a download that doesn't fit.
	exceeded string
}

// unaskedAllowance is for a page that has only been opened.
func (o Options) unaskedAllowance() *allowance {
	return &allowance{files: maxUnaskedDownloads, bytes: o.MaxDownloadBytes, exceeded: fmt.Sprintf(
		"Downloads that no action asked for were dropped: a page may save %d such files, of %d bytes in all. To get one, click its link or navigate to it.",
		maxUnaskedDownloads, o.MaxDownloadBytes)}
}

// askedAllowance is for a page that has been given input.
func (o Options) askedAllowance(site string) *allowance {
	bytes := askedSizeFactor * o.MaxDownloadBytes
	return &allowance{files: o.MaxActionDownloads, bytes: bytes, site: site, exceeded: fmt.Sprintf(
		"Downloads were dropped: one action may save SPYGLASS_MAX_ACTION_DOWNLOADS (%d) files, of %d bytes in all. Ask for the rest in parts.",
		o.MaxActionDownloads, bytes)}
}

// allowDownloads takes what the page saves from now on as asked for.
func (t *tab) allowDownloads() {
	t.session.update(func() { t.allowance = t.session.browser.options.askedAllowance(egress.SiteOf(hostOf(t.url))) })
}

// allowanceLocked is the tab's own allowance or, for a popup, that of its opener. Following a link to another site asks nothing of that site.
func (t *tab) allowanceLocked() *allowance {
	options, owner := t.session.browser.options, t
	for owner.allowance == nil && owner.opener != nil {
		owner = owner.opener
	}
	if owner.allowance == nil {
		owner.allowance = options.unaskedAllowance()
	}
	if asked, host := owner.allowance.site, hostOf(t.url); asked != "" && host != "" && egress.SiteOf(host) != asked {
		t.allowance = options.unaskedAllowance()
		return t.allowance
	}
	return owner.allowance
}
