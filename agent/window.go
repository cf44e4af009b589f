package agent

import (
	"math/bits"

	"spyglass/agent/llm"
)

// No tokenizer serves every model, so sizes are bytes, and these rates, in tokens a byte, convert them.
const (
	// firstRate is cautious, and holds until the endpoint has counted a prompt.
	firstRate = 1.0 / 3
	// unseenRate is for a result that the endpoint has yet to count: it may be all digits and markup.
	unseenRate = 0.45
	minRate    = 1.0 / 5
	// A count below this rate means that the endpoint cut the prompt.
	implausibleRate = 1.0 / 9
	margin          = 1.08
)

// window is the model's context window, and what the run has learned of how text fills it.
type window struct {
	tokens, maxOutput int
	rate              float64
	// The latest request that the endpoint counted.
	countedBytes, countedUncertain, countedTokens int
}

func newWindow(model llm.Model) *window {
	return &window{tokens: model.ContextTokens, maxOutput: model.MaxOutputTokens, rate: firstRate}
}

// output is the part that is kept free for the reply.
func (w *window) output() int { return min(w.maxOutput, w.tokens/4) }

func (w *window) prompt() int { return w.tokens - w.output() }

// capacity is how many bytes a request may have, of which unseen are new results.
func (w *window) capacity(unseen int) int {
	surcharge := float64(unseen) * max(0, unseenRate-w.rate)
	return int((float64(w.prompt()) - surcharge) / w.rate)
}

// share is a part of the prompt in bytes. It ignores what was learned, so that it stays the same.
func (w *window) share(percent int) int {
	return int(float64(w.prompt()) / firstRate * float64(percent) / 100)
}

// pageBytes is how long a result may be beside fixed bytes, and leave room for some steps.
func (w *window) pageBytes(fixed int) int {
	const forThePage, minBytes = 0.65, 500
	free := float64(w.prompt()) - float64(fixed)*w.rate
	return max(minBytes, int(free*forThePage/max(w.rate, unseenRate)))
}

// learn takes the endpoint's count of a request. If the count shows that the
// server cut the prompt, the window shrinks to the server's own. Of the bytes, it may skip the uncertain ones.
func (w *window) learn(bytes, uncertain, tokens int) (cut bool) {
	// A window is a power of two, and a cut prompt fills half of it or more.
	theirs := max(llm.MinWindow, 1<<bits.Len(uint(max(tokens, 1)-1)))
	if tokens >= llm.MinWindow/2 && theirs < w.tokens && w.undercounts(bytes, uncertain, tokens, theirs) {
		w.tokens, w.countedBytes, w.countedTokens = theirs, 0, 0
		return true
	}
	if rate := float64(tokens) / float64(bytes); rate >= implausibleRate {
		w.rate, w.countedBytes, w.countedUncertain, w.countedTokens = max(minRate, rate*margin), bytes, uncertain, tokens
	}
	return false
}

func (w *window) undercounts(bytes, uncertain, tokens, theirs int) bool {
	const noticeableBytes = 2000
	grown := bytes - w.countedBytes - max(0, uncertain-w.countedUncertain)
	bytes -= uncertain
	switch {
	case float64(tokens) < float64(bytes)*implausibleRate:
		return true
	case w.countedBytes > 0 && grown >= noticeableBytes && float64(tokens-w.countedTokens) < float64(grown)*implausibleRate/2:
		return true
	}
	return tokens >= theirs-1 && float64(bytes)*w.rate > float64(tokens)*margin
}

// overflowed makes the next request smaller than the one that the endpoint refused.
// It named the size of its window, or 0.
func (w *window) overflowed(bytes, named int) {
	switch {
	case named >= w.tokens:
		w.rate = max(w.rate, float64(w.prompt())/float64(bytes)) * 1.25
	case named > 0:
		w.tokens = named
	default:
		refused := int(float64(bytes)*w.rate) + w.output()
		w.tokens = max(llm.MinWindow, min(w.tokens, refused)*2/3)
	}
	w.countedBytes, w.countedTokens = 0, 0
}
