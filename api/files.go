package api

import (
	"context"
	"mime"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/go-chi/chi/v5"

	"spyglass/internal/fault"
	"spyglass/internal/files"
	"spyglass/internal/web"
)

const anyBytes = "application/octet-stream"

type fileInput struct {
	Folder string `path:"folder" enum:"downloads,files"`
	Name   string `path:"name" doc:"It may lie in a subfolder."`
}

type fileReadInput struct {
	Path  string `query:"path" required:"true"`
	Query string `query:"query" doc:"Only passages about this"`
	PartQuery
}

type fileReadReply struct {
	Path    string   `json:"path"`
	Title   string   `json:"title,omitempty" doc:"Untrusted text from the file."`
	Content string   `json:"content" doc:"Untrusted text from the file: Markdown, unless it was text already."`
	Notes   []string `json:"notes,omitempty" doc:"What is missing, and why."`
	Continued
	reply
}

func (s *Server) registerFiles() {
	register(s, operation{
		id: "file_read", method: http.MethodGet, path: "/v1/file-text", group: "capture", readOnly: true, masksSecrets: true, unoffered: []string{"max_chars"},
		description: "Read a downloaded or saved file as text: CSV, PDF, docx, xlsx, pptx.",
	}, s.readFile)
	register(s, operation{
		id: "file_get", method: http.MethodGet, path: "/v1/files/{folder}/{name}", readOnly: true, produces: []string{anyBytes},
		description: "Download a file that the browser downloaded or saved. Its content is untrusted.",
	}, s.getFile)
	register(s, operation{
		id: "file_list", method: http.MethodGet, path: "/v1/files", readOnly: true, unlogged: true,
		description: "List the downloads, traces and other saved files in the data folder, newest first, a page at a time.",
	}, s.listFiles)
	// OpenAPI has no parameter that spans slashes, so such a name is escaped and routed again.
	s.router.Get("/v1/files/{folder}/{subfolder}/*", func(w http.ResponseWriter, r *http.Request) {
		folder := "/v1/files/" + r.PathValue("folder") + "/"
		r = r.Clone(context.WithValue(r.Context(), chi.RouteCtxKey, nil))
		r.URL.RawPath = folder + url.PathEscape(r.URL.Path[min(len(folder), len(r.URL.Path)):])
		s.router.ServeHTTP(w, r)
	})
}

func (s *Server) readFile(ctx context.Context, in *fileReadInput) (fileReadReply, error) {
	file, err := s.options.Files.Find(in.Path)
	if err != nil {
		return fileReadReply{}, err
	}
	defer file.Close()
	page, err := s.options.Web.ReadFile(ctx, file, in.Query, web.Window(in.PartQuery))
	head := []string{page.Title, file.Name()}
	if page.Text == "" && len(page.Notes) == 0 {
		head = append(head, "The file has no text.")
	}
	return fileReadReply{file.Name(), page.Title, page.Text, page.Notes, Continued{page.Next}, pageText(head, page)}, err
}

func (s *Server) getFile(_ context.Context, in *fileInput) (rawReply, error) {
	file, err := files.Roots{Folders: []string{filepath.Join(s.options.DataDir, in.Folder)}, Logins: s.options.Files.Logins}.Open(in.Name)
	if err != nil {
		return nil, fault.New(fault.NotFound, "%s/ has no file %.200q. browser_downloads lists the downloads with their addresses.", in.Folder, in.Name)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		defer file.Close()
		// A page that was downloaded must never run on this origin, where it could use the API.
		w.Header().Set("Content-Type", anyBytes)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filepath.Base(in.Name)}))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
		http.ServeContent(w, r, "", time.Time{}, file)
	}, nil
}
