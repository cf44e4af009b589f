package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"spyglass/browser"
	"spyglass/browser/snapshot"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/script/binding"
)

type pdfBody struct {
	Path      string `json:"path,omitempty"`
	Landscape bool   `json:"landscape,omitempty"`
	Paper     string `json:"paper,omitempty" doc:"A4, Letter…"`
}

type viewportBody struct {
	Width  int     `json:"width" minimum:"100" maximum:"7680"`
	Height int     `json:"height" minimum:"100" maximum:"4320"`
	Scale  float64 `json:"scale,omitempty" minimum:"0.25" maximum:"4"`
	Limits
}

type downloadsInput struct {
	InSession
	Limit int `query:"limit" minimum:"1" maximum:"500" default:"50"`
}

type pdfReply struct {
	Path string `json:"path"`
	Size int    `json:"size"`
	URL  string `json:"url,omitempty" doc:"Serves the file, if it is in the data folder."`
	reply
}

type servedDownload struct {
	browser.Download
	URL string `json:"url,omitempty" doc:"Serves the file, once completed."`
}

type downloadsReply struct {
	Downloads []servedDownload `json:"downloads" doc:"The latest, oldest first."`
	Total     int              `json:"total"`
	reply
}

func (s *Server) registerCapture() {
	inSession(s, operation{
		id: "browser_pdf", method: http.MethodPost, path: "/pdf", group: "capture", destructive: true, redact: activity.Plain, step: steplog.Movement,
		description: "Save the page as a PDF file.",
	}, func(ctx context.Context, session browser.Handle, in withBody[pdfBody]) (pdfReply, error) {
		path, size, err := session.Print(ctx, in.Body.Path, cmp.Or(in.Body.Paper, "A4"), in.Body.Landscape)
		return pdfReply{path, size, s.fileURL(path), say("Saved a PDF of %d bytes to %s", size, path)}, err
	})
	action(s, operation{
		id: "browser_set_viewport", method: http.MethodPut, path: "/viewport", group: "capture", scriptable: true, redact: activity.Plain, step: steplog.Movement,
		description: "Resize the window, as for a phone's layout.",
		script:      binding.Method{Name: "setViewport", Params: "width, height"},
	}, func(ctx context.Context, session browser.Handle, in viewportBody) (browser.Outcome, error) {
		return session.SetViewport(ctx, in.Width, in.Height, in.Scale)
	})
	inSession(s, operation{
		id: "browser_downloads", method: http.MethodGet, path: "/downloads", group: "capture", readOnly: true, description: "List downloaded files, with their paths.",
	}, func(_ context.Context, session browser.Handle, in downloadsInput) (downloadsReply, error) {
		all, shown := session.Downloads(), []servedDownload{}
		for _, d := range latest(all, in.Limit) {
			shown = append(shown, servedDownload{d, s.fileURL(d.Path)})
		}
		return downloadsReply{shown, len(all), listing(shown, "Nothing was downloaded.", func(d servedDownload) string {
			return strings.TrimSpace(fmt.Sprintf("%s %d bytes %s %s %s", snapshot.Quote(d.Name), d.Bytes, d.State, d.Path, d.URL))
		}).ofTotal(len(shown), len(all))}, nil
	})
}

// fileURL is where a file is served, if it is.
func (s *Server) fileURL(path string) string {
	relative, err := filepath.Rel(s.options.DataDir, path)
	relative = filepath.ToSlash(relative)
	if folder, _, _ := strings.Cut(relative, "/"); err != nil || (folder != "downloads" && folder != "files") {
		return ""
	}
	return (&url.URL{Path: "/v1/files/" + relative}).EscapedPath()
}
