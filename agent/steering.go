package agent

import (
	"regexp"
)

// maxRepeats is how often a small model may make one call to no effect. It never finds its way out after that.
const maxRepeats = 4

var address = regexp.MustCompile(`https?://\S*[^\s,.?;)]`)

// addresses counts those that the task names.
func (r Request) addresses() int { return len(address.FindAllString(r.Task, -1)) }

// steerStart keeps a small model from making up an answer, or a page to act on, before it has opened one.
func (l *loop) steerStart() {
	l.barred = []string{"finish", "more_tools", clickOn.short, fillIn.short, answerBox.short, goBack.short, readOn.short, lookAt.short}
}

// steer ends a small model's turn with the job, which it forgets behind a page, and keeps it from calls that lead in circles.
func (l *loop) steer(latest *turn) {
	l.barred = nil
	if !l.calls.cut && !l.reviewed {
		l.barred = append(l.barred, readOn.short)
	}
	if !l.calls.inDialog {
		l.barred = append(l.barred, answerBox.short)
	}
	if len(latest.results) == 0 {
		return
	}
	last := latest.results[len(latest.results)-1]
	if l.calls.repeats > 1 && last.call.Name != "finish" {
		l.barred = append(l.barred, last.call.Name)
	}
	job := line(l.request.Task, 500)
	// Shown an address again, it opens that again, and loses what it has filled in.
	if named := l.request.addresses(); named > 0 && len(l.calls.opened) >= named {
		job = address.ReplaceAllString(job, "this site")
		if !last.failed && l.toolbox.kit != nil {
			l.barred = append(l.barred, openPage.short)
		}
	}
	if last.call.Name != "finish" {
		latest.remark = paragraphs(latest.remark, "Task: "+job+"\n"+l.goal.cue())
	}
}
