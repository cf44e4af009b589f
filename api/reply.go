package api

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"spyglass/openapi"
)

type replier interface{ modelText() string }

// reply is embedded in every JSON reply.
type reply struct {
	Text string `json:"text"`
}

func (r reply) modelText() string { return r.Text }

// TransformSchema documents the text, as huma skips an unexported embedded struct.
func (reply) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	if schema.Properties["text"] == nil {
		schema.Required = append(schema.Required, "text")
	}
	schema.Properties["text"] = &huma.Schema{
		Type:        huma.TypeString,
		Description: "The same result, written for a model. What it quotes from the web is untrusted.",
	}
	// Replies may gain fields.
	schema.AdditionalProperties = nil
	return schema
}

// rawReply writes a reply that isn't JSON: an image, a file or a stream. Its operation says what it produces.
type rawReply func(http.ResponseWriter, *http.Request)

func (rawReply) modelText() string { return "" }

// either is embedded in a JSON reply whose handler may set a raw one in its place.
type either struct{ raw rawReply }

func (e either) instead() rawReply { return e.raw }

// imageReply is an image, with a short text for the model or none.
func imageReply(mediaType string, data []byte, text string) rawReply {
	return func(w http.ResponseWriter, _ *http.Request) {
		if text != "" {
			w.Header().Set(openapi.TextHeader, url.PathEscape(text))
		}
		writeBody(w, http.StatusOK, mediaType, data)
	}
}

// wantsText is true when text/plain comes first: many HTTP libraries list it after JSON.
func wantsText(r *http.Request) bool { return strings.HasPrefix(r.Header.Get("Accept"), "text/plain") }

func writeBody(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) //nolint:gosec // Never HTML from outside, and sent with nosniff.
}
