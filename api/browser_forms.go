package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"spyglass/browser"
	"spyglass/browser/snapshot"
	"spyglass/internal/activity"
	"spyglass/openapi"
	"spyglass/script/binding"
)

type fillFormBody struct {
	Fields []formEntry `json:"fields" minItems:"1" maxItems:"200"`
	Submit bool        `json:"submit,omitempty"`
	Limits
}

type formEntry struct {
	Target
	Value string `json:"value"`
}

type formsReply struct {
	Forms []browser.Form `json:"forms"`
	Continued
	reply
}

type formsInput struct {
	InSession
	PartQuery
}

func (s *Server) registerForms() {
	inSession(s, operation{
		id: "browser_detect_forms", method: http.MethodGet, path: "/forms", group: "forms", readOnly: true, delegable: true, unoffered: []string{"max_chars"},
		quotes:      openapi.QuotesNothing,
		description: "List the forms, with their fields and refs.",
	}, func(ctx context.Context, session browser.Handle, in formsInput) (out formsReply, err error) {
		out.Forms, err = session.Forms(ctx)
		_, out.Continued, out.reply, err = in.cut(listing(out.Forms, "The page shows no fields.", formText).Text, err)
		return out, err
	})
	action(s, operation{
		id: "browser_fill_form", path: "/fill-form", group: "forms", delegable: true, setsField: true, redact: activity.Typing, quotes: openapi.QuotesNothing,
		description: `Fill several fields of any kind in one call. A checkbox takes "true" or "false".`,
		script: binding.Method{
			Name: "fillForm", Params: "fields", Types: map[string]string{"fields": "FormField[]"},
			Doc: "Fills fields of any kind, in order. A checkbox takes a boolean.",
		},
	}, func(ctx context.Context, session browser.Handle, in fillFormBody) (browser.Outcome, error) {
		entries := make([]browser.Entry, len(in.Fields))
		for i, field := range in.Fields {
			entries[i] = browser.Entry{Target: field.target(), Value: field.Value}
		}
		return session.FillForm(ctx, entries, in.Submit)
	})
}

func formText(form browser.Form) string {
	title := "outside any form:"
	if form.Action != "" {
		title = fmt.Sprintf("form %s %s %s:", snapshot.Quote(form.Name), form.Method, form.Action)
	}
	return title + "\n" + listing(slices.Concat(form.Fields, form.Buttons), "", func(e browser.Element) string { return "  " + e.Line }).Text
}
