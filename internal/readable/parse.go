package readable

import (
	"errors"
	"runtime/metrics"
	"strings"
	"time"

	"golang.org/x/net/html"

	"spyglass/internal/fault"
)

const (
	mostTags = 1_000_000

	// HTML's error recovery copies unclosed elements into each later paragraph, so
	// a small page can ask for a huge tree. These are far above what a sound one takes.
	parseMemory = 768 << 20
	parseTime   = 15 * time.Second
	parseStep   = 4096
)

var errTangled = errors.New("the parser's budget is spent")

// parse builds the tree of page's first mostTags tags, and reports whether there were more.
func parse(page string) (root *html.Node, cut bool, err error) {
	if cut = strings.Count(page, "<") > mostTags; cut {
		end := 0
		for range mostTags {
			end += strings.IndexByte(page[end:], '<') + 1
		}
		page = page[:end-1]
	}
	source := &budgeted{page: strings.NewReader(page), memory: heapBytes() + parseMemory, deadline: time.Now().Add(parseTime)}
	// With scripting off, what a site offers in <noscript> is parsed as content.
	root, err = html.ParseWithOptions(source, html.ParseOptionEnableScripting(false))
	if errors.Is(err, errTangled) {
		return nil, false, fault.New(fault.Unreadable, "The HTML has too many unclosed or stray tags to be read. Read its source instead.")
	} else if err != nil {
		return nil, false, fault.New(fault.Unreadable, "The HTML is nested more than 512 elements deep. Read its source instead, or take a snapshot of it in the browser.")
	}
	return root, cut, nil
}

// budgeted feeds the parser in small steps, which is the only way to stop it.
type budgeted struct {
	page     *strings.Reader
	memory   uint64
	deadline time.Time
}

func (b *budgeted) Read(into []byte) (int, error) {
	if heapBytes() > b.memory || time.Now().After(b.deadline) {
		return 0, errTangled
	}
	return b.page.Read(into[:min(len(into), parseStep)])
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
