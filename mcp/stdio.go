package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxLineBytes = 16 << 20
	// drainTimeout is how long requests may still be answered after the input ends, as it does at once in a pipeline.
	drainTimeout = 3 * time.Second
)

// ServeStdio speaks MCP on a pair of pipes, until the client leaves or ctx ends.
func ServeStdio(ctx context.Context, api Operations, options Options, in io.Reader, out io.Writer) error {
	a := &adapter{api: api, options: options}
	defer a.slow.stopAll()
	server, err := a.newServer(ctx, options.Toolsets)
	if err != nil {
		return err
	}
	pipes := &stdio{out: out, incoming: make(chan jsonrpc.Message), answered: make(chan struct{}, 1), pending: map[jsonrpc.ID]bool{}}
	pipes.open, pipes.close = context.WithCancel(ctx)
	go pipes.readLines(in)

	session, err := server.Connect(context.WithValue(ctx, connectionKey{}, connection{transport: "stdio"}), pipes, nil)
	if err != nil {
		return err
	}
	return session.Wait()
}

// stdio stands in for the SDK's transport, which ends the process, and with it
// the browser that other clients share, at one line that it can't read.
type stdio struct {
	open     context.Context
	close    context.CancelFunc
	incoming chan jsonrpc.Message
	answered chan struct{}

	mu      sync.Mutex
	out     io.Writer
	pending map[jsonrpc.ID]bool
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) { return s, nil }

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	s.close()
	return nil
}

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.incoming:
		return message, nil
	case <-s.open.Done():
		return nil, io.EOF
	}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(s.pending, response.ID)
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	_, err = s.out.Write(append(line, '\n'))
	return err
}

func (s *stdio) readLines(in io.Reader) {
	defer s.close()
	reader := bufio.NewReader(in)
	for {
		line, err := readLine(reader)
		if len(line) > maxLineBytes {
			s.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may be at most %d bytes", maxLineBytes))
		} else if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			s.accept(line)
		}
		if err != nil {
			s.awaitAnswers()
			return
		}
	}
}

// readLine keeps little more than maxLineBytes of a longer one.
func readLine(reader *bufio.Reader) (line []byte, _ error) {
	for {
		piece, more, err := reader.ReadLine()
		if len(line) <= maxLineBytes {
			line = append(line, piece...)
		}
		if !more {
			return line, err
		}
	}
}

func (s *stdio) accept(line []byte) {
	if !json.Valid(line) {
		s.refuse(jsonrpc.CodeParseError, "the line is not valid JSON")
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		s.refuse(jsonrpc.CodeInvalidRequest, "each line must be one JSON-RPC 2.0 message")
		return
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		s.mu.Lock()
		s.pending[request.ID] = true
		s.mu.Unlock()
	}
	select {
	case s.incoming <- message:
	case <-s.open.Done():
	}
}

// refuse leaves the id out: unlike JSON-RPC, MCP allows no null there.
func (s *stdio) refuse(code int, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintf(s.out, `{"jsonrpc":"2.0","error":{"code":%d,"message":%q}}`+"\n", code, message)
}

func (s *stdio) awaitAnswers() {
	deadline := time.After(drainTimeout)
	for s.waiting() {
		select {
		case <-s.answered:
		case <-deadline:
			return
		}
	}
}

func (s *stdio) waiting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending) > 0
}
