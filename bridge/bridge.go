// Package bridge lets all the MCP clients of a data folder share one server.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"reflect"
	"slices"
	"sync"

	"spyglass/internal/datadir"
	"spyglass/internal/fault"
	"spyglass/mcp"
	"spyglass/openapi"
)

// Server is whichever process serves the data folder at the moment: another one, or else this one.
type Server struct {
	DataDir string
	// Policy has a digest of each setting that another process must share to serve this one.
	Policy map[string]string
	// Start makes this process the server. It owns the lease, even if it fails.
	Start func(context.Context, *datadir.Lease) (client *openapi.Client, stop func(), err error)

	mu      sync.Mutex
	closed  bool
	own     *openapi.Client
	stopOwn func()
	// remote reaches the process at address.
	remote  *openapi.Client
	address datadir.Address
}

// Tools lists the current server's tools.
func (s *Server) Tools(ctx context.Context) ([]openapi.Tool, error) {
	if err := datadir.Prepare(s.DataDir); err != nil {
		return nil, err
	}
	client, err := s.current(ctx, true)
	if err != nil {
		return nil, err
	}
	return client.Tools(ctx)
}

// Call runs an operation on the current server.
func (s *Server) Call(ctx context.Context, name string, arguments map[string]any) (*openapi.Result, error) {
	// Only real work takes over, so that an idle client doesn't keep `spyglass serve` from restarting.
	takeOver := name != mcp.AttachOperation
	for retried := false; ; retried = true {
		client, err := s.current(ctx, takeOver)
		if err != nil {
			return nil, err
		}
		result, err := client.Call(ctx, name, arguments)
		failure, _ := errors.AsType[*net.OpError](err)
		switch {
		case failure != nil && failure.Op == "dial":
			// A call that never arrived is safe to send again.
			if retried {
				return nil, err
			}
		case failure != nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return nil, &openapi.Problem{Code: string(fault.Unavailable), Detail: "the shared server stopped during this call, " +
				"which may or may not have had its effect. The next call gets a new server, with no tabs open."}
		default:
			return result, err
		}
	}
}

// current checks the data folder's lock on every call, since another program may have taken a dead server's port.
func (s *Server) current(ctx context.Context, takeOver bool) (*openapi.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, context.Canceled
	}
	if s.own != nil {
		return s.own, nil
	}
	var lease *datadir.Lease
	var address *datadir.Address
	var err error
	if takeOver {
		lease, address, err = datadir.Claim(ctx, s.DataDir)
	} else {
		address, err = datadir.Find(ctx, s.DataDir)
	}
	switch {
	case err != nil:
		return nil, err
	case lease == nil:
		return s.connectLocked(address)
	}
	if s.own, s.stopOwn, err = s.Start(ctx, lease); err != nil {
		return nil, err
	}
	return s.own, nil
}

func (s *Server) connectLocked(address *datadir.Address) (*openapi.Client, error) {
	if s.remote != nil && reflect.DeepEqual(*address, s.address) {
		return s.remote, nil
	}
	client, err := Dial(address, s.DataDir)
	if err != nil {
		return nil, err
	}
	for _, variable := range slices.Sorted(maps.Keys(s.Policy)) {
		if theirs, ok := address.Policy[variable]; ok && theirs != s.Policy[variable] {
			return nil, fmt.Errorf("the server of %s (process %d) runs with another %s, and this client would get its rules. "+
				"Give both the same value, or set another SPYGLASS_DATA_DIR", s.DataDir, address.PID, variable)
		}
	}
	s.remote, s.address = client, *address
	return client, nil
}

// Close stops the server, if this process runs it.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.own != nil {
		s.stopOwn()
	}
}

// Dial returns a client for a data folder's running server, unless that has no port.
func Dial(address *datadir.Address, dataDir string) (*openapi.Client, error) {
	if address.URL == "" {
		return nil, fmt.Errorf("the server of %s (process %d) runs with --no-listen, so it can't be shared. "+
			"Stop it, or set another SPYGLASS_DATA_DIR", dataDir, address.PID)
	}
	return openapi.Dial(address.URL, address.Token), nil
}
