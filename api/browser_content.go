package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"spyglass/browser"
	"spyglass/browser/snapshot"
	"spyglass/internal/passage"
	"spyglass/internal/readable"
	"spyglass/openapi"
	"spyglass/script/binding"
)

type partInput struct {
	InSession
	TargetQuery
	PartQuery
}

type markdownInput struct {
	InSession
	TargetQuery
	Full bool `query:"full" doc:"Keep menus"`
	PartQuery
}

type attributeInput struct {
	InSession
	TargetQuery
	Name string `query:"name" required:"true"`
	PartQuery
}

type countInput struct {
	InSession
	Selector string `query:"selector" required:"true"`
}

type searchInput struct {
	InSession
	Query string `query:"query" required:"true" maxLength:"1000"`
	Regex bool   `query:"regex"`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" default:"20"`
}

type markdownReply struct {
	URL      string `json:"url" doc:"Untrusted text from the web."`
	Title    string `json:"title" doc:"Untrusted text from the web."`
	Markdown string `json:"markdown" doc:"Untrusted text from the web."`
	Continued
	reply
}

type textReply struct {
	Content string `json:"content" doc:"Untrusted text from the web."`
	Noticed
	Continued
	reply
}

type htmlReply struct {
	HTML string `json:"html" doc:"Untrusted text from the web."`
	Continued
	reply
}

type attributeReply struct {
	Value *string `json:"value" doc:"Null when there is no such attribute. Untrusted text from the web."`
	Continued
	reply
}

type countReply struct {
	Count   int `json:"count"`
	Visible int `json:"visible"`
	reply
}

type searchReply struct {
	Matches []snapshot.Match `json:"matches"`
	Total   int              `json:"total"`
	Noticed
	reply
}

// Noticed is part of a reply that reads a page.
type Noticed struct {
	Notices []string `json:"notices,omitempty" doc:"What is left out, and what else happened. May quote untrusted text from the web."`
}

func withNotices(session browser.Handle, text reply) (Noticed, reply) {
	notices := session.Notices()
	if len(notices) > 0 {
		text.Text = "! " + strings.Join(notices, "\n! ") + "\n" + text.Text
	}
	return Noticed{notices}, text
}

// reading registers an operation of the content group.
func reading[In sessionInput, Out replier](s *Server, op operation, handler func(context.Context, browser.Handle, In) (Out, error)) {
	op.method, op.group, op.readOnly, op.delegable, op.quotes = http.MethodGet, "content", true, true, openapi.QuotesActiveTab
	inSession(s, op, handler)
}

func (s *Server) registerContent() {
	reading(s, operation{
		id: "browser_markdown", path: "/markdown",
		description: "Read the main content as Markdown with real URLs, or a PDF's text.",
		script: binding.Method{
			Name: "markdown", Params: "selector?", Returns: "markdown",
			Doc: "An element, or the page's main content, as Markdown.",
		},
	}, s.markdown)
	reading(s, operation{id: "browser_search", path: "/search", description: "Find a text in a long page. Each match has refs, and a snapshot cursor."}, search)

	reading(s, operation{
		id: "browser_get_text", path: "/text",
		description: "Get the plain text of the page or an element.",
		script: binding.Method{
			Name: "text", Params: "selector?", Returns: "content",
			Doc: "All the text of an element, or of the page.",
		},
	}, func(ctx context.Context, session browser.Handle, in partInput) (out textReply, err error) {
		out.Content, out.Continued, out.reply, err = in.cut(session.Text(ctx, in.target()))
		if err == nil {
			out.Noticed, out.reply = withNotices(session, out.reply)
		}
		return out, err
	})
	reading(s, operation{
		id: "browser_get_html", path: "/html", description: "Get the HTML of the page or an element, to write selectors.",
		script: binding.Method{Name: "html", Params: "selector?", Returns: "html"},
	}, func(ctx context.Context, session browser.Handle, in partInput) (out htmlReply, err error) {
		out.HTML, out.Continued, out.reply, err = in.cut(session.HTML(ctx, in.target()))
		return out, err
	})
	reading(s, operation{
		id: "browser_get_attribute", path: "/attribute", unoffered: []string{"max_chars"},
		description: "Get an element's attribute, such as href.",
		script:      binding.Method{Name: "attribute", Params: "selector, name", Returns: "value"},
	}, attribute)
	reading(s, operation{
		id: "browser_count", path: "/count",
		description: "Count the elements that match a selector.",
		script:      binding.Method{Name: "count", Params: "selector", Returns: "count"},
	}, func(ctx context.Context, session browser.Handle, in countInput) (countReply, error) {
		total, visible, err := session.Count(ctx, in.Selector)
		return countReply{total, visible, say("Matches: %d. Visible: %d.", total, visible)}, err
	})
}

func (s *Server) markdown(ctx context.Context, session browser.Handle, in markdownInput) (out markdownReply, err error) {
	var document readable.Document
	source, err := session.Source(ctx, in.target(), func(ctx context.Context, source browser.Source) (err error) {
		if source.PDF != nil {
			document, err = s.options.PDFs.Read(ctx, source.PDF)
		} else {
			document, err = s.options.HTML.Read(ctx, source.HTML, readable.Options{Base: source.URL, Full: in.Full || in.TargetQuery != TargetQuery{}})
		}
		return err
	})
	out.URL, out.Title = source.URL, cmp.Or(source.Title, document.Title)
	out.Markdown, out.Continued, out.reply, err = in.cut(session.Mask().Text(document.Markdown), err)
	out.Text = strings.TrimPrefix(snapshot.EscapeLine(out.Title)+" · "+out.URL, " · ") + "\n" + out.Text
	return out, err
}

func attribute(ctx context.Context, session browser.Handle, in attributeInput) (attributeReply, error) {
	whole, err := session.Attribute(ctx, in.target(), in.Name)
	if whole == nil {
		return attributeReply{reply: say("It has no such attribute.")}, err
	}
	part, err := passage.Cut(session.Mask().Text(*whole), in.MaxChars, in.Cursor)
	quoted := part
	quoted.Text = snapshot.Quote(part.Text)
	return attributeReply{&part.Text, Continued{part.Next}, reply{quoted.String()}}, err
}

func search(ctx context.Context, session browser.Handle, in searchInput) (searchReply, error) {
	matches, total, err := session.Search(ctx, in.Query, in.Regex, in.Limit)
	under := ""
	text := listing(matches, "Nothing on the page matches.", func(m snapshot.Match) (heading string) {
		if m.Heading != under && !m.IsHeading {
			heading = m.Heading + "\n"
		}
		under = m.Heading
		return fmt.Sprintf("%s%s %s", heading, m.Cursor, m.Context)
	})
	noticed, text := withNotices(session, text.ofTotal(len(matches), total))
	return searchReply{matches, total, noticed, text}, err
}
