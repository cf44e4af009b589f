package openapi

import "fmt"

// File is one that a script's run downloaded or saved.
type File struct {
	Name  string `json:"name" doc:"Untrusted text from the web, made safe for a file's name."`
	Path  string `json:"path" doc:"Where it is, on the machine that ran the browser."`
	Bytes int64  `json:"bytes"`
	URL   string `json:"url" doc:"The route that serves it."`
}

func (f File) String() string { return fmt.Sprintf("%s (%d bytes)", f.Path, f.Bytes) }

// ScriptFailure is where a script's run failed, and what it left.
type ScriptFailure struct {
	Line         int    `json:"line,omitempty" doc:"The line of the source, if it is known."`
	Call         string `json:"call,omitempty" doc:"The call that failed, as the script made it."`
	Code         string `json:"code,omitempty" doc:"That call's error code, such as not_found."`
	URL          string `json:"url,omitempty" doc:"The page that it was on. Untrusted text from the web."`
	LoginExpired bool   `json:"login_expired,omitempty" doc:"Whether it had a login, and still landed on a sign-in page."`
	Screenshot   *File  `json:"screenshot,omitempty" doc:"A picture of the window. Old ones are deleted."`
	Snapshot     *File  `json:"snapshot,omitempty" doc:"The page as text. Old ones are deleted."`
	Files        []File `json:"files,omitempty" doc:"What it had downloaded or saved."`
}
