package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"unicode/utf8"

	"spyglass/agent/llm"
	"spyglass/internal/passage"
)

// callHistory is what the loop remembers of the calls so far.
type callHistory struct {
	any, browsed bool
	// reachedWeb is set once an operation has succeeded.
	reachedWeb bool
	// cut and inDialog are set while the page has more to read, or a dialog.
	cut, inDialog bool
	// url is where the browser was last seen.
	url string
	// opened are the keys of the pages that it was sent to, and found.
	opened []string
	// byteOverhead is how many more bytes than characters the latest page had, as a fraction.
	byteOverhead float64
	// figures are the runs of digits in all results.
	figures map[string]bool
	// seen counts each call with its result.
	seen map[[sha256.Size]byte]int
	// repeats is that count for the latest call.
	repeats int
}

var anyRef = regexp.MustCompile(`\be\d+\b`)

var (
	errCutOff    = errors.New("the call was cut off, and was not run. Make it shorter")
	errSkipped   = errors.New("it was not run, as an action before it failed")
	errUnchecked = errors.New("it was not run, as you have yet to check the page above")
	errTooLate   = errors.New("it was not run, as the run had ended")
)

// callAll runs a reply's calls in order. Each gets a result, as endpoints demand.
func (l *loop) callAll(ctx context.Context, reply llm.Reply) []*result {
	var results []*result
	var actionFailed bool
	wasReviewed := l.reviewed
	for i, call := range reply.Calls {
		r := &result{call: call, tool: cmp.Or(l.toolbox.packed[call.Name].name, call.Name)}
		results = append(results, r)
		op, isOperation := l.toolbox.operation(r.tool)
		args, err := call.Object()
		switch {
		case l.finished || ctx.Err() != nil:
			err = errTooLate
		case l.reviewed && !wasReviewed:
			err = errUnchecked
		case reply.Truncated && i == len(reply.Calls)-1 && len(args) == 0:
			err = errCutOff
		case actionFailed && !op.ReadOnly && call.Name != "note":
			// The later actions assumed that the failed one had changed the page.
			err = errSkipped
		case err != nil:
			err = fmt.Errorf("the arguments are not a JSON object: %w. Make the call again, with valid JSON", err)
		case isOperation:
			err = l.callOperation(ctx, op, l.toolbox.packed[call.Name].widen(args), r, len(reply.Calls))
		default:
			err = l.callOwn(ctx, args, r)
		}
		l.calls.any = true
		if err != nil {
			actionFailed = actionFailed || op.inSession && !op.ReadOnly
			r.text, r.failed = err.Error(), true
		}
		l.calls.noteRepeat(r, args)
		if goal, ok := l.goal.(hider); ok {
			r.text = goal.hide(r.text)
		}
	}
	return results
}

// noteRepeat tells a model that it makes a call again, and gets what it got before.
func (h *callHistory) noteRepeat(r *result, args map[string]any) {
	if h.seen == nil {
		h.seen = map[[sha256.Size]byte]int{}
	}
	outcome := r.text
	if r.failed {
		outcome = line(r.text, 80)
	}
	outcome = string(encode(args)) + outcome
	// A page gets new refs each time that it is opened. To come back to a list from each of its items is no repeat.
	if r.arrived {
		outcome = r.from + anyRef.ReplaceAllString(outcome, "")
	}
	key := sha256.Sum256([]byte(r.tool + outcome + string(r.picture.jpeg)))
	h.seen[key]++
	switch h.repeats = h.seen[key]; {
	case h.repeats == 1:
	case r.failed:
		r.advice = fmt.Sprintf("This same call has now failed %d times. Don't repeat it: try another way, or finish.", h.repeats)
	default:
		r.advice = fmt.Sprintf("You have now made this same call %d times, with the same result. Don't repeat it: take the next step, or finish.", h.repeats)
	}
}

func (l *loop) callOwn(ctx context.Context, args arguments, r *result) (err error) {
	tool, exists := l.toolbox.ownTool(r.tool)
	if !exists {
		return fmt.Errorf("there is no tool %s. Your tools are: %s", r.call.Name, namesOf(l.toolbox.offer(l.window.share(toolsShare))))
	}
	if tool.name == "finish" {
		if answered, err := l.review(ctx, args, r); answered {
			return err
		}
	}
	r.fromWeb, l.calls.browsed = tool.fromWeb, l.calls.browsed || tool.browses
	if r.text, err = tool.use(ctx, args); err == nil && tool.name == "finish" {
		l.finished = true
		l.run.Notes = append(l.run.Notes, args.list("notes")...)
	}
	return err
}

// callOperation leaves room in the window for the results of all the calls of its turn.
func (l *loop) callOperation(ctx context.Context, op operation, args arguments, r *result, calls int) error {
	if op.paged {
		args["max_chars"] = l.pageChars(args, calls)
	}
	if op.Binary {
		maps.Copy(args, screenshotArguments)
	}
	l.calls.browsed = l.calls.browsed || op.inSession
	r.fromWeb = true
	reply, err := l.api.Call(ctx, op.Name, args)
	if err != nil {
		return err
	}
	l.calls.reachedWeb = true
	if op.Binary {
		return r.show(reply.Data)
	}
	r.text = reply.Text
	if _, isReviewed := l.goal.(claimant); isReviewed {
		l.calls.noteFigures(r.text)
	}
	if reader, ok := l.goal.(reader); ok {
		reader.read(ctx, op, args, reply)
	}

	var at struct {
		URL, Cursor string
		// Status is set when a document has just arrived.
		Status int
		Dialog any
	}
	if json.Unmarshal(reply.JSON, &at) == nil && op.inSession && at.URL != "" && (at.URL != l.calls.url || args["url"] != nil || at.Status != 0) {
		if at.URL != l.calls.url {
			r.from = l.calls.url
		}
		l.calls.url, r.page, r.arrived, r.loaded = at.URL, true, true, at.Status != 0
	}
	l.calls.cut, l.calls.inDialog = at.Cursor != "" || l.calls.cut && !r.loaded && !op.ReadOnly, at.Dialog != nil
	if sent := args.text("url"); r.arrived && sent != "" && at.Status < http.StatusBadRequest {
		l.calls.opened = union(l.calls.opened, []string{pageKey(sent)})
	}
	if len(r.text) > 2*shortResult {
		r.page = true
		l.calls.byteOverhead = float64(len(r.text))/float64(utf8.RuneCountInString(r.text)) - 1
	}
	return nil
}

// pageChars returns a max_chars that fits the window. The operation then cuts a long page and gives
// a cursor, which trimming the conversation could not.
func (l *loop) pageChars(args arguments, calls int) int {
	const minChars, maxSharingCalls = 500, 3
	wanted, err := strconv.Atoi(args.text("max_chars"))
	if err != nil || wanted < minChars {
		wanted = passage.DefaultChars
	}
	fixed := l.conversation.fixedSize() + toolsSize(l.toolbox.offer(l.window.share(toolsShare))...)
	fits := float64(l.window.pageBytes(fixed)/min(calls, maxSharingCalls)) / (1 + l.calls.byteOverhead)
	return min(wanted, max(minChars, int(fits)))
}
