//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/internal/fault"
	"spyglass/openapi"
	"spyglass/tests/harness"
)

// ownerMark stands in everything that a worker's pages show, and that it types or stores.
var ownerMark = regexp.MustCompile(`owner\d+z`)

// afterKill are the codes that a dead renderer or browser explains. A page that was lost has none of its elements.
var afterKill = []fault.Code{fault.BrowserCrashed, fault.NavigationFailed, fault.NotFound, fault.StaleRef, fault.ScriptFailed}

// worker is the one client of one session.
type worker struct {
	*soak
	mark, session string
	random        *rand.Rand
	// mcp is nil for a worker that uses REST.
	mcp *harness.MCP

	// onPage says that the session shows the worker's page, with clicks counted on it.
	onPage bool
	clicks int
	// calm is the count of kills when the page was opened.
	calm int64
	// saved is the last source of its script that the server accepted.
	saved                 string
	hasLogin, hasSchedule bool
}

// newWorker gives worker 1 the default session, and shares the transports out.
func (s *soak) newWorker(n int) *worker {
	w := &worker{soak: s, mark: fmt.Sprintf("owner%dz", n), random: rand.New(rand.NewPCG(*seed, uint64(n)))}
	if w.session = w.mark; n == 1 {
		w.session = "default"
	}
	switch n % 6 {
	case 2:
		w.mcp = s.server.MCP(harness.Revision2025, "")
	case 3:
		w.mcp = s.server.MCP(harness.Revision2026, "")
	case 4:
		w.mcp = harness.Stdio(s.t, s.server.Settings)
	}
	return w
}

func (w *worker) disconnect() {
	if w.mcp != nil {
		_ = w.mcp.Close()
	}
}

func (w *worker) work(ctx context.Context) {
	var deck []move
	for _, m := range moves {
		deck = append(deck, slices.Repeat([]move{m}, m.weight)...)
	}
	for w.done.Load() < *operations && ctx.Err() == nil {
		w.play(ctx, deck[w.random.IntN(len(deck))])
	}
}

// play makes a move, on a page opened afresh if the last move left none.
func (w *worker) play(ctx context.Context, m move) {
	var err error
	if !w.onPage {
		err = w.navigate(ctx)
	}
	if err == nil {
		err = m.play(w, ctx)
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	w.onPage = false
	failure, _ := errors.AsType[*failure](err)
	if failure.killExplains() && w.chaos.struckSince(w.calm) {
		w.excuse(failure.code)
		return
	}
	w.fail(failure.operation+": "+failure.code, "%s, in session %s, after a kill: %t: %.1500s", m.name, w.session, w.chaos.struckSince(w.calm), failure.detail)
}

// failure is an operation's error, or a reply that was wrong.
type failure struct{ operation, code, detail string }

const (
	hang         = "hang"
	wrongSession = "reply from the wrong session"
	wrongReply   = "wrong reply"
	tabLost      = "tab lost"
)

func (f *failure) Error() string { return f.operation + ": " + f.code + ": " + f.detail }

func (f *failure) killExplains() bool {
	// With its tab gone, a session has no site whose login could be saved.
	lacksTab := fault.Code(f.code) == fault.InvalidArgument && strings.Contains(f.detail, "crashed, and the tab was closed")
	return lacksTab || f.code == tabLost || slices.Contains(afterKill, fault.Code(f.code))
}

// call runs an operation whose reply must hold each of wanted, and nothing of another worker's.
func (w *worker) call(ctx context.Context, name string, args harness.Args, wanted ...string) error {
	if strings.HasPrefix(name, "browser_") {
		args["session"] = w.session
	}
	callCtx, cancel := context.WithTimeout(ctx, harness.Timeout)
	defer cancel()
	text, code := w.send(callCtx, name, args)
	if done := w.done.Add(1); done%max(*operations/20, 100) == 0 {
		w.t.Logf("%d operations", done)
	}
	switch {
	case w.showsAnothers(text):
		code = wrongSession
	case callCtx.Err() != nil && ctx.Err() == nil:
		code = hang
	case code == "" && slices.ContainsFunc(wanted, func(want string) bool { return !strings.Contains(text, want) }):
		code, text = wrongReply, fmt.Sprintf("want %q in:\n%s", wanted, text)
	case code == "":
		return nil
	}
	return &failure{name, code, text}
}

func (w *worker) showsAnothers(text string) bool {
	return slices.ContainsFunc(ownerMark.FindAllString(text, -1), func(mark string) bool { return mark != w.mark })
}

// send returns the reply's text and, if it is an error, its code.
func (w *worker) send(ctx context.Context, name string, args harness.Args) (text, code string) {
	if w.mcp == nil {
		result, err := w.server.Client.Call(ctx, name, args)
		if problem, ok := errors.AsType[*openapi.Problem](err); ok {
			return problem.Detail, problem.Code
		}
		return result.Text, ""
	}
	result, err := w.mcp.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: args})
	if err != nil {
		return err.Error(), "broken connection"
	}
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text += part.Text
		}
	}
	if result.IsError {
		code, _, _ = strings.Cut(text, ":")
	}
	return text, code
}
