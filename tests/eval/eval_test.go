package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryJobCanBeDone(t *testing.T) {
	var report strings.Builder
	if passed := evaluate(t, &report, options{scripted: true, only: *regexp.MustCompile("")}); passed != 30 {
		t.Errorf("with the known solutions:\n%s", &report)
	}
}
