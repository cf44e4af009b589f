package llm

import "strings"

// A server with no reasoning parser leaves these tags in the content.
const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

// splitThinking takes the reasoning out of a reply's content.
func splitThinking(content string) (reasoning, text string) {
	var thought, said strings.Builder
	// Some chat templates open the tag in the prompt, so the reply only closes it.
	if before, after, found := strings.Cut(content, thinkClose); found && !strings.Contains(before, thinkOpen) {
		thought.WriteString(before)
		content = after
	}
	for content != "" {
		outside, rest, _ := strings.Cut(content, thinkOpen)
		said.WriteString(outside)
		var inside string
		inside, content, _ = strings.Cut(rest, thinkClose)
		thought.WriteString(inside)
	}
	return thought.String(), said.String()
}

// inlineThinking follows the reasoning in content that is still arriving.
type inlineThinking struct {
	read   int
	inside bool
}

// next returns the reasoning that content has gained since the last call.
func (t *inlineThinking) next(content string) string {
	var gained strings.Builder
	for {
		tag := thinkOpen
		if t.inside {
			tag = thinkClose
		}
		passed, _, found := strings.Cut(content[t.read:], tag)
		if start := strings.LastIndexByte(passed, '<'); !found && start >= 0 && strings.HasPrefix(tag, passed[start:]) {
			passed = passed[:start] // The next chunk may complete the tag.
		}
		if t.inside {
			gained.WriteString(passed)
		}
		t.read += len(passed)
		if !found {
			return gained.String()
		}
		t.read += len(tag)
		t.inside = !t.inside
	}
}
