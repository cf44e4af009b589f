package child

import (
	"encoding/json"
	"errors"
	"io"

	"spyglass/internal/exactjson"
)

// maxMessageBytes bounds what one end can make the other hold.
const maxMessageBytes = 256 << 20

var errTooLarge = errors.New("a message between processes is larger than 256 MB")

// Conn is one end of the pipes between a parent and its child.
type Conn struct {
	in      io.LimitedReader
	decoder *json.Decoder
	encoder *json.Encoder
}

func newConn(in io.Reader, out io.Writer) *Conn {
	conn := &Conn{in: io.LimitedReader{R: in}, encoder: exactjson.NewEncoder(out)}
	conn.decoder = json.NewDecoder(&conn.in)
	return conn
}

// Send writes a message as JSON.
func (c *Conn) Send(message any) error { return c.encoder.Encode(message) }

// Receive waits for the next message and decodes it.
func (c *Conn) Receive(into any) error {
	c.in.N = maxMessageBytes
	err := c.decoder.Decode(into)
	if err != nil && c.in.N == 0 {
		return errTooLarge
	}
	return err
}
