package main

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

	"spyglass/internal/activity"
	"spyglass/internal/config"
	"spyglass/internal/datadir"
	"spyglass/internal/fault"
	"spyglass/mcp"
	"spyglass/openapi"
)

// sharedServer is whichever process serves the data folder at the moment: another one, or else this one.
type sharedServer struct {
	settings *config.Config
	stream   *activity.Stream
	listen   bool

	mu     sync.Mutex
	closed bool
	own    *server
	// remote reaches the process at address.
	remote  *openapi.Client
	address datadir.Address
}

func (s *sharedServer) Tools(ctx context.Context) ([]openapi.Tool, error) {
	if err := datadir.Prepare(s.settings.DataDir); err != nil {
		return nil, err
	}
	client, err := s.current(ctx, true)
	if err != nil {
		return nil, err
	}
	return client.Tools(ctx)
}

func (s *sharedServer) Call(ctx context.Context, name string, arguments map[string]any) (*openapi.Result, error) {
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

// current asks the lock each time, and so never trusts whoever took a dead server's port.
func (s *sharedServer) current(ctx context.Context, takeOver bool) (*openapi.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, context.Canceled
	}
	if s.own != nil {
		return s.own.client, nil
	}
	var lease *datadir.Lease
	var address *datadir.Address
	var err error
	if takeOver {
		lease, address, err = datadir.Claim(ctx, s.settings.DataDir)
	} else {
		address, err = datadir.Find(ctx, s.settings.DataDir)
	}
	switch {
	case err != nil:
		return nil, err
	case lease == nil:
		return s.bridge(address)
	}
	if s.own, err = s.become(ctx, lease); err != nil {
		return nil, err
	}
	return s.own.client, nil
}

func (s *sharedServer) bridge(address *datadir.Address) (*openapi.Client, error) {
	if s.remote != nil && reflect.DeepEqual(*address, s.address) {
		return s.remote, nil
	}
	client, err := dialAddress(address, s.settings)
	if err != nil {
		return nil, err
	}
	policy := s.settings.Policy()
	for _, variable := range slices.Sorted(maps.Keys(policy)) {
		if theirs, ok := address.Policy[variable]; ok && theirs != policy[variable] {
			return nil, fmt.Errorf("the server of %s (process %d) runs with another %s, and this client would get its rules. "+
				"Give both the same value, or set another SPYGLASS_DATA_DIR", s.settings.DataDir, address.PID, variable)
		}
	}
	s.remote, s.address = client, *address
	return client, nil
}

// become starts a server that nobody asked to be reachable: it always needs its token, and takes any free port.
func (s *sharedServer) become(ctx context.Context, lease *datadir.Lease) (_ *server, err error) {
	settings := *s.settings
	if settings.Security.AuthToken, err = serverToken(s.settings, lease); err != nil {
		lease.Release()
		return nil, err
	}
	var listener net.Listener
	if s.listen {
		if listener, err = listen(ctx, &settings, settings.HTTP.Port); err != nil {
			listener, err = listen(ctx, &settings, 0)
		}
		if err != nil {
			lease.Release()
			return nil, err
		}
	}
	return startServer(&settings, s.stream, lease, listener)
}

func (s *sharedServer) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.own != nil {
		s.own.stop()
	}
}
