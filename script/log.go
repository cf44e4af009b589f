package script

import (
	"fmt"
	"strings"

	"spyglass/internal/words"
)

const (
	maxLogLineChars = 2000
	// A run keeps its latest lines, an error shows fewer, and the server's log takes the first.
	keptLogLines      = 100
	reportedLogLines  = 20
	publishedLogLines = 1000
)

// runLog is what a script has logged lately.
type runLog struct {
	lines []string
	total int
}

// add returns the line as it was kept.
func (l *runLog) add(line string) string {
	line = words.Shorten(line, maxLogLineChars)
	l.total++
	l.lines = append(l.lines[max(0, len(l.lines)+1-keptLogLines):], line)
	return line
}

func (l *runLog) last(count int) []string {
	latest := l.lines[max(0, len(l.lines)-count):]
	lines := []string{}
	if left := l.total - len(latest); left > 0 {
		lines = append(lines, fmt.Sprintf("(%d earlier lines left out)", left))
	}
	return append(lines, latest...)
}

// Indent sets a log off from the text around it, so that no line of it reads as the server's.
func Indent(log []string) string {
	return "  " + strings.ReplaceAll(strings.Join(log, "\n"), "\n", "\n  ")
}
