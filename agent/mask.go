package agent

import (
	"slices"

	"spyglass/internal/activity"
	"spyglass/internal/secret"
)

// maskWords is for what a person or the model wrote, which may give away a
// password before the browser has seen it typed.
func maskWords(stream *activity.Stream, text string) string {
	return secret.ScrubWidely(stream.Secrets.Text(text))
}

// ownMask hides the vault's values and the passwords that this run typed. Another session's must not alter its result.
func (r Run) ownMask(stream *activity.Stream, evenCommon bool) *secret.Mask {
	mask := new(secret.Mask)
	fromVault, typed := stream.Secrets.Among(r.typed)
	for _, value := range fromVault {
		mask.AddSparingly(value)
	}
	for _, value := range typed {
		switch {
		case evenCommon || !secret.MayBeText(value):
			mask.AddSparingly(value)
		case !secret.IsPlain(value):
			mask.AddAsWord(value) // It may also be part of an address that the run returns.
		}
	}
	return mask
}

// masked returns a copy that may be stored and shown. It goes field by field, as
// a password can be spelled like a key or a number.
func (r Run) masked(stream *activity.Stream) Run {
	mask := r.ownMask(stream, false)
	r.Task = maskWords(stream, r.Task)
	r.LatestStep, r.Error, r.Answer = mask.Text(r.LatestStep), mask.Text(r.Error), mask.Text(r.Answer)
	r.Notes, r.Warnings, r.Conflicts = maskAll(mask, r.Notes), maskAll(mask, r.Warnings), maskAll(mask, r.Conflicts)
	r.Output = mask.JSON(r.Output)
	r.Sources = slices.Clone(r.Sources)
	for i := range r.Sources {
		source := &r.Sources[i]
		source.Title, source.URL, source.Quotes = mask.Text(source.Title), mask.Text(source.URL), slices.Clone(source.Quotes)
		for j, quote := range source.Quotes {
			source.Quotes[j].Text = mask.Text(quote.Text)
		}
	}
	if r.Script != nil && r.Script.Verification != nil {
		script, test := *r.Script, *r.Script.Verification
		test.Params, test.Output, test.Error = r.ownMask(stream, true).JSON(test.Params), mask.JSON(test.Output), mask.Text(test.Error)
		script.Verification, r.Script = &test, &script
	}
	return r
}

func (s Step) masked(stream *activity.Stream) Step {
	s.Reasoning, s.Said = maskWords(stream, s.Reasoning), maskWords(stream, s.Said)
	s.Calls = slices.Clone(s.Calls)
	for i, call := range s.Calls {
		s.Calls[i].Arguments = stream.Arguments(call.Tool, call.Arguments, !call.Failed)
		s.Calls[i].Result = stream.Secrets.Text(call.Result)
	}
	return s
}

func maskAll(mask *secret.Mask, texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = mask.Text(text)
	}
	return texts
}
