package browser

import (
	"context"
	"maps"
	"slices"
	"time"

	"spyglass/browser/steplog"
	"spyglass/internal/exactjson"
	"spyglass/internal/fault"
	"spyglass/internal/replystyle"
	"spyglass/internal/secret"
)

// maxLoggedBytes bounds one step's arguments. A script's whole source is little more.
const maxLoggedBytes = 128 << 10

// runningCall is the operation that has the session's turn, which guards it.
type runningCall struct {
	Call
	running bool
	// step is nil unless the call is logged.
	step *steplog.Step
	// elements are those that it located, by the ref or the selector that the caller gave. latest is the last such key.
	elements map[string]*steplog.Element
	latest   string
	// credentials are the names of the fields that got a secret text, by the same keys.
	credentials map[string]string
	// lastInput is when an action last sent the page any.
	lastInput time.Time
	// filled counts the fields that have taken their text. They stay a step when a later one fails, or the form is not sent.
	filled int
}

// logStep runs an operation, and adds it to the session's steps. A script's calls are not logged: they are a script already.
func (s *session) logStep(ctx context.Context, call Call, run func() error) error {
	if s.call.running {
		return run() // One operation is using another.
	}
	c := &runningCall{Call: call, running: true}
	s.call = c
	defer func() { c.running = false }()
	defer s.makeWayFor(ctx, call)()
	if call.Step == "" || call.Step == steplog.Unlisted || call.Style == replystyle.Quiet {
		return run()
	}
	c.step, c.elements, c.credentials = &steplog.Step{Kind: call.Step, Operation: call.Operation}, map[string]*steplog.Element{}, map[string]string{}
	if call.Step == steplog.Read {
		s.noteDrift(ctx)
	}
	s.update(func() { c.step.Before = s.closeStepLocked() })
	began := time.Now()
	err := run()
	if err == nil && call.Step != steplog.Read {
		c.step.Effects.Status = s.newStatus(ctx)
	}
	step := *c.step
	if call.Step == steplog.Unreplayable && err == nil {
		step.Arguments = map[string]any{} // They may be cookies.
	} else if err == nil || c.filled > 0 {
		step.Arguments = c.loggedArguments(err != nil)
	}
	if step.Arguments == nil && err == nil {
		step.Kind, step.Obstacle = steplog.Unreplayable, "its arguments are too large to keep"
	} else if step.Arguments == nil {
		step.Failure = string(fault.CodeOf(asFault(causeOf(ctx, err))))
	}
	var promptUntil time.Time
	if !c.lastInput.IsZero() && step.Arguments["paths"] == nil {
		promptUntil = c.lastInput.Add(promptWriteWindow)
	}
	s.update(func() {
		step.Acted = step.Failure != "" && s.lastAction.After(began)
		s.addStepLocked(step, began, promptUntil)
	})
	return err
}

// loggedArguments puts elements in the place of refs, and hides passwords. It returns nil for arguments that are too large.
func (c *runningCall) loggedArguments(partial bool) (arguments map[string]any) {
	if len(c.Arguments) > maxLoggedBytes || exactjson.Unmarshal(c.Arguments, &arguments) != nil {
		return nil
	}
	maps.DeleteFunc(arguments, func(name string, value any) bool {
		return value == nil || (name == "submit" && value == false) || name == "max_chars" || name == "cursor"
	})
	hideHeaders(arguments["headers"])
	fields, _ := arguments["fields"].([]any)
	if partial {
		delete(arguments, "submit")
		delete(arguments, "expect")
	}
	if partial && fields != nil {
		fields = fields[:c.filled]
		arguments["fields"] = fields
	}
	for _, field := range append(slices.Clone(fields), arguments) {
		if object, ok := field.(map[string]any); ok {
			c.replaceTarget(object, "to_")
			c.hideCredential(object, c.replaceTarget(object, ""))
		}
	}
	return arguments
}

// hideHeaders makes a password of each credential among headers, at any depth, so that a recording has a parameter for it.
func hideHeaders(headers any) {
	members, _ := headers.(map[string]any)
	for name, value := range members {
		if text, _ := value.(string); text != "" && secret.IsCredential(name) && !secret.HasPlaceholder(text) {
			members[name] = steplog.NewPassword(name, text)
		}
		hideHeaders(value)
	}
}

func (c *runningCall) replaceTarget(arguments map[string]any, prefix string) (key string) {
	for _, name := range []string{prefix + "ref", prefix + "selector"} {
		given, _ := arguments[name].(string)
		if key += given; given == "" || c.elements[given] != nil {
			delete(arguments, name)
		}
	}
	if found := c.elements[key]; found != nil {
		arguments[prefix+"selector"] = found
	}
	return key
}

func (c *runningCall) hideCredential(arguments map[string]any, key string) {
	field, isSecret := c.credentials[key]
	for _, name := range []string{"value", "text", "key"} {
		if text, _ := arguments[name].(string); isSecret && text != "" {
			arguments[name] = steplog.NewPassword(field, text)
		}
	}
}

// noteCredential says that the text for the element last located, or for the one with the focus, is a secret.
func (c *runningCall) noteCredential(field string) {
	if c.step != nil {
		c.credentials[c.latest] = field
	}
}

// noteElement works out how to find an element again, before the action changes the page.
func (c *runningCall) noteElement(ctx context.Context, target Target, e element) {
	if c.step == nil {
		return
	}
	c.latest = target.Ref + target.Selector
	// If this fails, so will the action. Otherwise the step says that it can't be replayed.
	if found, err := e.locators(ctx, c.reads()); err == nil {
		c.elements[c.latest] = found
	}
}

func (c *runningCall) noteOutcome(o Outcome, a *action) {
	if c.step == nil {
		return
	}
	c.step.Summary, c.step.Effects.Changed, c.lastInput = o.Step.Summary, o.Changed, a.lastInput
	for _, change := range o.Step.Effects.Changes {
		for _, now := range change.Controls() {
			if was := a.subject.Control; was != nil && now.Ref == was.Ref && slices.Contains(now.States, "checked") != slices.Contains(was.States, "checked") {
				c.step.Effects.Checked = new(slices.Contains(now.States, "checked"))
			}
		}
	}
	for _, notice := range o.Step.Notices {
		if problemCodes[notice.Code] != "" {
			c.step.Problems = append(c.step.Problems, string(notice.Code))
		}
	}
}

func (c *runningCall) noteSlowReaction() {
	if c.step != nil {
		c.step.Effects.Slow = true
	}
}

// LoggedAs returns the handle for a call whose arguments make it another kind of step than its operation's.
func (h Handle) LoggedAs(kind steplog.Kind) Handle {
	h.call.Step = kind
	return h
}

// Steps lists what was done in the session, oldest first. It skips the queue, which a handoff holds.
func (h Handle) Steps(ctx context.Context) ([]steplog.Step, error) {
	s := h.browser.find(h.name)
	if s == nil {
		return nil, fault.New(fault.NotFound, "The session %.80q is not open, so it has no steps. Do the job first, and record it before the session is closed.", h.name)
	}
	s.catchUpWithPerson(ctx, false)
	return locked(s, func() []steplog.Step {
		if s.running == "" || s.handoff != "" {
			s.closeStepLocked()
		}
		return s.steps.Steps()
	}), nil
}
