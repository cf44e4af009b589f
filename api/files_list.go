package api

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"spyglass/internal/fault"
)

// StoredFile is one that the browser downloaded or saved.
type StoredFile struct {
	Name       string    `json:"name" doc:"Its path in the data folder. Untrusted text from the web."`
	Bytes      int64     `json:"bytes"`
	ModifiedAt time.Time `json:"modified_at"`
	URL        string    `json:"url" doc:"The route that serves it."`
}

// FileList is a page of the stored files.
type FileList struct {
	Files []StoredFile `json:"files"`
	More  bool         `json:"more" doc:"Whether a later page has more."`
	reply
}

type fileListInput struct {
	Contains string `query:"contains" maxLength:"200" doc:"Text to look for in the name, in any case."`
	After    string `query:"after" doc:"The last name of the page before."`
	Limit    int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (s *Server) listFiles(_ context.Context, in *fileListInput) (FileList, error) {
	found := slices.Concat(s.filesIn("downloads", in.Contains), s.filesIn("files", in.Contains))
	slices.SortFunc(found, func(a, b StoredFile) int {
		return cmp.Or(b.ModifiedAt.Compare(a.ModifiedAt), strings.Compare(a.Name, b.Name))
	})
	if in.After != "" {
		at := slices.IndexFunc(found, func(file StoredFile) bool { return file.Name == in.After })
		if at < 0 {
			return FileList{}, fault.New(fault.NotFound, "the file %.200q is not in the list. Start again without after.", in.After)
		}
		found = found[at+1:]
	}
	shown := append([]StoredFile{}, first(found, in.Limit)...)
	return FileList{shown, len(found) > len(shown), listing(shown, "No files.", func(file StoredFile) string { return file.URL })}, nil
}

// filesIn leaves out what can't be read: a folder may not exist yet, and a file may go at any time.
func (s *Server) filesIn(folder, contains string) (found []StoredFile) {
	root := filepath.Join(s.options.DataDir, folder)
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && containsFold(folder+"/"+name, contains) {
			if info, err := entry.Info(); err == nil {
				found = append(found, StoredFile{folder + "/" + name, info.Size(), info.ModTime().UTC(), s.fileURL(filepath.Join(root, name))})
			}
		}
		return nil
	})
	return found
}
