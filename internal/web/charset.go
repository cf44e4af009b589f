package web

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var metaCharset = regexp.MustCompile(`(?i)<meta[^>]+charset\s*=`)

// text returns the body in UTF-8.
func (r *received) text() string {
	text, _ := r.encoding().NewDecoder().Bytes(r.body)
	return strings.TrimPrefix(string(text), "\ufeff")
}

// encoding goes by the BOM, the header or an early <meta>, and otherwise by the
// whole body. DetermineEncoding sees only 1,024 bytes, and then guesses windows-1252.
func (r *received) encoding() encoding.Encoding {
	found, name, certain := charset.DetermineEncoding(r.body, r.header.Get("Content-Type"))
	switch {
	case certain, r.kind == htmlKind && name != "windows-1252" && name != "utf-8":
		return found
	case isMostlyUTF8(r.body):
		return unicode.UTF8
	case r.kind == htmlKind:
		if at := metaCharset.FindIndex(r.body); at != nil {
			found, _, _ = charset.DetermineEncoding(r.body[at[0]:], "")
		}
	}
	return found
}

// isMostlyUTF8 forgives a stray byte, and a character that a cut went through.
func isMostlyUTF8(body []byte) bool {
	if utf8.Valid(body) {
		return true
	}
	balance := 0
	for len(body) > 0 && utf8.FullRune(body) {
		char, size := utf8.DecodeRune(body)
		if size > 1 {
			balance++
		} else if char == utf8.RuneError {
			balance--
		}
		body = body[size:]
	}
	return balance > 0
}

func (r *received) isGuessed() bool {
	_, _, certain := charset.DetermineEncoding(r.body, r.header.Get("Content-Type"))
	return !certain && !isMostlyUTF8(r.body)
}
