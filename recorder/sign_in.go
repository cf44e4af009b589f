package recorder

import (
	"spyglass/browser/steplog"
	"spyglass/internal/secret"
)

// SignInEnd returns the number of the step that sends a sign-in page's password, or the code that the next page asks for. It is 0 without one.
// A password elsewhere, as for a new user, is part of the job.
func SignInEnd(steps []steplog.Step) (end int) {
	var page typedOnPage
	for _, step := range steps {
		page.note(step)
		if step.Failure != "" || (step.Before == step.After && step.Effects.Write == "") {
			continue
		}
		if page.signsIn || (end > 0 && page.hasSecret && !page.hasOther) {
			end = step.Number
		} else if end > 0 {
			return end
		}
		page = typedOnPage{}
	}
	return end
}

// typedOnPage is what has been entered since something was last sent.
type typedOnPage struct{ signsIn, hasSecret, hasOther bool }

func (p *typedOnPage) note(step steplog.Step) {
	eachValue(step.Arguments, func(name string, value any) {
		switch value := value.(type) {
		case *steplog.Element:
			p.signsIn = p.signsIn || value.SignsIn
		case steplog.Password:
			p.hasSecret = true
		case string:
			p.hasSecret = p.hasSecret || secret.HasPlaceholder(value)
			p.hasOther = p.hasOther || (isTyped(name) && !secret.HasPlaceholder(value))
		}
	})
}
