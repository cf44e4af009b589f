package browser

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"spyglass/internal/activity"
)

// A caller can't choose to hang up between its session's making and its first turn, so this is no test of the binary.
func TestASessionThatNeverHadATurnExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Options{Stream: new(activity.Stream), SessionIdle: time.Minute, MaxSessions: 100})
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for i := range 64 {
			_ = b.Session(strconv.Itoa(i), Call{}).Hold(ctx, func(context.Context) error { return nil })
		}
		time.Sleep(2 * time.Minute) // The bubble's clock is a fake.
		if left := b.Sessions(); len(left) > 0 {
			t.Errorf("%d sessions are still open", len(left))
		}
	})
}
