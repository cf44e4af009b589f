// Package devtools speaks the DevTools protocol to one browser.
//
// The session manager of mafredri/cdp uses the old nested protocol, which can't
// reach cross-site frames, and its event streams are unordered among
// themselves. So this package multiplexes flat sessions itself, and delivers
// events in order: when a command returns, every earlier event has been handled.
package devtools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mafredri/cdp/protocol/target"
	"github.com/mafredri/cdp/rpcc"
	"github.com/tidwall/gjson"
)

// ErrDetached fails the commands of a session whose target or browser is gone.
var ErrDetached = errors.New("the browser closed the connection")

// ErrTooLarge fails a command whose answer passed its limit.
var ErrTooLarge = errors.New("the browser's answer is too large")

// Tracer sees each message: a "command", a "result" or an "event". It also gets the "panic" of an event's handler.
type Tracer func(owner, kind, method string, payload json.RawMessage)

// Conn is the connection to a browser.
type Conn struct {
	// Root is the session with the browser itself.
	Root *Session

	transport Transport
	trace     Tracer
	done      chan struct{}
	writing   sync.Mutex
	// lastID numbers the commands of all sessions, since an answer starts with its id and names its session only at its end.
	lastID   atomic.Uint64
	received atomic.Uint64

	mu       sync.Mutex
	sessions map[target.SessionID]*Session
}

type message struct {
	ID        uint64              `json:"id,omitempty"`
	SessionID target.SessionID    `json:"sessionId,omitempty"`
	Method    string              `json:"method,omitempty"`
	Params    json.RawMessage     `json:"params,omitempty"`
	Result    json.RawMessage     `json:"result,omitempty"`
	Error     *rpcc.ResponseError `json:"error,omitempty"`
}

// parseMessage only skims the payload, which may be megabytes, and which its reader decodes anyway.
func parseMessage(data []byte) (m message) {
	gjson.ParseBytes(data).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			m.ID = value.Uint()
		case "sessionId":
			m.SessionID = target.SessionID(value.Str)
		case "method":
			m.Method = strings.Clone(value.Str) // A log that kept it would keep the whole message.
		case "params":
			m.Params = json.RawMessage(value.Raw)
		case "result":
			m.Result = json.RawMessage(value.Raw)
		case "error":
			m.Error = &rpcc.ResponseError{Code: value.Get("code").Int(), Message: value.Get("message").Str, Data: value.Get("data").Str}
		}
		return true
	})
	return m
}

// Open starts reading from the browser. The handlers get its own events.
func Open(transport Transport, handlers Handlers, trace Tracer) *Conn {
	c := &Conn{transport: transport, trace: trace, done: make(chan struct{}), sessions: map[target.SessionID]*Session{}}
	c.Root = c.Attach("", "", func(*Session) Handlers { return handlers })
	go c.read()
	return c
}

// Attach registers a session that the browser has announced, and ends any that had its id. The owner names it in traces.
func (c *Conn) Attach(id target.SessionID, owner string, handlers func(*Session) Handlers) *Session {
	s := newSession(c, id, owner)
	s.handlers = handlers(s)
	c.mu.Lock()
	defer c.mu.Unlock()
	if replaced := c.sessions[id]; replaced != nil {
		replaced.end()
	}
	if c.sessions == nil {
		s.end()
	} else {
		c.sessions[id] = s
	}
	return s
}

// Detach fails a session's commands, waiting and future. A crashed renderer would never answer them.
func (c *Conn) Detach(id target.SessionID) {
	c.mu.Lock()
	s := c.sessions[id]
	delete(c.sessions, id)
	c.mu.Unlock()
	if s != nil {
		s.end()
	}
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Received grows whenever anything comes from the browser.
func (c *Conn) Received() uint64 { return c.received.Load() }

// Close ends the connection.
func (c *Conn) Close() error { return c.transport.Close() }

func (c *Conn) read() {
	defer c.end()
	for {
		data, err := c.readMessage()
		if err != nil {
			return
		}
		if len(data) == 0 {
			continue
		}
		m := parseMessage(data)
		c.mu.Lock()
		s := c.sessions[m.SessionID]
		c.mu.Unlock()
		if s != nil {
			s.receive(&m)
		}
	}
}

// readMessage returns nothing for an answer that passes its command's limit, and holds no more of it than that.
func (c *Conn) readMessage() ([]byte, error) {
	var chunks [][]byte
	var limited *Pending
	for size := 0; ; {
		chunk, last, err := c.transport.Read()
		if err != nil {
			return nil, err
		}
		c.received.Add(1)
		if size == 0 && last {
			return chunk, nil
		} else if size == 0 {
			limited = c.limitedCommand(chunk)
		}
		size += len(chunk)
		tooLarge := limited != nil && size > limited.limit
		if !tooLarge {
			chunks = append(chunks, bytes.Clone(chunk))
		}
		switch {
		case last && tooLarge:
			limited.fail(ErrTooLarge)
			return nil, nil
		case last:
			return bytes.Join(chunks, nil), nil
		}
	}
}

// limitedCommand returns the command that a message with this start answers, if that has a limit.
func (c *Conn) limitedCommand(start []byte) *Pending {
	var id uint64
	if _, err := fmt.Fscanf(bytes.NewReader(start), `{"id":%d`, &id); err != nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sessions {
		s.mu.Lock()
		p := s.pending[id]
		s.mu.Unlock()
		if p != nil && p.limit > 0 {
			return p
		}
	}
	return nil
}

func (c *Conn) end() {
	c.mu.Lock()
	sessions := c.sessions
	c.sessions = nil
	c.mu.Unlock()
	close(c.done)
	for _, s := range sessions {
		s.end()
	}
}

func (c *Conn) write(m message) error {
	// The parameters are JSON already. Having them checked again would cost each new page 5 ms.
	params := m.Params
	m.Params = nil
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if params != nil {
		data = slices.Concat(data[:len(data)-1], []byte(`,"params":`), params, []byte("}"))
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.transport.Write(data) != nil {
		return ErrDetached
	}
	return nil
}
