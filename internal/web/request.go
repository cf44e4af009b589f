package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"spyglass/internal/fault"
	"spyglass/internal/passage"
	"spyglass/internal/secret"
)

// These would frame the request differently, or address it to a host that the guard never saw.
var reservedHeaders = []string{"Host", "Transfer-Encoding", "Upgrade", "Proxy-Authorization"}

// Request is any HTTP request.
type Request struct {
	URL, Method string
	Headers     map[string]string
	Body        string
	Window
}

// Response is a reply with its body as text, or a part of it. Credentials in its headers are masked.
type Response struct {
	URL     string
	Status  int
	Headers map[string]string
	Notes   []string
	passage.Part
}

// Request sends a request. With a cursor it sends nothing, as the request may have had effects.
func (c *Client) Request(ctx context.Context, request Request) (Response, error) {
	at, err := request.open()
	if err != nil {
		return Response{}, err
	}
	out, err := request.prepare()
	if err == nil {
		err = out.fillSecrets(c.options.Secrets)
	}
	if err != nil {
		return Response{}, err
	}
	response, kept := c.responses.get(out.url.String() + at.copyID)
	if request.Cursor != "" && !kept {
		return Response{}, fault.New(fault.InvalidArgument, "The cursor is for another URL, or its copy has expired. Send the request again with no cursor, if that is safe.")
	} else if request.Cursor == "" {
		reply, err := c.send(ctx, out)
		if err != nil {
			return Response{}, err
		}
		defer reply.release()
		response = responseOf(reply)
		c.mask.Apply(&response)
		at.copyID = copyID(response.URL, response.Text)
	}
	whole := response
	if response.Part, err = at.cut(whole.Text, request.MaxChars); response.Next != "" && request.Cursor == "" {
		c.responses.put(out.url.String()+at.copyID, whole, len(whole.Text))
	}
	return response, err
}

func (r Request) prepare() (outgoing, error) {
	address, err := ParseURL(r.URL)
	if err != nil {
		return outgoing{}, err
	}
	out := outgoing{method: strings.ToUpper(cmp.Or(r.Method, http.MethodGet)), url: address, body: r.Body, header: http.Header{"Accept": {"*/*"}}}
	if r.Method == "" && r.Body != "" {
		out.method = http.MethodPost
	}
	if !httpguts.ValidHeaderFieldName(out.method) || out.method == http.MethodConnect {
		return out, fault.New(fault.InvalidArgument, "%.40q is not a method that can be sent. Use one such as GET, POST, PUT, PATCH, DELETE or HEAD.", r.Method)
	}
	if json.Valid([]byte(r.Body)) {
		out.header.Set("Content-Type", "application/json")
	}
	for name, value := range r.Headers {
		switch {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return out, fault.New(fault.InvalidArgument, "The header %.80q holds a line break or another character that a header may not. Take it out.", name)
		case slices.Contains(reservedHeaders, http.CanonicalHeaderKey(name)):
			return out, fault.New(fault.InvalidArgument, "The header %s cannot be set. Leave it out.", name)
		}
		out.header.Set(name, value)
	}
	return out, nil
}

func responseOf(reply *received) Response {
	response := Response{URL: reply.url.Redacted(), Status: reply.status, Headers: map[string]string{}}
	for name, values := range reply.header {
		response.Headers[name] = secret.Header(name, strings.Join(values, ", "))
	}
	if reply.cut != "" {
		response.Notes = append(response.Notes, reply.cut)
	}
	switch reply.kind {
	case pdfKind, officeKind:
		response.Text = reply.description() + " fetch_url reads its text."
	case binaryKind:
		response.Text = reply.description()
	case textKind, htmlKind:
		response.Text = reply.text()
	}
	return response
}
