package browser

import (
	"testing"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"spyglass/browser/netlog"
)

// actionWith is an action that began at a moment, on a loaded page that has made some requests.
func actionWith(began time.Time, requests ...*netlog.Request) *action {
	t := &tab{id: "t1", session: &session{}, inFlight: map[network.RequestID]*netlog.Request{}}
	t.loading.loaded = true
	for _, r := range requests {
		if r.Tab == "" {
			r.Tab = t.id
		}
		if t.session.requests.Add(r); r.Ended.IsZero() {
			t.inFlight[r.ID] = r
		}
	}
	return &action{tab: t, began: began, lastInput: began}
}

func TestWhichRequestsHoldAReply(t *testing.T) {
	began := time.Now()
	soon, later, deadline := began.Add(time.Millisecond), began.Add(time.Second), began.Add(time.Hour)
	const fetch = network.ResourceTypeFetch
	for name, test := range map[string]struct {
		request netlog.Request
		holds   bool
	}{
		"a fetch":                     {netlog.Request{Kind: fetch, Started: later}, true},
		"a script":                    {netlog.Request{Kind: network.ResourceTypeScript, Loader: "1", Started: later}, true},
		"a poll's address, on input":  {netlog.Request{Kind: fetch, Started: soon, Repeated: true}, true},
		"a poll":                      {netlog.Request{Kind: fetch, Started: later, Repeated: true}, false},
		"one from before":             {netlog.Request{Kind: fetch, Started: began.Add(-time.Second)}, false},
		"another tab's":               {netlog.Request{Kind: fetch, Started: later, Tab: "t2"}, false},
		"a stream":                    {netlog.Request{Kind: fetch, Started: later, MediaType: "text/event-stream"}, false},
		"a beacon":                    {netlog.Request{Kind: network.ResourceTypePing, Started: later, Background: true}, false},
		"an image, after the loading": {netlog.Request{Kind: network.ResourceTypeImage, Started: later}, false},
	} {
		if until := actionWith(began, &test.request).busyUntilLocked(deadline); until.Equal(deadline) != test.holds {
			t.Errorf("%s holds the reply until %v", name, until)
		}
	}
}

func TestAnAnswerAfterTheQuietCheckStartsAnother(t *testing.T) {
	began := time.Now().Add(-time.Minute)
	checked := began.Add(2 * time.Second)
	for ended, active := range map[time.Time]bool{checked.Add(time.Second): true, checked.Add(-time.Millisecond): false} {
		a := actionWith(began, &netlog.Request{Kind: network.ResourceTypeFetch, Started: began.Add(time.Second), Ended: ended})
		if a.activeSinceLocked(checked, time.Now().Add(time.Hour)) != active {
			t.Errorf("an answer %v after the check: active is %t", ended.Sub(checked), !active)
		}
	}
}

func TestAFrameOrADownloadHoldsAReply(t *testing.T) {
	began := time.Now().Add(-time.Minute)
	deadline := began.Add(time.Hour)
	a := actionWith(began)
	a.tab.frameLoadingLocked("inner")
	if until := a.busyUntilLocked(deadline); !until.After(began) || !until.Before(deadline) {
		t.Errorf("a frame holds it until %v", until)
	}
	a.tab.session.downloads = []*download{{Download: Download{State: downloading}, began: began.Add(time.Millisecond)}}
	if until := a.busyUntilLocked(deadline); !until.Equal(deadline) {
		t.Errorf("a download holds it until %v", until)
	}
}
