package tests

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"spyglass/tests/harness"
	"spyglass/tests/site"
)

func TestAPDFIsReadFromTheBytesThatWereShown(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	var issued atomic.Int32
	v.site.HandleFunc("/ticket", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, site.PDF("Ticket", fmt.Sprintf("Ticket number %d.", issued.Add(1))))
	})
	const blob = `fetch('/ticket').then(r => r.blob()).then(window.URL.createObjectURL)`

	for _, c := range []struct{ name, page string }{
		{"a link that works once", `<a id=go href=/ticket>Issue</a>`},
		{"a POST", `<form method=post action=/ticket><button id=go>Issue</button></form>`},
		{"a POST in a new tab", `<form method=post action=/ticket target=_blank><button id=go>Issue</button></form>`},
		{"a blob", `<button id=go onclick="` + blob + `.then(url => location = url)">Issue</button>`},
		{"a revoked blob in a new tab", `<button id=go onclick="` + blob + `.then(url => { window.open(url); window.URL.revokeObjectURL(url) })">Issue</button>`},
	} {
		v.run(c.name, func(v visitor) {
			issued.Store(0)
			v.open(c.page)
			v.Call("browser_click", at("#go")).Has("This is a PDF")
			for range 2 {
				v.Call("browser_markdown", nil).Has("Ticket number 1.")
			}
			if issued.Load() != 1 {
				v.t.Errorf("the site issued %d tickets", issued.Load())
			}
		})
	}

	padded := func(megabytes int) string {
		file := site.PDF("Plans", "The last word.")
		trailer := strings.LastIndex(file, "startxref")
		return file[:trailer] + strings.Repeat("%"+strings.Repeat("x", 1022)+"\n", megabytes<<10) + file[trailer:]
	}
	v.run("a file of several blocks", func(v visitor) {
		v.serve("/large", "application/pdf", padded(17))
		v.goTo(v.site.URL + "/large")
		v.Call("browser_markdown", nil).Has("The last word.")
	})

	v.run("a file over the limit", func(v visitor) {
		v.serve("/huge", "application/pdf", padded(51))
		v.goTo(v.site.URL + "/huge")
		v.Fails("browser_markdown", nil, "too_large", "50 MB")
	})

	v.run("a damaged file", func(v visitor) {
		v.serve("/damaged", "application/pdf", "%PDF-1.4 and no more")
		v.goTo(v.site.URL + "/damaged")
		v.Fails("browser_markdown", nil, "unreadable", "damaged")
	})
}

func TestABorrowedBrowserShowsAndReadsAPDF(t *testing.T) {
	t.Parallel()
	browser, _ := startOwnBrowser(t, "about:blank")
	v := newVisitor(t, harness.Settings{"BROWSER_MODE": "connect", "BROWSER_URL": browser})
	v.serve("POST /ticket", "application/pdf", site.PDF("Ticket", "Seat twelve."))
	v.open(`<form method=post action=/ticket><button>Issue</button></form>`)
	v.Call("browser_click", at("button")).Has("This is a PDF")
	v.Call("browser_markdown", nil).Has("Seat twelve.")
}
