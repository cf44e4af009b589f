package script

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"spyglass/openapi"
)

func TestAFollowerCancelsWithoutWaitingForItsNextPoll(t *testing.T) {
	replies := map[string]string{
		"/openapi.json": `{"paths": {"/{batch_id}": {"post": {"operationId": "script_batch_cancel", "parameters": [{"name": "batch_id", "in": "path"}]}}}}`,
		"/batch-a":      `{"batch_id": "batch-a", "total": 1, "cancelled": 1}`,
	}
	client := openapi.NewClient(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, replies[r.URL.Path])
	}))
	// The clock in here is a fake one.
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), followInterval/4)
		defer cancel()
		started := time.Now()
		follower := BatchFollower{Client: client, Batch: Batch{ID: "batch-a", Total: 1}, OnProgress: func(Batch, bool) {}}
		if err := follower.Follow(ctx); err != nil || follower.Batch.Cancelled != 1 || time.Since(started) != followInterval/4 {
			t.Errorf("got %+v, %v after %v", follower.Batch, err, time.Since(started))
		}
	})
}
