package devtools

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/coder/websocket"
	"github.com/mafredri/cdp/devtool"
)

const chunkSize = 64 << 10

// Transport carries messages.
type Transport interface {
	// Read returns the next piece of a message, and whether that is its last. The piece is valid until the next Read.
	Read() (chunk []byte, last bool, err error)
	// Write sends a whole message.
	Write([]byte) error
	Close() error
}

// Pipe is the transport of --remote-debugging-pipe: JSON texts that each end in a NUL.
func Pipe(from io.ReadCloser, to io.WriteCloser) Transport {
	return &pipe{from: from, to: to, reader: bufio.NewReaderSize(from, chunkSize)}
}

type pipe struct {
	from   io.Closer
	to     io.WriteCloser
	reader *bufio.Reader
}

func (p *pipe) Read() ([]byte, bool, error) {
	chunk, err := p.reader.ReadSlice(0)
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return chunk, false, nil
	case err != nil:
		return nil, false, err
	}
	return chunk[:len(chunk)-1], true, nil
}

func (p *pipe) Write(data []byte) error {
	_, err := p.to.Write(append(data, 0))
	return err
}

func (p *pipe) Close() error { return errors.Join(p.to.Close(), p.from.Close()) }

// Dial connects to a running browser, by its WebSocket or by the HTTP address that names it.
func Dial(ctx context.Context, address string) (Transport, error) {
	if strings.HasPrefix(address, "http") {
		version, err := devtool.New(strings.TrimSuffix(address, "/")).Version(ctx)
		if err != nil {
			return nil, err
		}
		address = version.WebSocketDebuggerURL
	}
	conn, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return &socket{conn: conn}, nil
}

type socket struct {
	conn *websocket.Conn
	// message is the rest of the one that is being read.
	message io.Reader
	chunk   bytes.Buffer
}

func (s *socket) Read() (chunk []byte, last bool, err error) {
	if s.message == nil {
		if _, s.message, err = s.conn.Reader(context.Background()); err != nil {
			return nil, false, err
		}
	}
	s.chunk.Reset()
	size, err := s.chunk.ReadFrom(io.LimitReader(s.message, chunkSize))
	if last = size < chunkSize; last {
		s.message = nil
	}
	return s.chunk.Bytes(), last, err
}

func (s *socket) Write(data []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageText, data)
}

func (s *socket) Close() error { return s.conn.CloseNow() }
