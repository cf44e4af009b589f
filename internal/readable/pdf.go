package readable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"

	"spyglass/internal/child"
	"spyglass/internal/fault"
	"spyglass/internal/words"
)

const (
	pdfTimeout     = 2 * time.Minute
	pdfMemoryPages = 512 << 20 / (64 << 10)
	maxPDFPages    = 2000
	maxPDFText     = 20 << 20
)

// PDFProgram is the child process that reads a PDF. PDFium runs as WebAssembly,
// which only a kill can stop.
var PDFProgram = child.Program{Name: "pdf", Main: func(parent *child.Conn) error {
	var request pdfRequest
	if err := parent.Receive(&request); err != nil {
		return err
	}
	document, err := readPDF(request)
	if err != nil {
		return err
	}
	return parent.Send(document)
}}

type pdfRequest struct {
	CacheDir string
	File     []byte
}

// PDFReader reads PDFs, a few at a time.
type PDFReader struct {
	cacheDir string
	slots    slots
}

// NewPDFReader returns a reader that keeps its compiled engine in cacheDir,
// which saves seconds on every file after the first.
func NewPDFReader(cacheDir string) *PDFReader {
	return &PDFReader{cacheDir: cacheDir, slots: make(slots, min(runtime.NumCPU(), 4))}
}

// Read returns the text of a PDF, with a heading for each page when it has several.
func (r *PDFReader) Read(ctx context.Context, file []byte) (Document, error) {
	if !strings.Contains(string(file[:min(len(file), 1024)]), "%PDF-") {
		return Document{}, fault.New(fault.Unreadable, "The PDF is damaged: it does not start as one. Look for another copy.")
	}
	if err := r.slots.acquire(ctx); err != nil {
		return Document{}, err
	}
	defer r.slots.release()
	ctx, cancel := context.WithTimeoutCause(ctx, pdfTimeout, fault.New(fault.Timeout, "The PDF took more than %v to read. Look for the text in another format.", pdfTimeout))
	defer cancel()
	var document Document
	err := PDFProgram.Call(ctx, pdfRequest{r.cacheDir, file}, &document)
	if exit, ok := errors.AsType[*child.ExitError](err); ok {
		return document, fault.New(fault.Unreadable, "The PDF cannot be read: %w. Look for another copy.", exit)
	}
	return document, err
}

func startPDFium(cacheDir string) (pdfium.Pdfium, error) {
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(pdfMemoryPages)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
	}
	pool, err := webassembly.Init(webassembly.Config{
		MaxTotal:      1,
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // Or it would mount the whole disk.
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
	if err != nil {
		return nil, err
	}
	return pool.GetInstance(pdfTimeout)
}

// readPDF frees nothing: its process ends with it.
func readPDF(request pdfRequest) (Document, error) {
	engine, err := startPDFium(request.CacheDir)
	if err != nil {
		return Document{}, fmt.Errorf("the PDF engine did not start: %w", err)
	}
	file, err := engine.OpenDocument(&requests.OpenDocument{File: &request.File})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return Document{}, errors.New("it is encrypted, and needs a password")
	} else if err != nil {
		return Document{}, errors.New("it is damaged")
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file.Document})
	if err != nil {
		return Document{}, errors.New("it is damaged")
	}

	var text strings.Builder
	var notes []string
	hasText, unread := false, 0
	for index := range count.PageCount {
		if index == maxPDFPages || text.Len() > maxPDFText {
			fmt.Fprintf(&text, "\n\n[The PDF was cut here, after %d of its %d pages.]", index, count.PageCount)
			notes = append(notes, fmt.Sprintf("The PDF was cut after %d of its %d pages, and the rest was not read.", index, count.PageCount))
			break
		}
		if count.PageCount > 1 {
			fmt.Fprintf(&text, "\n\n## Page %d\n\n", index+1)
		}
		content, err := pdfPageText(engine, requests.Page{ByIndex: &requests.PageByIndex{Document: file.Document, Index: index}})
		if err != nil {
			text.WriteString("[This page is damaged.]")
			unread++
			continue
		}
		if content == "" {
			unread++
		} else {
			hasText = true
		}
		text.WriteString(cmp.Or(content, "[This page has no text.]"))
	}
	if !hasText {
		return Document{}, errors.New("it has no text, so it is a scan or damaged")
	}
	if unread > 0 {
		notes = append(notes, fmt.Sprintf("%s of the PDF gave no text, being blank, scanned or damaged.", words.Count(unread, "page")))
	}
	document := Document{Markdown: strings.TrimSpace(text.String()), Notes: notes}
	if title, err := engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: file.Document, Tag: "Title"}); err == nil {
		document.Title = words.Shorten(strings.Join(strings.Fields(title.Value), " "), maxTitleChars)
	}
	return document, nil
}
