package recorder

import (
	"slices"

	"spyglass/internal/repair"
)

// Fragment is the job as statements for another script, which has brought the session to where the first step began.
func (r *Recording) Fragment() repair.Fragment {
	part := *r
	if opening := r.calls[0]; opening.operation == navigate && opening.step.Operation != navigate {
		part.calls = r.calls[1:]
	}
	f := repair.Fragment{Whole: part.scriptLines()}
	for i, c := range part.calls {
		if !c.returns {
			f.Steps = append(f.Steps, r.scriptCall(c)+";")
		} else if f.Reads++; f.Reads == 1 && i == len(part.calls)-1 {
			f.Read = r.scriptCall(c)
		}
	}
	for _, p := range r.Parameters {
		if p.used && !slices.Contains(f.Uses, p.Name) {
			f.Uses = append(f.Uses, p.Name)
		}
	}
	return f
}
