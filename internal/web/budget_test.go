package web

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"spyglass/internal/activity"
	"spyglass/internal/egress"
	"spyglass/internal/fault"
)

func TestALargeBodyWaitsForRoomAndASmallOnePassesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, admitted := newBudget(), make(chan error, 2)
		release, _ := b.reserve(t.Context(), 2*largeBodiesBudget)
		impatient, hangUp := context.WithCancel(t.Context())
		for _, ctx := range []context.Context{impatient, t.Context()} {
			go func() {
				_, err := b.reserve(ctx, largeBody+1)
				admitted <- err
			}()
		}
		if _, err := b.reserve(t.Context(), largeBody); err != nil {
			t.Fatal(err)
		}
		if synctest.Wait(); len(admitted) > 0 {
			t.Fatal("a large body got past a full budget")
		}
		hangUp()
		if err := <-admitted; !errors.Is(err, context.Canceled) {
			t.Errorf("the one that hung up got %v", err)
		}
		release()
		if err := <-admitted; err != nil {
			t.Error(err)
		}
	})
}

func TestALargeReplyIsWholeOrTheDiskIsBlamed(t *testing.T) {
	body, dir := strings.Repeat("0123456789", largeBody/6), t.TempDir()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }))
	defer site.Close()
	client, err := New(Options{Guard: egress.New(egress.Policy{AllowPrivate: true}, new(activity.Stream)), SpoolDir: dir, Timeout: time.Minute, MaxBytes: len(body)})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	fetch := Fetch{URL: site.URL, Window: Window{MaxChars: len(body)}}
	if page, err := client.Fetch(t.Context(), fetch); page.Text != body {
		t.Errorf("got %d bytes, and %v", len(page.Text), err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 || !client.budget.large.TryAcquire(largeBodiesBudget) {
		t.Errorf("it kept its room, or left %v", left)
	}

	client.options.SpoolDir = filepath.Join(dir, "a file")
	if err := os.WriteFile(client.options.SpoolDir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Fetch(t.Context(), fetch); fault.CodeOf(err) != fault.Unavailable {
		t.Errorf("got %v", err)
	}
}
