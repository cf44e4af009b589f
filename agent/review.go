package agent

import (
	"context"
	"errors"
	"fmt"
	"regexp"
)

// maxReviewChars bounds the page that is shown again. The model can read on.
const maxReviewChars = 4000

// claimant is a goal whose success is the model's own word.
type claimant interface {
	// claimsSuccess reports whether these arguments of finish would end the run well.
	claimsSuccess(args arguments) bool
}

var errNothingDone = errors.New("you have opened no page, so nothing is done or known yet. Open the task's URL first")

// review answers the first claim of success with the page as it is now, and reports whether it did.
// A claim about a site that was never opened is refused every time.
func (l *loop) review(ctx context.Context, args arguments, r *result) (answered bool, err error) {
	goal, ok := l.goal.(claimant)
	switch {
	case !ok || !goal.claimsSuccess(args):
		return false, nil
	case !l.calls.reachedWeb && (l.request.addresses() > 0 || l.small && l.calls.any):
		return true, errNothingDone
	case l.reviewed || l.run.Forced || l.calls.url == "":
		return false, nil
	}
	l.reviewed = true
	if reply, err := l.api.Call(ctx, "browser_snapshot", arguments{"max_chars": min(maxReviewChars, l.pageChars(nil, 1))}); err != nil {
		r.text = err.Error()
	} else {
		r.text = reply.Text
	}
	r.fromWeb, r.page = true, true
	r.advice = fmt.Sprintf("Not finished yet. That is the page now. Check it against the task: %s\n"+
		"If a step is missing, do it. If the page refused, call finish with success false. If all is done, call finish again.", line(l.request.Task, 1000))
	if unseen := l.calls.unseenFigure(args.text("output"), l.request.Task+"\n"+r.text); unseen != "" {
		r.advice += fmt.Sprintf("\nYour answer has %s, which no page has shown. Unless you worked it out, go to the page that says it.", unseen)
	}
	return true, nil
}

var figure = regexp.MustCompile(`\d+`)

// unseenFigure returns one in an answer that is in no result so far, nor in the other text.
func (h *callHistory) unseenFigure(answer, other string) string {
	h.noteFigures(other)
	unseen, _ := find(figure.FindAllString(answer, -1), func(digits string) bool { return !h.figures[digits] })
	return line(unseen, 20)
}

func (h *callHistory) noteFigures(text string) {
	if h.figures == nil {
		h.figures = map[string]bool{}
	}
	for _, digits := range figure.FindAllString(anyRef.ReplaceAllString(text, ""), -1) {
		h.figures[digits] = true
	}
}
