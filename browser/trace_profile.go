package browser

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	cdpio "github.com/mafredri/cdp/protocol/io"
	"github.com/mafredri/cdp/protocol/tracing"
	"github.com/tidwall/gjson"

	"spyglass/internal/fault"
	"spyglass/internal/secret"
)

const (
	// profileBufferKB is the browser's own, in a form that is a few times smaller than the file.
	profileBufferKB = 40 << 10
	maxProfileBytes = 300 << 20
	profileTimeout  = time.Minute
)

// profileCategories are those of DevTools' Performance panel, less the screenshots, which can't be masked.
var profileCategories = []string{
	"devtools.timeline", "disabled-by-default-devtools.timeline", "disabled-by-default-devtools.timeline.frame", "disabled-by-default-devtools.timeline.stack",
	"disabled-by-default-v8.cpu_profiler", "v8.execute", "v8", "blink.console", "blink.user_timing", "loading",
}

var (
	quotedAddress = regexp.MustCompile(`"(?:https?|wss?)://[^"\\]*`)
	tracedHeader  = regexp.MustCompile(`\{"name":"([^"\\]*)","value":"(?:[^"\\]|\\.)*"\}`)
)

// profile is a performance trace of one tab.
type profile struct {
	tab *tab
	// ended is set under the session's lock.
	ended *tracing.CompleteReply
}

func (s *session) startProfile(ctx context.Context) (*profile, error) {
	t, err := s.usableTab(ctx)
	if err != nil {
		return nil, err
	}
	// Two at once could not be told apart.
	if !t.engine.profiling.CompareAndSwap(false, true) {
		return nil, fault.New(fault.Busy, "Nothing was started: the browser records one performance trace at a time, and another session has it. Try again later.")
	}
	err = t.cdp.Post("Tracing.start", map[string]any{"transferMode": "ReturnAsStream", "traceConfig": map[string]any{
		"recordMode": "recordUntilFull", "traceBufferSizeInKb": profileBufferKB, "includedCategories": profileCategories, "excludedCategories": []string{"*"},
	}}).Wait(ctx, nil)
	if err != nil {
		t.cdp.Post("Tracing.end", nil) // It may have begun after the caller hung up.
		t.engine.profiling.Store(false)
	}
	return &profile{tab: t}, err
}

func (t *tab) profileEndedLocked(event *tracing.CompleteReply) {
	if trace := t.session.trace; trace != nil && trace.profile != nil {
		trace.profile.ended = event
	}
}

func (p *profile) finish(ctx context.Context, s *session) (file []byte, gap string, err error) {
	ctx, cancel := context.WithTimeout(ctx, profileTimeout)
	defer cancel()
	t := p.tab
	defer t.engine.profiling.Store(false)
	t.cdp.Post("Tracing.end", nil)
	_, _ = s.until(ctx, profileTimeout, func() bool { return p.ended != nil || t.ctx.Err() != nil })
	ended := locked(s, func() *tracing.CompleteReply { return p.ended })
	if ended == nil || ended.Stream == nil {
		return nil, "", errors.New("its tab, " + t.id + ", was closed or stopped answering")
	}
	defer t.cdp.Post("IO.close", cdpio.NewCloseArgs(*ended.Stream))
	var text strings.Builder
	for part := (cdpio.ReadReply{}); !part.EOF; text.WriteString(part.Data) {
		if text.Len() > maxProfileBytes {
			return nil, "", fmt.Errorf("it is over %d MB, so trace less at a time", maxProfileBytes>>20)
		}
		if err := t.cdp.Post("IO.read", cdpio.NewReadArgs(*ended.Stream).SetSize(4<<20)).Wait(ctx, &part); err != nil {
			return nil, "", err
		}
	}
	if ended.DataLossOccurred {
		gap = "The performance trace filled its buffer, and lacks its end. Trace less at a time."
	}
	return []byte(maskProfile(s.secrets.Text(ownEvents(text.String())))), gap, nil
}

// ownEvents keeps those of the tab's processes. The browser traces all, and with them the pages of other sessions.
func ownEvents(trace string) string {
	events, processes := gjson.Get(trace, "traceEvents").Array(), map[int64]bool{}
	namesProcess := func(event gjson.Result) bool { return strings.HasSuffix(event.Get("name").Str, "InBrowser") }
	for _, event := range events {
		if namesProcess(event) {
			for _, id := range append(event.Get("args.data.frames.#.processId").Array(), event.Get("args.data.processId")) {
				processes[id.Int()] = id.Exists()
			}
		}
	}
	var kept []string
	for _, event := range events {
		if name := event.Get("name").Str; processes[event.Get("pid").Int()] || namesProcess(event) || name == "process_name" || name == "thread_name" {
			kept = append(kept, event.Raw)
		}
	}
	return `{"traceEvents":[` + "\n" + strings.Join(kept, ",\n") + "\n]}\n"
}

func maskProfile(text string) string {
	return tracedHeader.ReplaceAllStringFunc(quotedAddress.ReplaceAllStringFunc(text, secret.Scrub), func(header string) string {
		if name := tracedHeader.FindStringSubmatch(header)[1]; secret.IsCredential(name) {
			return `{"name":"` + name + `","value":"` + secret.Hidden + `"}`
		}
		return header
	})
}
