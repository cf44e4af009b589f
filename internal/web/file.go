package web

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"spyglass/internal/fault"
	"spyglass/internal/passage"
)

const maxFileBytes = 100 << 20

var isTable = regexp.MustCompile(`(?i)\.[ct]sv$`)

// ReadFile returns a file as text, as [Client.Fetch] would if a site sent it. A file that has none is an error.
func (c *Client) ReadFile(ctx context.Context, file *os.File, query string, w Window) (Page, error) {
	return c.Part(file.Name(), w, func() (Page, error) {
		info, err := file.Stat()
		if err != nil {
			return Page{}, err
		}
		if info.Size() > maxFileBytes {
			return Page{}, fault.New(fault.TooLarge, "The file is larger than %d MB. Split it.", maxFileBytes>>20)
		}
		release, err := c.budget.reserve(ctx, info.Size())
		if err != nil {
			return Page{}, err
		}
		defer release()
		reply := &received{header: http.Header{}, size: info.Size(), body: make([]byte, info.Size())}
		if _, err := io.ReadFull(file, reply.body); err != nil {
			return Page{}, fault.New(fault.Unreadable, "The file cannot be read: %w. If it is still being written, try again.", err)
		}
		page, err := c.readFile(ctx, reply, file.Name())
		head, _, _ := strings.Cut(page.Text, "\n")
		page = c.narrow(page, query, "", w.MaxChars)
		if head = c.mask.Text(head); isTable.MatchString(file.Name()) && page.Text != "" && !strings.HasPrefix(page.Text, strings.TrimSpace(head)) {
			page.Notes = append(page.Notes, "Its first line: "+passage.Shortened(head, maxSnippetChars))
		}
		return page, err
	})
}

func (c *Client) readFile(ctx context.Context, reply *received, name string) (Page, error) {
	// Only its name makes a file HTML: Markdown and templates may start with a tag too.
	switch reply.mediaType, reply.kind = classify("", name, reply.body); {
	case strings.HasPrefix(strings.ToLower(filepath.Ext(name)), ".htm"):
		reply.kind = htmlKind
		return c.extract(ctx, Page{}, reply.text(), Fetch{Full: true})
	// A table whose first column is BMI starts as a bitmap does.
	case reply.kind == htmlKind, reply.kind == binaryKind && strings.HasPrefix(http.DetectContentType(append([]byte("text "), reply.body[:min(len(reply.body), sniffLength)]...)), "text/"):
		reply.kind = textKind
	}
	page, err := c.readBody(ctx, Page{}, reply)
	if err == nil && reply.kind == binaryKind {
		err = fault.New(fault.Unreadable, "%s Text, PDF, docx, xlsx and pptx files can be read, unless they have a password.", page.Text)
	}
	return page, err
}
