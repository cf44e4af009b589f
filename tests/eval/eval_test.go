package main

import (
	"strings"
	"testing"
)

func TestEveryJobCanBeDone(t *testing.T) {
	var report strings.Builder
	if passed := evaluate(t, &report, true, ""); passed != 12 {
		t.Errorf("with the known solutions:\n%s", &report)
	}
}
