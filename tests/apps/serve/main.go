//go:build linux

// Serve runs one application of the suite with its seeded data, and a Spyglass that can reach it, until it is interrupted.
package main

import (
	"fmt"
	"os"

	"spyglass/tests/apps"
	"spyglass/tests/harness"
)

func main() {
	harness.Main(func(t harness.T) {
		var names []string
		for _, app := range apps.All {
			if len(os.Args) == 2 && os.Args[1] == app.Name {
				serve(t, app)
				return
			}
			names = append(names, app.Name)
		}
		t.Fatalf("Name one of %v.", names)
	})
}

func serve(t harness.T, app apps.App) {
	site, server := app.Start(t), apps.StartSpyglass(t)
	fmt.Printf("Address:  %s\n", site.URL)
	if app.SignIn != nil {
		fmt.Printf("Login:    %s, %s\n", apps.User, apps.Password)
	}
	if site.Dir != "" {
		fmt.Printf("Data:     %s\n", site.Dir)
	}
	fmt.Printf("Spyglass: %s\n", server.URL)
	fmt.Printf("Stop with Ctrl-C, or kill -INT %d\n", os.Getpid())
	<-t.Context().Done()
}
