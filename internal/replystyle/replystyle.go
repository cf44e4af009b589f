// Package replystyle says how much a browser action reports. A caller chooses the style, and the browser follows it.
package replystyle

// Style is how much an action reports.
type Style int

// The styles.
const (
	// WithChanges reports what happened, and the lines that changed.
	WithChanges Style = iota
	// WithSelectors adds a durable selector, for a model that will write a script.
	WithSelectors
	// Quiet skips reading the page, for a script.
	Quiet
)
