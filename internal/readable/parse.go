package readable

import (
	"errors"
	"math"
	"runtime/metrics"
	"strings"

	"golang.org/x/net/html"
)

const (
	maxTags = 1_000_000

	// HTML's error recovery copies unclosed elements into each later paragraph, so
	// a small page can ask for a huge tree. These are far above what a sound one takes.
	nodesPerTag = 12
	bytesPerTag = 600
	spareBytes  = 192 << 20

	parseStep = 1024
)

var (
	errTangled = errors.New("it has too many unclosed or stray tags")
	errNested  = errors.New("it is nested more than 512 elements deep")
)

// parse builds the tree of page's first maxTags tags, and reports whether there were more.
// Its budget is the growth of the heap, so it needs a process to itself.
func parse(page string) (root *html.Node, cut bool, err error) {
	tags := strings.Count(page, "<")
	if cut = tags > maxTags; cut {
		end := 0
		for range maxTags {
			end += strings.IndexByte(page[end:], '<') + 1
		}
		page, tags = page[:end-1], maxTags
	}
	memory := heapBytes() + int64(spareBytes+tags*bytesPerTag+4*len(page))
	source := &budgeted{page: strings.NewReader(page), memory: memory}
	// With scripting off, what a site offers in <noscript> is parsed as content.
	root, err = html.ParseWithOptions(source, html.ParseOptionEnableScripting(false))
	if errors.Is(err, errTangled) || err == nil && hasMoreNodes(root, (tags+1)*nodesPerTag) {
		return nil, false, errTangled
	} else if err != nil {
		return nil, false, errNested
	}
	return root, cut, nil
}

func hasMoreNodes(root *html.Node, limit int) bool {
	for range root.Descendants() {
		if limit--; limit < 0 {
			return true
		}
	}
	return false
}

// budgeted feeds the parser in small steps, which is the only way to stop it.
type budgeted struct {
	page   *strings.Reader
	memory int64
}

func (b *budgeted) Read(into []byte) (int, error) {
	if heapBytes() > b.memory {
		return 0, errTangled
	}
	return b.page.Read(into[:min(len(into), parseStep)])
}

func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64() & math.MaxInt64)
}
