package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"spyglass/openapi"
)

const (
	resultsURI = "spyglass://results/"
	// maxStructuredBytes bounds the fields beside the text. Some clients show the model all of structuredContent.
	maxStructuredBytes = 20_000
	maxKeptBytes       = 64 << 20
	// keepFor is how long a result waits for its client.
	keepFor = time.Hour
)

// fullResults keeps the replies that were too large to send, as a job can't be run again just to see its output.
type fullResults struct {
	mu sync.Mutex
	// kept has the oldest first.
	kept  []fullResult
	bytes int
}

type fullResult struct {
	uri  string
	json json.RawMessage
}

// bound returns a reply's structured content and text. Past the limit, its largest fields give way to the address of the whole.
func (f *fullResults) bound(result *openapi.Result) (structured json.RawMessage, text string) {
	var fields map[string]json.RawMessage
	if len(result.JSON) <= maxStructuredBytes || json.Unmarshal(result.JSON, &fields) != nil {
		return result.JSON, result.Text
	}
	delete(fields, "text")
	smallestFirst := slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return cmp.Or(len(fields[a])-len(fields[b]), cmp.Compare(a, b)) })
	bounded, room := map[string]any{}, maxStructuredBytes
	var omitted []string
	for _, name := range smallestFirst {
		if room -= len(name) + len(fields[name]); room < 0 {
			omitted = append(omitted, name)
		} else {
			bounded[name] = fields[name]
		}
	}
	if omitted == nil {
		return result.JSON, result.Text
	}
	uri := f.keep(result.JSON)
	text = fmt.Sprintf("%s\nThe JSON reply is %d bytes, so it comes without %s. All of it is in the resource %s.", result.Text, len(result.JSON), strings.Join(omitted, ", "), uri)
	bounded["text"], bounded["omitted"], bounded["full_result"] = text, omitted, uri
	structured, _ = json.Marshal(bounded) // It came from JSON.
	return structured, text
}

func (f *fullResults) keep(whole json.RawMessage) (uri string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.kept) > 0 && f.bytes+len(whole) > maxKeptBytes {
		f.dropOldestLocked()
	}
	uri = resultsURI + rand.Text()
	f.kept, f.bytes = append(f.kept, fullResult{uri, whole}), f.bytes+len(whole)
	time.AfterFunc(keepFor, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		for f.indexLocked(uri) >= 0 {
			f.dropOldestLocked()
		}
	})
	return uri
}

func (f *fullResults) dropOldestLocked() {
	f.bytes -= len(f.kept[0].json)
	f.kept = slices.Delete(f.kept, 0, 1)
}

func (f *fullResults) indexLocked(uri string) int {
	return slices.IndexFunc(f.kept, func(kept fullResult) bool { return kept.uri == uri })
}

func (f *fullResults) read(_ context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	at := f.indexLocked(req.Params.URI)
	if at < 0 {
		return nil, sdk.ResourceNotFoundError(req.Params.URI)
	}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: req.Params.URI, MIMEType: "application/json", Text: string(f.kept[at].json)}}}, nil
}
