//go:build linux

package main

import (
	"fmt"
	"slices"
)

// stayFlat holds one session open through 1,000 navigations and 200 other sessions,
// since closing it would free whatever it had piled up.
func (s *soak) stayFlat() {
	steady, passing := s.newWorker(1), s.newWorker(2)
	repeat := func(navigations, sessions int) usage {
		for range navigations {
			steady.play(s.t.Context(), move{name: "navigate", play: (*worker).navigate})
		}
		for range sessions {
			passing.play(s.t.Context(), move{name: "close", play: (*worker).close})
		}
		return s.measure()
	}
	before := repeat(20, 5)
	after := repeat(1000, 200)
	fmt.Printf("Before: %s\nAfter:  %s\n", before, after)
	// The browser is meant to be running, and a closed session's renderer may not have exited yet.
	for _, leak := range slices.DeleteFunc(after.leaks(before), func(leak string) bool { return leak == "processes" }) {
		s.fail("leak of "+leak, "from %s to %s", before, after)
	}
}
