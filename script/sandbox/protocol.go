// Package sandbox is the child process that runs one script, on QuickJS in
// WebAssembly. Its parent sends a [Setup] and then a [Job], and answers each
// call with an [Answer] until a [Message] ends the job. The parent trusts none of it.
package sandbox

import (
	"encoding/json"

	"spyglass/internal/child"
)

// Program must be given to [child.Dispatch].
var Program = child.Program{Name: "script", Main: serve}

// FileName is what stack traces call the script.
const FileName = "script.js"

// Setup is all that a sandbox needs to get ready, before its job is known.
type Setup struct {
	CacheDir string
	MemoryMB int
}

// Job is a script to run.
type Job struct {
	Source string
	Params map[string]any
	// CheckOnly compiles the source and runs none of it.
	CheckOnly bool
}

// Message comes from the sandbox, with one field set.
type Message struct {
	Call *Call   `json:"call,omitempty"`
	Log  *string `json:"log,omitempty"`
	// Output and Failure each end the job.
	Output  json.RawMessage `json:"output,omitempty"`
	Failure *Failure        `json:"failure,omitempty"`
}

// Call asks for one of the API's operations.
type Call struct {
	Operation string         `json:"operation"`
	Arguments map[string]any `json:"arguments"`
	// Written is the call as the script made it, such as browser.click("a").
	Written string `json:"written"`
	Stack   string `json:"stack"`
}

// Answer is an operation's reply, or else its error's code and detail.
type Answer struct {
	Reply  json.RawMessage `json:"reply,omitempty"`
	Code   string          `json:"code,omitempty"`
	Detail string          `json:"detail,omitempty"`
}

// Failure is why a script ended without an output.
type Failure struct {
	Message string `json:"message"`
	Stack   string `json:"stack"`
	// Call and Code are set when the error is a failed call's.
	Call string `json:"call,omitempty"`
	Code string `json:"code,omitempty"`
}
