package api

import (
	"bytes"
	"mime"
	"strings"
)

// fileBody lets an operation take a file as its body, in place of JSON. Its other arguments are then in the query.
type fileBody struct {
	// mediaTypes are those that the specification lists.
	mediaTypes []string
	// standIn is the JSON that is validated in the file's place.
	standIn string
}

// uploadedFile is a request's body that isn't JSON.
type uploadedFile struct {
	contentType string
	data        []byte
}

// takes goes by what a body is not, as browsers label a CSV file in many ways, or not at all.
func (u *fileBody) takes(contentType string, body []byte) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	switch {
	case u == nil, strings.HasSuffix(mediaType, "json"), mediaType == "application/x-www-form-urlencoded", strings.HasPrefix(mediaType, "multipart/"):
		return false
	case len(body) == 0:
		return mediaType != ""
	}
	// JSON is JSON under any label.
	return !bytes.HasPrefix(trimJSON(body), []byte("{"))
}

// hint follows a complaint about a body that isn't JSON.
func (u *fileBody) hint() string {
	if u == nil {
		return ""
	}
	return " To send a file, make it the whole body, with a Content-Type such as " + u.mediaTypes[0] + "."
}

func trimJSON(body []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))) }
