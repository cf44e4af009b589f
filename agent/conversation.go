package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"spyglass/agent/llm"
)

const (
	// shortResult is the size up to which a result is not worth shrinking.
	shortResult = 400
	// framing is what a chat template adds around a message or a call.
	framing = 40
)

// conversation is what the model is shown. Between trims it only grows at its
// end, so that the endpoint can reuse what it computed for the request before.
type conversation struct {
	system, brief string
	// recalled is the summary that replaces the dropped turns.
	recalled string
	turns    []*turn
}

// turn is a reply of the model with its results. A trim keeps or drops them together.
type turn struct {
	said    string
	echo    llm.Echo
	results []*result
	// remark is a message from the loop to the model, after the results.
	remark string
}

type result struct {
	call llm.Call
	// tool is the called tool's own name.
	tool, text string
	// fromWeb results are marked as data. page marks a result that shows the current page, and arrived one that led to it.
	fromWeb, page, arrived, failed bool
	// loaded is set when that page is a new document, and from is the other page that was left for it.
	loaded bool
	from   string
	// advice follows the text, outside the data.
	advice  string
	picture picture
}

var dataMark = regexp.MustCompile(`(?i)<(\s*/?\s*data\b)`)

// asData wraps a text from the web in markers, so that the text can't pass for instructions or end the markers itself.
func asData(text string) string {
	return "<data>\n" + dataMark.ReplaceAllString(text, "‹$1") + "\n</data>"
}

func (r *result) content() string {
	text := r.text
	if r.fromWeb {
		text = asData(text)
	}
	if r.failed {
		text = "Failed: " + text
	}
	return paragraphs(text, r.advice)
}

func (t *turn) messages() []llm.Message {
	if len(t.results) == 0 {
		return []llm.Message{llm.Assistant(t.said, nil, t.echo), llm.User(t.remark)}
	}
	var calls []llm.Call
	var answers, pictures []llm.Message
	for _, r := range t.results {
		calls, answers = append(calls, r.call), append(answers, llm.Result(r.call, r.content()))
		if r.picture.jpeg != nil {
			pictures = append(pictures, llm.Picture(r.picture.jpeg))
		}
	}
	// Some chat templates refuse a user's message straight after a tool's.
	last := &answers[len(answers)-1]
	last.Content = paragraphs(last.Content, t.remark)
	return slices.Concat([]llm.Message{llm.Assistant(t.said, calls, t.echo)}, answers, pictures)
}

// empty turns are not replayed, as Kimi and Mistral refuse a message with nothing in it.
func (t *turn) empty() bool { return t.said == "" && len(t.results) == 0 }

func (t *turn) uncertain() (size int) {
	if t.empty() {
		return 0
	}
	for _, r := range t.results {
		size += r.picture.size
	}
	return size + t.echo.Size()
}

func (t *turn) size() int {
	size := t.uncertain() + len(t.said) + len(t.remark) + 2*framing
	for _, r := range t.results {
		size += len(r.call.Name) + len(r.call.Arguments) + len(r.text) + len(r.advice) + 2*framing
	}
	return size
}

func (c *conversation) messages() []llm.Message {
	messages := []llm.Message{llm.System(c.system), llm.User(paragraphs(c.brief, c.recalled))}
	for _, t := range c.turns {
		if t.empty() {
			last := &messages[len(messages)-1]
			last.Content = paragraphs(last.Content, t.remark)
			continue
		}
		messages = append(messages, t.messages()...)
	}
	return messages
}

// remark tells the model something before its next turn.
func (c *conversation) remark(text string) {
	if len(c.turns) == 0 {
		c.brief = paragraphs(c.brief, text)
		return
	}
	last := c.turns[len(c.turns)-1]
	last.remark = paragraphs(last.remark, text)
}

func (c *conversation) fixedSize() int {
	return len(c.system) + len(c.brief) + len(c.recalled) + 2*framing
}

func (c *conversation) size() int { return c.fixedSize() + sizeOf(c.turns) }

// uncertain is the part of the size that a server may count less of, or skip: past reasoning, and a screenshot.
func (c *conversation) uncertain() (size int) {
	for _, t := range c.turns {
		size += t.uncertain()
	}
	return size
}

func sizeOf(turns []*turn) (size int) {
	for _, t := range turns {
		size += t.size()
	}
	return size
}

// unseen is the size of the turn that the endpoint has yet to count.
func (c *conversation) unseen() int { return sizeOf(c.turns[max(0, len(c.turns)-1):]) }

// trim shrinks the conversation to room bytes, if it can. recall returns what
// the model must still know once turns have gone.
func (c *conversation) trim(room func() int, recall func() string) (fits bool) {
	c.dropPictures(1, "(That screenshot has left your view.)")
	if c.size() <= room() {
		return true
	}
	page, kept := c.latest()
	for i, t := range c.turns {
		// The latest reasoning goes only if the page would otherwise be cut.
		if i < len(c.turns)-1 || c.fixedSize()+sizeOf(kept) > room() {
			t.echo = t.echo.Shortened()
		}
		for _, r := range t.results {
			if r != page && i < len(c.turns)-1 && len(r.text) > shortResult {
				first, _, _ := strings.Cut(r.text, "\n")
				r.text, r.advice = fmt.Sprintf("%.80s", first), "(The rest has left your view.)"
			}
		}
	}

	// A trim frees half of the space for earlier turns, so that the next one is far off.
	space := func() int { return room() - c.fixedSize() - sizeOf(kept) }
	earlier := func() int { return sizeOf(c.turns) - sizeOf(kept) }
	if earlier() > max(0, space()*9/10) {
		c.recalled = recall()
		for earlier() > max(0, space()/2) {
			oldest := slices.IndexFunc(c.turns, func(t *turn) bool { return !slices.Contains(kept, t) })
			c.turns = slices.Delete(c.turns, oldest, oldest+1)
		}
	}
	for c.size() > room() && len(c.turns) > 0 {
		if !c.dropPictures(0, "(That screenshot does not fit in your context. Use browser_snapshot.)") && !c.cutLongest(c.size()-room()) {
			c.turns, c.recalled = nil, recall()
		}
	}
	return c.size() <= room()
}

// latest finds the latest page, and the turns that always stay: its own and the last.
func (c *conversation) latest() (page *result, kept []*turn) {
	for i, t := range slices.Backward(c.turns) {
		for _, r := range t.results {
			if r.page {
				page = r
			}
		}
		if page != nil || i == len(c.turns)-1 {
			kept = append(kept, t)
		}
		if page != nil {
			break
		}
	}
	return page, kept
}

// cutLongest takes excess bytes, or half, off the longest result.
func (c *conversation) cutLongest(excess int) bool {
	const notice = "(Cut to fit your context. Read the page again to get it in parts.)"
	longest := &result{}
	for _, t := range c.turns {
		for _, r := range t.results {
			if len(r.text) > len(longest.text) {
				longest = r
			}
		}
	}
	if len(longest.text) <= shortResult {
		return false
	}
	keep := max(len(longest.text)-excess-len(notice), len(longest.text)/2)
	longest.text, longest.advice = strings.ToValidUTF8(longest.text[:keep], ""), notice
	return true
}
