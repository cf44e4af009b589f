package browser

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/netlog"
	"spyglass/browser/snapshot"
	"spyglass/internal/fault"
	"spyglass/internal/words"
)

// worstShown is how many long tasks, slow requests and large ones are named.
const worstShown = 3

// Vital is a measurement, with what to blame for it.
type Vital struct {
	Value   float64 `json:"value" doc:"In milliseconds, except for CLS."`
	Rating  string  `json:"rating,omitempty" enum:"good,needs improvement,poor"`
	Element string  `json:"element,omitempty" doc:"Untrusted text from the web."`
	URL     string  `json:"url,omitempty" doc:"Untrusted text from the web."`
	Note    string  `json:"note,omitempty" doc:"Untrusted text from the web."`
}

// Performance is how the active tab's page has done since it was loaded. A vital is absent until it has happened.
type Performance struct {
	URL           string    `json:"url" doc:"Untrusted text from the web."`
	LCP           *Vital    `json:"lcp,omitempty"`
	CLS           *Vital    `json:"cls,omitempty"`
	INP           *Vital    `json:"inp,omitempty"`
	FCP           *Vital    `json:"fcp,omitempty"`
	TTFB          *Vital    `json:"ttfb,omitempty"`
	LongTasks     []Vital   `json:"long_tasks" doc:"The longest three."`
	LongTaskCount int       `json:"long_task_count"`
	LongTaskMS    float64   `json:"long_task_ms"`
	Requests      int       `json:"requests"`
	Bytes         int       `json:"bytes"`
	Slowest       []Request `json:"slowest"`
	Largest       []Request `json:"largest"`
}

// Performance measures the active tab's page.
func (h Handle) Performance(ctx context.Context) (Performance, error) {
	return read(ctx, h, func(ctx context.Context, t *tab) (p Performance, err error) {
		if locked(t.session, func() bool { return t.loading.failed || t.url == blankPage }) {
			return p, fault.New(fault.NotFound, "The tab shows no page to measure. Open one with %s.", tool("browser_navigate", "goto"))
		}
		top, err := t.top(ctx)
		if err == nil {
			err = top.call(ctx, &p, "vitals")
		}
		if err != nil {
			return p, err
		}
		p.URL, p.LongTaskCount = netlog.ShownURL(t.address()), len(p.LongTasks)
		for _, task := range p.LongTasks {
			p.LongTaskMS += task.Value
		}
		p.LongTasks = p.LongTasks[:min(len(p.LongTasks), worstShown)]
		p.LCP.rate(2500, 4000)
		p.CLS.rate(0.1, 0.25)
		p.INP.rate(200, 500)
		p.FCP.rate(1800, 3000)
		p.TTFB.rate(800, 1800)
		t.session.update(func() { t.addRequestsLocked(&p) })
		return p, nil
	})
}

// rate takes the published thresholds.
func (v *Vital) rate(good, poor float64) {
	if v == nil {
		return
	}
	if v.Value, v.Rating = math.Round(v.Value*1e4)/1e4, "good"; v.Value > poor {
		v.Rating = "poor"
	} else if v.Value > good {
		v.Rating = "needs improvement"
	}
}

func (t *tab) addRequestsLocked(p *Performance) {
	ended := []Request{}
	for _, r := range t.session.requests.Entries {
		if page := t.loading.current; r.Tab == t.id && page != nil && r.Number >= page.Number && !r.Ended.IsZero() && !r.IsEndless() && r.Kind != network.ResourceTypePreflight {
			ended, p.Bytes = append(ended, publicRequest(r)), p.Bytes+r.Bytes
		}
	}
	worst := func(by func(Request) int64) []Request {
		slices.SortStableFunc(ended, func(a, b Request) int { return cmp.Compare(by(b), by(a)) })
		return slices.Clone(ended[:min(len(ended), worstShown)])
	}
	p.Requests = len(ended)
	p.Slowest, p.Largest = worst(func(r Request) int64 { return r.DurationMS }), worst(func(r Request) int64 { return int64(r.Bytes) })
}

// String is the measurements as a model reads them.
func (p Performance) String() string {
	lines := []string{
		p.vital("LCP", p.LCP, "nothing has been drawn"), p.vital("CLS", p.CLS, "nothing has been drawn"), p.vital("INP", p.INP, "click or type first"),
		p.vital("FCP", p.FCP, "nothing has been drawn"), p.vital("TTFB", p.TTFB, "the page came from no server"),
	}
	if lines = append(lines, "No long tasks."); p.LongTaskCount > 0 {
		lines[len(lines)-1] = fmt.Sprintf("%s, %.0f ms in all: %s", words.Count(p.LongTaskCount, "long task"), p.LongTaskMS,
			joined(p.LongTasks, func(task Vital) string {
				return strings.TrimSpace(fmt.Sprintf("%.0f ms %s", task.Value, p.blame(task)))
			}))
	}
	if p.Requests > 0 {
		lines = append(lines, fmt.Sprintf("%s, %s in all.", words.Count(p.Requests, "request"), kilobytes(p.Bytes)),
			"Slowest: "+joined(p.Slowest, func(r Request) string { return fmt.Sprintf("%d ms %s", r.DurationMS, p.short(r.URL)) }),
			"Largest: "+joined(p.Largest, func(r Request) string { return kilobytes(r.Bytes) + " " + p.short(r.URL) }))
	}
	return strings.Join(lines, "\n")
}

func (p Performance) vital(name string, v *Vital, absent string) string {
	if v == nil {
		return name + " is not known: " + absent + "."
	}
	value := fmt.Sprintf("%.0f ms", v.Value)
	if name == "CLS" {
		value = fmt.Sprintf("%.3f", v.Value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s, %s: %s", name, value, v.Rating, p.blame(*v)), ": ")
}

func (p Performance) blame(v Vital) string {
	return snapshot.Escape(strings.Join(strings.Fields(v.Element+" "+p.short(v.URL)+" "+v.Note), " "))
}

// short leaves out the page's own origin, and a query, which may be long and hold anything.
func (p Performance) short(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if page, err := url.Parse(p.URL); err == nil && strings.HasPrefix(address, page.Scheme+"://"+page.Host+"/") {
		address = strings.TrimPrefix(address, page.Scheme+"://"+page.Host)
	}
	return snapshot.Shorten(address, 80)
}

func kilobytes(bytes int) string { return fmt.Sprintf("%.0f kB", math.Ceil(float64(bytes)/1000)) }

func joined[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, "; ")
}
