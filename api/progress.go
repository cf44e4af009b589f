package api

import (
	"context"
	"net/http"
	"net/url"
	"sync"

	"spyglass/openapi"
)

// relayProgress sends an operation's progress over the network in 102 responses, to a client
// that asked: unlike a stream, they leave the final reply and its status as they are.
func relayProgress(ctx context.Context, w http.ResponseWriter, r *http.Request) (_ context.Context, stop func()) {
	if r.Header.Get(openapi.ProgressHeader) == "" {
		return ctx, func() {}
	}
	var mu sync.Mutex
	ended := false
	ctx = openapi.WithProgress(ctx, func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if !ended {
			w.Header().Set(openapi.ProgressHeader, url.PathEscape(message))
			w.WriteHeader(http.StatusProcessing)
			w.Header().Del(openapi.ProgressHeader)
		}
	})
	return ctx, func() {
		mu.Lock()
		defer mu.Unlock()
		ended = true
	}
}
