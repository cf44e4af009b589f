package devtools

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/coder/websocket"
	"github.com/mafredri/cdp/devtool"
)

// Transport carries whole messages.
type Transport interface {
	Read() ([]byte, error)
	Write([]byte) error
	Close() error
}

// Pipe is the transport of --remote-debugging-pipe: JSON texts that each end in a NUL.
func Pipe(from io.ReadCloser, to io.WriteCloser) Transport {
	return &pipe{from: from, to: to, reader: bufio.NewReaderSize(from, 64<<10)}
}

type pipe struct {
	from   io.Closer
	to     io.WriteCloser
	reader *bufio.Reader
}

func (p *pipe) Read() ([]byte, error) {
	data, err := p.reader.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return data[:len(data)-1], nil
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
	return socket{conn}, nil
}

type socket struct{ conn *websocket.Conn }

func (s socket) Read() ([]byte, error) {
	_, data, err := s.conn.Read(context.Background())
	return data, err
}

func (s socket) Write(data []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageText, data)
}

func (s socket) Close() error { return s.conn.CloseNow() }
