package devtools

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"sync"

	"github.com/mafredri/cdp"
	"github.com/mafredri/cdp/protocol/target"
	"github.com/mafredri/cdp/rpcc"
)

// Handlers maps an event's method to its handler. Handlers run on the
// connection's one reader, so they may Post but must never wait.
type Handlers map[string]func(json.RawMessage)

// On adapts a handler of a typed event.
func On[Event any](handle func(*Event)) func(json.RawMessage) {
	return func(params json.RawMessage) {
		var event Event
		// A field whose type a newer browser has changed is skipped, and the rest still decode.
		_ = json.Unmarshal(params, &event)
		handle(&event)
	}
}

// Session is the connection to one target: the browser, a tab, a frame or a worker.
type Session struct {
	*cdp.Client
	ID target.SessionID

	conn     *Conn
	owner    string
	handlers Handlers
	replies  chan *rpcc.Response
	ended    chan struct{}
	end      func()

	mu      sync.Mutex
	pending map[uint64]*Pending
}

// Done is closed when the session's target or its browser is gone.
func (s *Session) Done() <-chan struct{} { return s.ended }

// Pending is a command that was sent, and whose answer may be waited for.
type Pending struct {
	session *Session
	id      uint64
	method  string
	// limit, unless it is 0, is the most bytes that the answer may have.
	limit int
	// typedID is the id that the typed client knows the command by, if it sent it.
	typedID uint64
	done    chan struct{}
	result  json.RawMessage
	err     error
}

func newSession(conn *Conn, id target.SessionID, owner string) *Session {
	s := &Session{
		ID: id, conn: conn, owner: owner,
		replies: make(chan *rpcc.Response), ended: make(chan struct{}), pending: map[uint64]*Pending{},
	}
	s.end = sync.OnceFunc(func() { close(s.ended) })
	// Dialling can't fail: the dialer only hands over this session.
	rpc, _ := rpcc.Dial("",
		rpcc.WithDialer(func(context.Context, string) (io.ReadWriteCloser, error) { return codec{session: s}, nil }),
		rpcc.WithCodec(func(io.ReadWriter) rpcc.Codec { return codec{session: s} }))
	s.Client = cdp.NewClient(rpc)
	return s
}

// Post sends a command without waiting for its answer. Commands arrive in the
// order they were posted, which saves round trips, and is the only way to set
// up a paused popup: that answers nothing until it runs.
func (s *Session) Post(method string, args any) *Pending { return s.PostLimited(method, args, 0) }

// PostLimited is Post for a command whose answer a page can make huge. One over limit bytes fails with [ErrTooLarge].
func (s *Session) PostLimited(method string, args any, limit int) *Pending {
	p := &Pending{session: s, method: method, limit: limit, done: make(chan struct{})}
	// Once it is sent, the answer may come at any moment, and p is the reader's to fill in.
	if err := s.send(p, args); err != nil {
		p.fail(err)
	}
	return p
}

// Wait decodes the answer into result, which may be nil.
func (p *Pending) Wait(ctx context.Context, result any) error {
	select {
	case <-p.done:
	case <-p.session.ended:
		return ErrDetached
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.err != nil || result == nil {
		return p.err
	}
	if raw, wantsRaw := result.(*json.RawMessage); wantsRaw {
		*raw = p.result
		return nil
	}
	return json.Unmarshal(p.result, result)
}

// fail ends a posted command in place of its answer.
func (p *Pending) fail(err error) {
	p.session.mu.Lock()
	delete(p.session.pending, p.id)
	p.session.mu.Unlock()
	p.err = err
	close(p.done)
}

func (s *Session) send(p *Pending, args any) (err error) {
	m := message{SessionID: s.ID, Method: p.method}
	if args != nil {
		if m.Params, err = json.Marshal(args); err != nil {
			return err
		}
	}
	p.id = (s.conn.lastID.Add(1)-1)%math.MaxInt32 + 1 // The browser takes no larger one.
	m.ID = p.id
	s.mu.Lock()
	s.pending[m.ID] = p
	s.mu.Unlock()
	s.conn.trace(s.owner, "command", m.Method, m.Params)
	return s.conn.write(m)
}

func (s *Session) receive(m *message) {
	if m.Method != "" {
		s.conn.trace(s.owner, "event", m.Method, m.Params)
		s.handle(m)
		return
	}
	s.mu.Lock()
	p := s.pending[m.ID]
	delete(s.pending, m.ID)
	s.mu.Unlock()
	if p == nil {
		return
	}
	s.conn.trace(s.owner, "result", p.method, m.Result)
	if p.typedID != 0 {
		select {
		case s.replies <- &rpcc.Response{ID: p.typedID, Result: m.Result, Error: m.Error}:
		case <-s.ended:
		}
		return
	}
	p.result = m.Result
	if m.Error != nil {
		p.err = m.Error
	}
	close(p.done)
}

// handle confines a bug in a handler to its event, since every session of the browser shares the reader.
func (s *Session) handle(event *message) {
	defer func() {
		if value := recover(); value != nil {
			report, _ := json.Marshal(fmt.Sprintf("%v\n%s", value, debug.Stack()))
			s.conn.trace(s.owner, "panic", event.Method, report)
		}
	}()
	if handle := s.handlers[event.Method]; handle != nil {
		handle(event.Params)
	}
}

// codec carries the typed client's commands over the session.
type codec struct {
	io.ReadWriter // rpcc wants one, and never uses it.
	session       *Session
}

func (c codec) WriteRequest(r *rpcc.Request) error {
	return c.session.send(&Pending{method: r.Method, typedID: r.ID}, r.Args)
}

func (c codec) ReadResponse(r *rpcc.Response) error {
	select {
	case reply := <-c.session.replies:
		*r = *reply
		return nil
	case <-c.session.ended:
		return ErrDetached
	}
}

func (codec) Close() error { return nil }
