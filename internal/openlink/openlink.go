// Package openlink opens a link that holds a secret in the user's own browser.
package openlink

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"spyglass/internal/peer"
)

const openTimeout = 20 * time.Second

// Open sends the user's browser through a redirect that works once, and for no other user,
// as every user of the machine can read a link on the browser's command line.
func Open(ctx context.Context, link string) error {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	path, outcome := "/"+rand.Text(), make(chan error, 2)
	var once sync.Once
	redirect := &http.Server{ReadHeaderTimeout: openTimeout, ConnContext: peer.ConnContext}
	redirect.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path && (!peer.Supported() || peer.FromOwner(r.Context())) {
			once.Do(func() {
				w.Header().Set("Location", link)
				w.Header().Set("Content-Length", "0")
				w.WriteHeader(http.StatusSeeOther)
				outcome <- http.NewResponseController(w).Flush()
			})
		}
	})
	go func() { _ = redirect.Serve(listener) }()
	defer redirect.Close()

	go func() {
		if err := opener("http://" + listener.Addr().String() + path).Run(); err != nil {
			outcome <- err
		}
	}()
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func opener(link string) *exec.Cmd {
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", link)
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	default:
		return exec.Command("xdg-open", link)
	}
}
