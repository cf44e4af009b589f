package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"spyglass/browser"
	"spyglass/browser/steplog"
	"spyglass/internal/activity"
	"spyglass/script"
	"spyglass/script/binding"
)

type downloadBody struct {
	Target
	Limits
}

type savePDFBody struct {
	Name      string `json:"name,omitempty" maxLength:"200" doc:"The file's name, without a folder."`
	Landscape bool   `json:"landscape,omitempty"`
	Paper     string `json:"paper,omitempty" doc:"A4, Letter…"`
}

type saveScreenshotBody struct {
	Name string `json:"name,omitempty" maxLength:"200" doc:"The file's name, without a folder."`
	Target
	FullPage bool   `json:"full_page,omitempty"`
	Format   string `json:"format,omitempty" enum:"png,jpeg"`
}

type awaitDownloadsBody struct {
	TimeoutMS int `json:"timeout_ms,omitempty" minimum:"1" doc:"How long to wait in all."`
}

func (b awaitDownloadsBody) limit(call *browser.Call) { Limits{TimeoutMS: b.TimeoutMS}.limit(call) }

type sessionFilesReply struct {
	Files      []script.File   `json:"files"`
	Unfinished []string        `json:"unfinished,omitempty" doc:"Why each download that browser_download has not told of is missing. May quote untrusted text from the web."`
	Dialog     *browser.Dialog `json:"dialog,omitempty" doc:"The dialog that blocks the session."`
	Noticed
	reply
}

type savedFileReply struct {
	File script.File `json:"file"`
	Noticed
	reply
}

type downloadReply struct {
	File script.File `json:"file"`
	browser.Outcome
	reply
}

func (r downloadReply) step() *browser.Step { return &r.Step }

// registerSessionFiles adds what a program needs to get a file in one call. None is a tool.
func (s *Server) registerSessionFiles() {
	returnsFile := map[string]string{"file": "SavedFile"}
	inSession(s, operation{
		id: "browser_download", method: http.MethodPost, path: "/download", scriptable: true, redact: activity.Plain,
		description: "Click an element, and wait until its download has finished. Without one, wait for the next download.",
		script: binding.Method{
			Name: "download", Params: "selector?", Returns: "file", Types: map[string]string{"selector": optionalSelector, "file": "SavedFile"},
			Doc: "Clicks, and waits until the download has finished. With no selector, waits for the next one that no earlier call returned.",
		},
	}, func(ctx context.Context, session browser.Handle, in withBody[downloadBody]) (downloadReply, error) {
		file, outcome, err := session.AwaitDownload(ctx, in.Body.target())
		return downloadReply{s.savedFile(file), outcome, reply{outcome.String()}}, err
	})
	inSession(s, operation{
		id: "browser_await_downloads", method: http.MethodPost, path: "/await-downloads", readOnly: true, scriptable: true,
		description: "Wait until the session's downloads have finished, and list its files.",
	}, s.awaitDownloads)
	inSession(s, operation{
		id: "browser_save_pdf", method: http.MethodPost, path: "/save-pdf", scriptable: true, redact: activity.Plain, step: steplog.Movement,
		description: "Save the page as a new PDF file, beside the session's downloads.",
		script:      binding.Method{Name: "pdf", Returns: "file", Types: returnsFile, Doc: "Saves the page as a PDF, in the run's own folder."},
	}, func(ctx context.Context, session browser.Handle, in withBody[savePDFBody]) (savedFileReply, error) {
		file, err := session.SavePDF(ctx, in.Body.Name, cmp.Or(in.Body.Paper, "A4"), in.Body.Landscape)
		return s.savedFileReply(session, file, err)
	})
	inSession(s, operation{
		id: "browser_save_screenshot", method: http.MethodPost, path: "/save-screenshot", scriptable: true, redact: activity.Plain, step: steplog.Movement,
		description: "Save a picture of the page or an element as a new file, beside the session's downloads.",
		script: binding.Method{
			Name: "screenshot", Returns: "file", Types: returnsFile,
			Doc: "Saves a picture of the window, the page or an element, in the run's own folder.",
		},
	}, func(ctx context.Context, session browser.Handle, in withBody[saveScreenshotBody]) (savedFileReply, error) {
		file, err := session.SaveScreenshot(ctx, in.Body.Name, browser.Shot{Target: in.Body.target(), FullPage: in.Body.FullPage, Format: in.Body.Format})
		return s.savedFileReply(session, file, err)
	})
}

func (s *Server) awaitDownloads(ctx context.Context, session browser.Handle, _ withBody[awaitDownloadsBody]) (sessionFilesReply, error) {
	files, unfinished := session.AwaitDownloads(ctx)
	out := sessionFilesReply{Files: []script.File{}, Unfinished: unfinished, Dialog: session.Dialog()}
	for _, file := range files {
		out.Files = append(out.Files, s.savedFile(file))
	}
	lines := append([]string{listing(out.Files, "The session has no files.", script.File.String).Text}, unfinished...)
	out.Noticed, out.reply = withNotices(session, reply{strings.Join(lines, "\n")})
	return out, nil
}

func (s *Server) savedFile(file browser.Download) script.File {
	return script.File{Name: file.Name, Path: file.Path, Bytes: file.Bytes, URL: s.fileURL(file.Path)}
}

func (s *Server) savedFileReply(session browser.Handle, file browser.Download, err error) (out savedFileReply, _ error) {
	if err != nil {
		return out, err
	}
	out.File = s.savedFile(file)
	out.Noticed, out.reply = withNotices(session, say("Saved %s", out.File))
	return out, nil
}
