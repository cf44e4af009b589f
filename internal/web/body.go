package web

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"spyglass/internal/fault"
)

const (
	sniffLength = 512
	// This is also the most that Brotli has. Browsers allow zstd half of it.
	maxZstdWindow = 16 << 20
)

// kind is how a body is read.
type kind int

const (
	binaryKind kind = iota
	textKind
	htmlKind
	pdfKind
	// officeKind is a zip archive that may be a docx, xlsx or pptx file.
	officeKind
)

// received is a reply. A binary one has a size, and no body.
type received struct {
	url       *url.URL
	status    int
	header    http.Header
	kind      kind
	mediaType string
	body      []byte
	size      int64
	// cut says why the body is not whole, or is empty.
	cut string
	// release gives back the body's share of the budget.
	release func()
}

// receive leaves the body in the spool.
func (c *Client) receive(response *http.Response, body *spool, unpacks bool) (*received, error) {
	r := &received{url: response.Request.URL, status: response.StatusCode, header: response.Header, kind: textKind}
	raw := bufio.NewReader(response.Body)
	if _, err := raw.Peek(1); errors.Is(err, io.EOF) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	coding := strings.ToLower(strings.TrimSpace(response.Header.Get("Content-Encoding")))
	if start, _ := raw.Peek(2); unpacks && coding == "" && string(start) == "\x1f\x8b" {
		coding = "gzip"
	}
	decoded, err := decode(raw, coding)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()

	limit := int64(c.options.MaxBytes)
	r.size, err = io.CopyN(body, decoded, min(sniffLength, limit))
	r.mediaType, r.kind = classify(response.Header.Get("Content-Type"), r.url.Path+" "+response.Header.Get("Content-Disposition"), body.buffer.Bytes())
	if unpacks {
		r.kind = textKind
	}
	var rest io.Writer = body
	if r.kind == binaryKind {
		if coding == "" && response.ContentLength > 0 {
			r.size = response.ContentLength
			return r, nil
		}
		rest = io.Discard
	}
	if err == nil {
		var more int64
		more, err = io.CopyN(rest, decoded, limit+1-r.size)
		r.size += more
	}

	switch {
	case body.err != nil:
		return nil, body.err
	case errors.Is(err, io.EOF):
	case err == nil:
		r.size, r.cut = limit, c.cutAtLimit()
	case r.size == 0:
		return nil, err
	case errors.Is(err, context.DeadlineExceeded):
		r.cut = fmt.Sprintf("The body was cut after %v, when it had not ended (SPYGLASS_WEB_TIMEOUT_MS).", c.options.Timeout)
	default:
		r.cut = fmt.Sprintf("The body was cut: it broke off after %d bytes.", r.size)
	}
	return r, nil
}

func (c *Client) cutAtLimit() string {
	return fmt.Sprintf("The body was cut at %d bytes (SPYGLASS_WEB_MAX_BYTES).", c.options.MaxBytes)
}

func decode(body io.Reader, coding string) (io.ReadCloser, error) {
	switch coding {
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "deflate":
		return zlib.NewReader(body)
	case "br":
		return io.NopCloser(brotli.NewReader(body)), nil
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case "", "identity", "none", "utf-8": // Servers get this header wrong, and browsers forgive them.
		return io.NopCloser(body), nil
	}
	return nil, fault.New(fault.Unreadable, "The reply is encoded as %.40q, which was not asked for. Try it in the browser.", coding)
}

// officeSign is in the type, the name or the first entry of an office file. Other archives are not worth downloading.
var officeSign = regexp.MustCompile(`(?i)officedocument|\.(doc|xls|ppt)[xm]\b|\[Content_Types\]|(_rels|docProps|xl|word|ppt)/`)

// classify trusts the declared type where it names text, and otherwise the first bytes.
func classify(contentType, name string, start []byte) (string, kind) {
	declared, _, _ := mime.ParseMediaType(contentType)
	sniffed, _, _ := strings.Cut(http.DetectContentType(start), ";")
	mediaType := cmp.Or(declared, sniffed)
	switch {
	case sniffed == "application/pdf":
		return sniffed, pdfKind
	case mediaType == "application/pdf":
		return mediaType, pdfKind
	case sniffed == "application/zip" && officeSign.MatchString(mediaType+" "+name+" "+string(start[:min(len(start), sniffLength)])):
		return mediaType, officeKind
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		return mediaType, htmlKind
	case strings.HasPrefix(mediaType, "text/"), strings.HasSuffix(mediaType, "json"):
		return mediaType, textKind
	case strings.HasPrefix(mediaType, "application/") && strings.HasPrefix(sniffed, "text/") && !isArchive(mediaType):
		return mediaType, textKind
	}
	return mediaType, binaryKind
}

func isArchive(mediaType string) bool {
	return strings.HasSuffix(mediaType, "zip") || strings.HasSuffix(mediaType, "tar") || strings.HasSuffix(mediaType, "compressed")
}

// description stands for a body that is not text.
func (r *received) description() string {
	size := fmt.Sprintf("%d bytes", r.size)
	if r.cut != "" {
		size = "at least " + size
	}
	return fmt.Sprintf("This is a file of type %.100s, %s. It is not text, so its bytes are not shown.", r.mediaType, size)
}
