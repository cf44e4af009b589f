package openapi

import "context"

type progressKey struct{}

// WithProgress returns a context whose calls tell report how they are getting on.
func WithProgress(ctx context.Context, report func(message string)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// ReportProgress tells the caller, if it listens, what a long operation is doing.
func ReportProgress(ctx context.Context, message string) {
	if report, _ := ctx.Value(progressKey{}).(func(string)); report != nil {
		report(message)
	}
}
