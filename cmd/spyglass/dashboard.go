package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"spyglass/internal/config"
	"spyglass/internal/peer"
)

const browserPatience = 20 * time.Second

type dashboardCommand struct {
	Print bool `help:"Print the link, which holds the token, and open nothing."`
}

func (c dashboardCommand) Run(ctx context.Context, settings *config.Config) error {
	address, err := findRunning(ctx, settings)
	if err == nil {
		_, err = dialAddress(address, settings)
	}
	if err != nil {
		return exitError{err, exitNoServer}
	}
	link := signInLink(address.URL, address.Token)
	if !c.Print {
		if err = openPrivately(ctx, link); err == nil {
			fmt.Println("Opened", address.URL+"/")
			return nil
		}
		fmt.Fprintf(os.Stderr, "No browser opened (%v). Open this link yourself:\n", err)
	}
	fmt.Println(link)
	return nil
}

func signInLink(server, token string) string { return server + "/?token=" + url.QueryEscape(token) }

// openPrivately sends the user's browser through a redirect that works once, and for no other user,
// as every user of the machine can read a link on the browser's command line.
func openPrivately(ctx context.Context, link string) error {
	ctx, cancel := context.WithTimeout(ctx, browserPatience)
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	path, outcome := "/"+rand.Text(), make(chan error, 2)
	var once sync.Once
	redirect := &http.Server{ReadHeaderTimeout: browserPatience, ConnContext: peer.ConnContext}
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
