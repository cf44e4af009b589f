package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/page"

	"spyglass/browser/steplog"
)

// personWriteWindow stands in for the time that a call would have waited for the page's answer.
const personWriteWindow = time.Second

// personSteps turns the page's reports of what a person does into steps. The session's lock guards it.
type personSteps struct {
	// listening is set while trusted input is a person's. visit counts the times that it has begun.
	listening bool
	visit     int
	// programActs is set while a call sends input of its own, which a page can't tell from a person's.
	programActs bool
	// heard counts the inputs that a page has told of. The latest began at heardAt, in heardIn.
	heard   int
	heardAt time.Time
	heardIn steplog.Place
	// latest are the log's last steps, since a program last acted.
	latest []reportedStep
	// answered is the last dialog that is a step.
	answered *Dialog
}

// personReport is what page/person tells.
type personReport struct {
	Frame page.FrameID
	// Heard is set when an input arrives, and GoesOn if that is only a part of one.
	Heard, GoesOn bool
	Statuses      []string
	// Drops are the ids of steps that have turned out needless.
	Drops []string
	Step  *reportedStep
}

// reportedStep is the page's PersonStep, which describes the fields.
type reportedStep struct {
	ID, Operation             string
	Arguments                 map[string]any
	Element, To               *steplog.Element
	Secret, Submits, Obstacle string
	Moves, Enters, Passing    bool
	// navigates is set by the browser's own controls.
	navigates bool
}

func onlyLooks(kind steplog.Kind) bool {
	return kind == steplog.Wait || kind == steplog.Pause || kind == steplog.Read
}

// follow takes note of a program's step. One that only looks leaves a field open to more typing.
func (p *personSteps) follow(kind steplog.Kind) {
	if len(p.latest) > 0 && onlyLooks(kind) {
		p.push(reportedStep{Enters: true})
	} else {
		p.latest = nil
	}
}

func (p *personSteps) push(step reportedStep) {
	p.latest = append(p.latest[max(0, len(p.latest)-steplog.Size+1):], step)
}

// personReportedLocked takes a report from the page's script.
func (t *tab) personReportedLocked(payload string) {
	s, p := t.session, &t.session.personSteps
	if !p.listening {
		return
	}
	var report personReport
	decoder := json.NewDecoder(strings.NewReader(payload))
	decoder.UseNumber()
	if decoder.Decode(&report) != nil {
		t.noteObstacleLocked("the page could not be read when the person acted")
		return
	}
	if report.Statuses != nil && t == s.active {
		s.creditStatusLocked(report.Statuses)
	}
	if report.Heard {
		p.heard++
	}
	if report.Heard && !report.GoesOn {
		t.beginPersonsInputLocked()
	}
	step := report.Step
	s.dropNeedlessLocked(report.Drops, step)
	if step != nil {
		t.placeInFrameLocked(report.Frame, step)
		t.hideInWindowLocked(step)
		s.addPersonsStepLocked(*step)
	}
}

func (s *session) creditStatusLocked(shown []string) {
	if status := s.steps.newStatus(shown); status != "" && len(s.personSteps.latest) > 0 {
		s.steps.Last().Effects.Status = status
	}
}

// beginPersonsInputLocked credits the latest step with all that has happened so far. What follows is this input's doing.
func (t *tab) beginPersonsInputLocked() {
	s := t.session
	s.closeStepLocked()
	if s.hasWindowLocked() {
		s.active = t // There they switch tabs unseen.
	}
	s.personSteps.heardAt, s.personSteps.heardIn = time.Now(), steplog.Place{Tab: t.id, URL: t.url}
}

// dropNeedlessLocked takes back the last steps, if nothing came of them. Before an obstacle they go anyway, as they may spell a password.
func (s *session) dropNeedlessLocked(ids []string, next *reportedStep) {
	p := &s.personSteps
	for len(p.latest) > 0 {
		last, logged := p.latest[len(p.latest)-1], s.steps.Last()
		named := slices.Contains(ids, last.ID)
		idle := logged.Before == logged.After && logged.Effects.Write == "" && len(logged.Effects.Tabs)+logged.Effects.Downloads == 0
		if needless := idle && (named || (last.Passing && next != nil)); !needless && (!named || next == nil || next.Obstacle == "") {
			return
		}
		s.steps.DropLast()
		p.latest = p.latest[:len(p.latest)-1]
	}
}

// placeInFrameLocked gives a step's elements the frames that lead to them, or else an obstacle.
func (t *tab) placeInFrameLocked(frame page.FrameID, step *reportedStep) {
	frames, known := t.framesAroundLocked(frame)
	for _, e := range []*steplog.Element{step.Element, step.To} {
		if e == nil {
			continue
		}
		if e.Frames = frames; !known || len(e.Locators) == 0 {
			step.Obstacle = cmp.Or(step.Obstacle, "no selector finds just its element")
		}
		for i := range e.Locators {
			e.Locators[i].Framed = len(frames) > 0
		}
	}
}

func (s *session) addPersonsStepLocked(reported reportedStep) {
	p, now := &s.personSteps, time.Now()
	last := len(p.latest) - 1
	if last >= 0 && reported.Obstacle != "" && reported.Obstacle == p.latest[last].Obstacle {
		return
	}
	if last >= 0 && reported.Submits != "" && reported.Submits == p.latest[last].ID && p.latest[last].Obstacle == "" {
		step := s.steps.Last()
		step.Arguments, step.Effects.Status, p.latest[last].Enters = maps.Clone(step.Arguments), "", false
		step.Arguments["submit"] = true
		s.steps.began, s.steps.ended = p.heardAt, now.Add(personWriteWindow)
		return
	}
	step := s.amendableLocked(reported)
	if step == nil {
		s.steps.Add(steplog.Step{ByPerson: true, Summary: "A person did this.", Before: p.heardIn, Effects: steplog.Effects{Changed: true}})
		p.push(reported)
		step, s.steps.began = s.steps.Last(), p.heardAt
	}
	reported.writeTo(step)
	s.completePasswordLocked(step)
	if step == s.steps.Last() {
		s.steps.ended = now.Add(personWriteWindow)
		s.closeStepLocked()
	}
}

// amendableLocked finds the step that a report is about again. A field's value can be corrected past those of other fields, and past nothing else.
func (s *session) amendableLocked(reported reportedStep) *steplog.Step {
	latest := s.personSteps.latest
	for i, earlier := range slices.Backward(latest) {
		if earlier.ID == reported.ID && earlier.Enters == reported.Enters {
			latest[i].Obstacle = reported.Obstacle
			return s.steps.Back(len(latest) - 1 - i)
		}
		if !earlier.Enters || !reported.Enters {
			break
		}
	}
	return nil
}

// completePasswordLocked gives a password to the unsent steps that have only its start, as after a click on "Show". Each would be a parameter of its own.
func (s *session) completePasswordLocked(step *steplog.Step) {
	password, isOne := step.Arguments["value"].(steplog.Password)
	for back := 1; isOne && back < len(s.personSteps.latest); back++ {
		earlier := s.steps.Back(back)
		if earlier.Before != step.Before || earlier.Effects.Write != "" || earlier.Arguments["submit"] != nil {
			return
		}
		if _, typed := earlier.Arguments["value"].(steplog.Password); typed && fmt.Sprint(earlier.Arguments["selector"]) == fmt.Sprint(step.Arguments["selector"]) {
			earlier.Arguments = maps.Clone(earlier.Arguments)
			earlier.Arguments["value"] = password
		}
	}
}

// writeTo makes a step say what a program's call would have.
func (r reportedStep) writeTo(step *steplog.Step) {
	known := step.Arguments["selector"]
	step.Kind, step.Operation, step.Obstacle, step.Arguments = steplog.Action, r.Operation, r.Obstacle, map[string]any{}
	switch {
	case r.Obstacle != "":
		step.Kind, step.Operation = steplog.Unreplayable, "browser_input"
		return
	case r.Moves:
		step.Kind = steplog.Movement
	case r.navigates:
		step.Kind = steplog.Navigation
	}
	for name, value := range r.Arguments {
		if text, _ := value.(string); text != "" && r.Secret != "" {
			value = steplog.NewPassword(r.Secret, text)
		}
		step.Arguments[name] = value
	}
	if r.Element != nil {
		step.Arguments["selector"] = cmp.Or(known, any(r.Element))
	}
	if r.To != nil {
		step.Arguments["to_selector"] = r.To
	}
}

// addOwnStepLocked adds a step of a person's that no page reports.
func (t *tab) addOwnStepLocked(step reportedStep) {
	t.beginPersonsInputLocked()
	step.ID = time.Now().String()
	t.session.addPersonsStepLocked(step)
}

func (t *tab) noteObstacleLocked(why string) { t.addOwnStepLocked(reportedStep{Obstacle: why}) }

// noteAnswerLocked makes a step of a person's answer to the tab's dialog. Nothing says what a prompt is for, so its text is a secret.
func (t *tab) noteAnswerLocked(accept bool, text string) {
	p := &t.session.personSteps
	if t.dialog == nil || t.dialog == p.answered {
		return
	}
	p.answered = t.dialog
	step := reportedStep{Operation: "browser_dialog", Arguments: map[string]any{"accept": accept}, Secret: "answer"}
	if accept && t.dialog.Type == string(page.DialogTypePrompt) && text != t.dialog.suggestion {
		step.Arguments["text"] = text
	}
	t.addOwnStepLocked(step)
}

// personJustActedLocked reports whether a tab that opens now is a person's doing, and so comes into view as it would for a program.
func (s *session) personJustActedLocked() bool {
	return s.personSteps.listening && time.Since(s.personSteps.heardAt) < lateWriteWindow
}
