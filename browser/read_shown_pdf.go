package browser

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/runtime"

	"spyglass/browser/devtools"
	"spyglass/browser/page"
	"spyglass/internal/fault"
)

const (
	maxPDF = 50 << 20
	// viewerTimeout is how long the PDF viewer gets to appear.
	viewerTimeout = 10 * time.Second
)

// shownFile is what the page package's ViewerFile and CachedFile answer.
type shownFile struct {
	// State is absent, loading, success, failed, too_large or unsupported.
	State  string
	Blocks [][]byte
}

// isViewerResource reports whether an address is a part of the PDF viewer, which comes from the browser's own files.
func isViewerResource(address string) bool {
	return strings.HasPrefix(address, "chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/") || strings.HasPrefix(address, "chrome://resources/")
}

// showsPDF reports whether the tab's page is a PDF. One from a blob came by no request.
func (t *tab) showsPDF() bool {
	return t.currentRequest().MediaType == pdfType || locked(t.session, func() bool { return t.loading.mediaType == pdfType })
}

// shownPDF returns the bytes of the PDF that the tab shows. The site is never asked again: it could send another document, or act twice.
func (t *tab) shownPDF(ctx context.Context) ([]byte, error) {
	file, err := t.askViewer(ctx)
	if err != nil {
		return nil, err
	}
	if (file.State == "absent" || file.State == "unsupported") && t.currentRequest().Method == http.MethodGet {
		// The viewer's workings are private, and another version of the browser may have others.
		file = t.askForFile(ctx, t.cdp, page.CachedFile)
	}
	switch file.State {
	case "success":
		return slices.Concat(file.Blocks...), nil
	case "loading":
		return nil, fault.New(fault.Timeout, "The PDF is still loading. Wait, and try again.")
	case "failed":
		return nil, fault.New(fault.Unreadable, "The browser could not open the PDF: it is damaged, or needs a password. A screenshot shows which.")
	case "too_large":
		return nil, fault.New(fault.TooLarge, "The PDF is over %d MB, which is too large to read in a tab. %s", maxPDF>>20,
			advice("Try fetch_url, with SPYGLASS_WEB_MAX_BYTES raised.", "Download it instead."))
	}
	return nil, fault.New(fault.Unreadable, "This browser does not hand over the PDF that it shows. %s",
		advice("Take a screenshot, or have fetch_url ask the site for it again.", "Download it instead."))
}

// askViewer waits for the viewer to have the whole file. The viewer is one of the tab's remote frames.
func (t *tab) askViewer(ctx context.Context) (file shownFile, err error) {
	began := time.Now()
	err = t.poll(ctx, began.Add(t.session.browser.options.NavigationTimeout), func() (bool, error) {
		if !t.showsPDF() {
			return false, fault.New(fault.StaleRef, "The tab left the PDF while it was being read. %s", advice("Take a snapshot to see the new page.", "Open it again."))
		}
		frames := locked(t.session, func() []*devtools.Session { return slices.Collect(maps.Values(t.remoteFrames)) })
		file = shownFile{State: "absent"}
		for _, frame := range frames {
			if file = t.askForFile(ctx, frame, page.ViewerFile); file.State != "absent" {
				break
			}
		}
		if file.State == "absent" {
			return time.Since(began) > viewerTimeout, ctx.Err()
		}
		return file.State != "loading", ctx.Err()
	})
	return file, err
}

func (t *tab) askForFile(ctx context.Context, frame *devtools.Session, function string) shownFile {
	ctx, cancel := context.WithTimeout(ctx, t.session.browser.options.NavigationTimeout)
	defer cancel()
	var reply struct {
		Result           struct{ Value shownFile }
		ExceptionDetails *runtime.ExceptionDetails
	}
	call := runtime.NewEvaluateArgs(fmt.Sprintf("(%s)(%d)", function, maxPDF)).SetAwaitPromise(true).SetReturnByValue(true).SetSilent(true)
	switch err := frame.Post("Runtime.evaluate", call).Wait(ctx, &reply); {
	case err != nil:
		return shownFile{State: "absent"} // The viewer's frames are replaced as it starts.
	case reply.ExceptionDetails != nil:
		return shownFile{State: "unsupported"}
	}
	return reply.Result.Value
}
