package egress

import (
	"context"
	"slices"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/words"
)

// Anywhere is the rule that lifts a fence.
const Anywhere = "*"

// Fence holds one run to some domains, within what the guard allows to all. It travels
// in the context, and so reaches whatever the run causes. A nil one allows everything.
type Fence struct {
	domains Domains
	rules   []string
	// advice says how to get past it.
	advice string
}

// NewFence returns nil if a rule is [Anywhere].
func NewFence(rules []string) (*Fence, error) {
	listed := slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return rule == Anywhere })
	domains, err := ParseDomains(listed)
	if err != nil || len(listed) < len(rules) {
		return nil, err
	}
	return &Fence{domains, rules, "Only its caller can allow more, with domains."}, nil
}

// WithAdvice returns a copy whose refusals end in another sentence.
func (f *Fence) WithAdvice(advice string) *Fence { return &Fence{f.domains, f.rules, advice} }

// Rules returns the domains, sorted and each once. A nil fence has none.
func (f *Fence) Rules() []string {
	if f == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(f.rules)))
}

// Check refuses a host outside the fence.
func (f *Fence) Check(host string) error {
	if f == nil || f.domains.Match(host) {
		return nil
	}
	return fault.New(fault.Blocked, "%.253s is blocked: this run stays on %s. %s", host, f, f.advice)
}

func (f *Fence) String() string { return words.Shorten(strings.Join(f.rules, ", "), 500) }

type fenceKey struct{}

// WithFence returns a context whose requests and sessions stay inside a fence.
func WithFence(ctx context.Context, fence *Fence) context.Context {
	return context.WithValue(ctx, fenceKey{}, fence)
}

// FenceFrom returns the context's fence, or nil.
func FenceFrom(ctx context.Context) *Fence {
	fence, _ := ctx.Value(fenceKey{}).(*Fence)
	return fence
}
