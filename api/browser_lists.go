package api

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"spyglass/browser"
	"spyglass/browser/snapshot"
	"spyglass/browser/steplog"
	"spyglass/openapi"
)

type elementsInput struct {
	InSession
	Selector string `query:"selector"`
	Limit    int    `query:"limit" minimum:"1" maximum:"10000" default:"200"`
}

type linksInput struct {
	InSession
	TargetQuery
	Contains string `query:"contains"`
	Limit    int    `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

type framesInput struct {
	InSession
	Limit int `query:"limit" minimum:"1" maximum:"10000" default:"100"`
}

type inspectInput struct {
	InSession
	TargetQuery
	Styles []string `query:"styles" maxItems:"100"`
	PartQuery
}

type extractBody struct {
	Fields map[string]string `json:"fields" maxProperties:"100"`
	Each   string            `json:"each,omitempty" doc:"A selector: one record per match"`
	Limit  int               `json:"limit,omitempty" minimum:"1"`
	Part
}

type elementsReply struct {
	Elements []browser.Element `json:"elements"`
	Total    int               `json:"total"`
	reply
}

type linksReply struct {
	Links []browser.Link `json:"links"`
	Total int            `json:"total"`
	reply
}

type framesReply struct {
	Frames []browser.Frame `json:"frames"`
	Total  int             `json:"total"`
	reply
}

type inspectReply struct {
	browser.Details
	Continued
	reply
}

type extractReply struct {
	Data  any `json:"data" doc:"An object or, with each, a list of them. A field that matched nothing is null. It is whole even when the text is cut. Untrusted text from the web."`
	Total int `json:"total" doc:"How many records there are, whatever the limit."`
	Continued
	reply
}

func (s *Server) registerLists() {
	reading(s, operation{id: "browser_interactive_elements", path: "/elements", description: "List only the controls, with refs."},
		func(ctx context.Context, session browser.Handle, in elementsInput) (elementsReply, error) {
			const maxLineChars = 2000
			all, err := session.Elements(ctx, in.Selector)
			shown := first(all, in.Limit)
			text := listing(shown, "There are no controls.", func(e browser.Element) string { return snapshot.Shorten(e.Line, maxLineChars) })
			return elementsReply{shown, len(all), text.ofTotal(len(shown), len(all))}, err
		})
	reading(s, operation{id: "browser_links", path: "/links", step: steplog.Read, description: "List links with their URLs."},
		func(ctx context.Context, session browser.Handle, in linksInput) (linksReply, error) {
			all, err := session.Links(ctx, in.target())
			all = slices.DeleteFunc(all, func(l browser.Link) bool { return !containsFold(l.Text+" "+l.URL, in.Contains) })
			shown := first(all, in.Limit)
			return linksReply{shown, len(all), listing(shown, "There are no such links.", func(l browser.Link) string {
				return fmt.Sprintf("[%s](%s) %s", snapshot.Escape(l.Text), l.Ref, l.URL)
			}).ofTotal(len(shown), len(all))}, err
		})
	reading(s, operation{id: "browser_frames", path: "/frames", description: "List the page's frames and their URLs."},
		func(ctx context.Context, session browser.Handle, in framesInput) (framesReply, error) {
			all, err := session.Frames(ctx)
			shown := first(all, in.Limit)
			return framesReply{shown, len(all), listing(shown, "", func(f browser.Frame) string {
				return strings.Repeat("  ", f.Depth) + strings.Join(strings.Fields("frame "+snapshot.Quote(f.Title)+" "+f.Ref+" "+f.URL), " ")
			}).ofTotal(len(shown), len(all))}, err
		})
	reading(s, operation{
		id: "browser_inspect", path: "/inspect", unoffered: []string{"max_chars"},
		description: "Get an element's attributes, box, styles, options and a durable selector.",
	}, func(ctx context.Context, session browser.Handle, in inspectInput) (out inspectReply, err error) {
		out.Details, err = session.Inspect(ctx, in.target(), in.Styles)
		_, out.Continued, out.reply, err = in.cut(detailsText(out.Details), err)
		return out, err
	})
	inSession(s, operation{
		id: "browser_extract", method: http.MethodPost, path: "/extract", group: "content", readOnly: true, delegable: true, unoffered: []string{"max_chars"}, step: steplog.Read,
		quotes:      openapi.QuotesActiveTab,
		description: `Get data as JSON by selectors: fields={"title":"h1","links[]":"a@href"}.`,
	}, extract)
}

func detailsText(d browser.Details) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\nselector: %s\n", d.Line, d.Selector)
	fmt.Fprintf(&text, "tag: %s, visible: %t, at %.0f, %.0f, size %.0f by %.0f\n", d.Tag, d.Visible, d.Box.X, d.Box.Y, d.Box.Width, d.Box.Height)
	for _, name := range slices.Sorted(maps.Keys(d.Attributes)) {
		fmt.Fprintf(&text, "@%s=%s\n", snapshot.Escape(name), snapshot.Quote(d.Attributes[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(d.Styles)) {
		fmt.Fprintf(&text, "%s: %s\n", name, snapshot.Escape(d.Styles[name]))
	}
	for _, option := range d.Options {
		fmt.Fprintf(&text, "option %s = %s\n", snapshot.Quote(option.Label), snapshot.Quote(option.Value))
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func extract(ctx context.Context, session browser.Handle, in withBody[extractBody]) (out extractReply, err error) {
	records, err := session.Extract(ctx, in.Body.Fields, in.Body.Each)
	if err != nil {
		return out, err
	}
	if out.Total = len(records); in.Body.Limit > 0 {
		records = first(records, in.Body.Limit)
	}
	if out.Data = records; in.Body.Each == "" {
		out.Data = records[0]
	}
	out.Continued, out.reply, err = in.Body.cutJSON(session, &out.Data)
	out.reply = out.ofTotal(len(records), out.Total)
	return out, err
}
