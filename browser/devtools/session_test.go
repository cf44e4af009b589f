package devtools_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mafredri/cdp/protocol/target"
	"github.com/mafredri/cdp/rpcc"

	"spyglass/browser/devtools"
)

// fakeBrowser is the other end of a connection's pipes.
type fakeBrowser struct {
	*devtools.Conn
	t        *testing.T
	commands *bufio.Reader
	in, out  *os.File
}

type command struct {
	ID        uint64
	SessionID string
	Method    string
	Params    json.RawMessage
}

func connect(t *testing.T, handlers devtools.Handlers) *fakeBrowser {
	t.Helper()
	in, toBrowser, errIn := os.Pipe()
	fromBrowser, out, errOut := os.Pipe()
	if err := errors.Join(errIn, errOut); err != nil {
		t.Fatal(err)
	}
	conn := devtools.Open(devtools.Pipe(fromBrowser, toBrowser), handlers, func(_, _, _ string, _ json.RawMessage) {})
	t.Cleanup(func() { _ = errors.Join(in.Close(), out.Close(), conn.Close()) })
	return &fakeBrowser{Conn: conn, t: t, commands: bufio.NewReader(in), in: in, out: out}
}

func (b *fakeBrowser) attach(id target.SessionID, handlers devtools.Handlers) *devtools.Session {
	return b.Attach(id, "", func(*devtools.Session) devtools.Handlers { return handlers })
}

func (b *fakeBrowser) receive() (c command) {
	b.t.Helper()
	data, err := b.commands.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(data[:len(data)-1], &c)
	}
	if err != nil {
		b.t.Fatal(err)
	}
	return c
}

func (b *fakeBrowser) send(format string, args ...any) {
	b.t.Helper()
	if _, err := fmt.Fprintf(b.out, format+"\x00", args...); err != nil {
		b.t.Fatal(err)
	}
}

// answer replies to a command. The body is its "result" or "error" member.
func (b *fakeBrowser) answer(c command, body string) {
	b.t.Helper()
	b.send(`{"id":%d,%s,"sessionId":%q}`, c.ID, body, c.SessionID)
}

// roundTrip returns once the connection has handled all that was sent before.
func (b *fakeBrowser) roundTrip(s *devtools.Session) {
	b.t.Helper()
	pending := s.Post("Page.enable", nil)
	b.answer(b.receive(), `"result":{}`)
	wantError(b.t, pending.Wait(b.t.Context(), nil), nil)
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

// starter sends a command, and returns a channel for its outcome.
type starter func(context.Context, *devtools.Session) <-chan error

// bothClients runs a test with Post and with the typed client, whose answers take different paths.
func bothClients(t *testing.T, test func(t *testing.T, start starter)) {
	for name, call := range map[string]func(context.Context, *devtools.Session) error{
		"posted": func(ctx context.Context, s *devtools.Session) error { return s.Post("Page.enable", nil).Wait(ctx, nil) },
		"typed":  func(ctx context.Context, s *devtools.Session) error { return s.Page.Enable(ctx) },
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(ctx context.Context, s *devtools.Session) <-chan error {
				outcome := make(chan error, 1)
				go func() { outcome <- call(ctx, s) }()
				return outcome
			})
		})
	}
}

func TestEarlierEventsAreHandledInOrderBeforeACommandReturns(t *testing.T) {
	bothClients(t, func(t *testing.T, start starter) {
		var got, want []int
		record := devtools.On(func(event *struct{ N int }) { got = append(got, event.N) })
		b := connect(t, devtools.Handlers{"Target.changed": record})
		outcome := start(t.Context(), b.attach("tab", devtools.Handlers{"Page.changed": record}))
		sent := b.receive()
		for n := 0; n < 200; n += 2 {
			b.send(`{"method":"Target.changed","params":{"n":%d}}`, n)
			b.send(`{"method":"Page.changed","params":{"n":%d},"sessionId":"tab"}`, n+1)
			want = append(want, n, n+1)
		}
		b.answer(sent, `"result":{}`)
		wantError(t, <-outcome, nil)
		if !slices.Equal(got, want) {
			t.Errorf("handled %v", got)
		}
	})
}

func TestCommandsGoInOrderAndAnswersMayComeInAny(t *testing.T) {
	b := connect(t, nil)
	sessions := []*devtools.Session{b.Root, b.attach("a", nil), b.attach("b", nil), b.Root}
	var pending []*devtools.Pending
	for n, s := range sessions {
		pending = append(pending, s.Post("Test.echo", map[string]int{"n": n}))
	}
	var sent []command
	for n, s := range sessions {
		sent = append(sent, b.receive())
		if c := sent[n]; c.SessionID != string(s.ID) || c.Method != "Test.echo" || string(c.Params) != fmt.Sprintf(`{"n":%d}`, n) {
			t.Fatalf("command %d is %s %s in the session %q", n, c.Method, c.Params, c.SessionID)
		}
	}
	for _, c := range slices.Backward(sent) {
		b.answer(c, `"result":`+string(c.Params))
	}
	for n, p := range pending {
		var result struct{ N int }
		if err := p.Wait(t.Context(), &result); err != nil || result.N != n {
			t.Errorf("command %d got the answer %d, %v", n, result.N, err)
		}
	}
}

func TestAHandlerMayAttachAndPost(t *testing.T) {
	b := connect(t, nil)
	b.attach("tab", devtools.Handlers{"Target.attachedToTarget": func(json.RawMessage) {
		b.attach("popup", nil).Post("Runtime.runIfWaitingForDebugger", nil)
	}})
	b.send(`{"method":"Target.attachedToTarget","params":{},"sessionId":"tab"}`)
	if c := b.receive(); c.SessionID != "popup" {
		t.Errorf("got %+v", c)
	}
}

func TestALongAnswerArrivesWhole(t *testing.T) {
	b, want := connect(t, nil), strings.Repeat("é", 1<<19)
	pending := b.Root.Post("Page.captureScreenshot", nil)
	b.answer(b.receive(), `"result":{"data":"`+want+`"}`)
	var result struct{ Data string }
	if err := pending.Wait(t.Context(), &result); err != nil || result.Data != want {
		t.Errorf("got %d bytes of %d, %v", len(result.Data), len(want), err)
	}
}

func TestUnexpectedMessagesAreSkipped(t *testing.T) {
	var titles []string
	b := connect(t, devtools.Handlers{"Page.known": devtools.On(func(event *struct{ Kind, Title string }) { titles = append(titles, event.Title) })})
	b.send(`not JSON`)
	b.send(`{"id":999,"result":{}}`)
	b.send(`{"method":"Page.unknown","params":{}}`)
	b.send(`{"method":"Page.known","params":{"title":"another session's"},"sessionId":"unknown"}`)
	b.send(`{"method":"Page.known","params":{"kind":7,"title":"kept"}}`)
	b.roundTrip(b.Root)
	if !slices.Equal(titles, []string{"kept"}) {
		t.Errorf("handled %q", titles)
	}
}

func TestTheBrowsersErrorFailsOnlyItsCommand(t *testing.T) {
	bothClients(t, func(t *testing.T, start starter) {
		b := connect(t, nil)
		outcome := start(t.Context(), b.Root)
		b.answer(b.receive(), `"error":{"code":-32000,"message":"No such node"}`)
		err := <-outcome
		if refusal, ok := errors.AsType[*rpcc.ResponseError](err); !ok || refusal.Code != -32000 || refusal.Message != "No such node" {
			t.Errorf("got %v", err)
		}
		b.roundTrip(b.Root)
	})
}

func TestArgumentsThatAreNotJSONFailOnlyTheirCommand(t *testing.T) {
	b := connect(t, nil)
	err := b.Root.Post("Page.enable", func() {}).Wait(t.Context(), nil)
	if _, ok := errors.AsType[*json.UnsupportedTypeError](err); !ok {
		t.Errorf("got %v", err)
	}
	b.roundTrip(b.Root)
}

func TestALateAnswerToACancelledCommandBlocksNothing(t *testing.T) {
	bothClients(t, func(t *testing.T, start starter) {
		b := connect(t, nil)
		ctx, cancel := context.WithCancel(t.Context())
		outcome := start(ctx, b.Root)
		sent := b.receive()
		cancel()
		wantError(t, <-outcome, context.Canceled)
		b.answer(sent, `"result":{}`)
		b.roundTrip(b.Root)
	})
}

func TestDetachingEndsOnlyThatSession(t *testing.T) {
	bothClients(t, func(t *testing.T, start starter) {
		b := connect(t, nil)
		gone := b.attach("gone", devtools.Handlers{"Page.changed": func(json.RawMessage) { t.Error("a detached session handled an event") }})
		other := b.attach("other", nil)
		outcome := start(t.Context(), gone)
		sent := b.receive()
		b.Detach("gone")
		b.Detach("gone")
		wantError(t, <-outcome, devtools.ErrDetached)

		b.answer(sent, `"result":{}`)
		b.send(`{"method":"Page.changed","params":{},"sessionId":"gone"}`)
		b.roundTrip(other)
		wantError(t, <-start(t.Context(), gone), devtools.ErrDetached)
	})
}

func TestAttachingAgainEndsTheEarlierSession(t *testing.T) {
	browser := connect(t, nil)
	earlier, later := browser.attach("tab", nil), browser.attach("tab", nil)
	select {
	case <-earlier.Done():
	default:
		t.Error("the earlier session is still open, and so is its reader")
	}
	browser.roundTrip(later)
}

func TestAClosedConnectionFailsEveryCommand(t *testing.T) {
	for name, closeIt := range map[string]func(*fakeBrowser) error{
		"by us":          func(b *fakeBrowser) error { return b.Close() },
		"by the browser": func(b *fakeBrowser) error { return b.out.Close() },
		"within a message": func(b *fakeBrowser) error {
			_, err := io.WriteString(b.out, `{"id":1,"res`)
			return errors.Join(err, b.out.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			bothClients(t, func(t *testing.T, start starter) {
				b := connect(t, nil)
				outcome := start(t.Context(), b.attach("tab", nil))
				b.receive()
				wantError(t, closeIt(b), nil)
				wantError(t, <-outcome, devtools.ErrDetached)
				<-b.Done()
				wantError(t, <-start(t.Context(), b.Root), devtools.ErrDetached)
				wantError(t, <-start(t.Context(), b.attach("late", nil)), devtools.ErrDetached)
			})
		})
	}
}

func TestACommandThatCannotBeWrittenFails(t *testing.T) {
	bothClients(t, func(t *testing.T, start starter) {
		b := connect(t, nil)
		wantError(t, b.in.Close(), nil)
		wantError(t, <-start(t.Context(), b.Root), devtools.ErrDetached)
	})
}
