package steplog

import "slices"

// Back returns the step that is n before the latest, to be amended as with [Log.Last], or nil.
func (l *Log) Back(n int) *Step {
	if n >= len(l.steps) {
		return nil
	}
	return &l.steps[len(l.steps)-1-n]
}

// DropLast takes back a step that the next one has made needless, and frees its number.
func (l *Log) DropLast() {
	l.steps, l.total = slices.Delete(l.steps, len(l.steps)-1, len(l.steps)), l.total-1
}
