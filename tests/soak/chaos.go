//go:build linux

package main

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"spyglass/tests/process"
)

// chaos counts kills, so that a worker can tell whether one may explain its error.
type chaos struct {
	// begun is greater than ended from just before a kill until the server has had time to notice it.
	begun, ended        atomic.Int64
	renderers, browsers int
}

func (c *chaos) calm() int64 { return c.ended.Load() }

func (c *chaos) struckSince(calm int64) bool { return c.begun.Load() > calm }

// killNowAndThen ends one of the server's renderers or, every fourth time, one of its browsers.
func (s *soak) killNowAndThen(ctx context.Context) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for next := *killEvery; next > 0 && pause(ctx, 50*time.Millisecond); {
		if s.done.Load() < next {
			continue
		}
		wanted, count := isRenderer, &s.chaos.renderers
		if next/(*killEvery)%4 == 0 {
			wanted, count = isMainBrowser, &s.chaos.browsers
		}
		victims := slices.DeleteFunc(process.Descendants(s.server.Process.Pid), func(p process.ID) bool { return !wanted(p) })
		if len(victims) == 0 {
			continue
		}
		s.chaos.begun.Add(1)
		victims[random.IntN(len(victims))].Kill()
		*count++
		pause(ctx, time.Second)
		s.chaos.ended.Add(1)
		next += *killEvery
	}
}

func isRenderer(p process.ID) bool { return strings.Contains(p.Command(), "--type=renderer") }

func isMainBrowser(p process.ID) bool {
	command := p.Command()
	return strings.Contains(command, "--remote-debugging-pipe") && !strings.Contains(command, "--type=")
}

// visitDashboard asks for what the dashboard's page does, and leaves its streams after a moment.
func (s *soak) visitDashboard(ctx context.Context) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for pause(ctx, time.Second) {
		visit, leave := context.WithTimeout(ctx, time.Duration(200+random.IntN(2000))*time.Millisecond)
		for _, path := range []string{"/v1/events", "/v1/sessions/default/live", "/v1/events?live=owner2z"} {
			go s.get(visit, path)
		}
		for _, path := range []string{"/", "/ui/stage", "/ui/panes/activity", "/ui/panes/network", "/ui/panes/clients", "/ui/panes/schedules", "/ui/panes/files"} {
			s.get(visit, path)
		}
		<-visit.Done()
		leave()
	}
}

func (s *soak) get(ctx context.Context, path string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.server.URL+path, nil)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		if ctx.Err() == nil {
			s.fail("dashboard: "+path, "%v", err)
		}
		return
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		detail, _ := io.ReadAll(reply.Body)
		s.fail("dashboard: "+path, "%s: %.500s", reply.Status, detail)
	}
	_, _ = io.Copy(io.Discard, reply.Body)
}

// pause reports whether ctx outlasted the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
