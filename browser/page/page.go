// Package page holds the JavaScript that runs inside pages, in an isolated world.
package page

import (
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

//go:embed *.js person/*.js
var files embed.FS

// trimmed drops indentation and whole lines of comment: a third of the bytes that every document is sent.
func trimmed(source string) string {
	var kept strings.Builder
	for line := range strings.Lines(source) {
		line = strings.TrimLeft(line, " ")
		if !slices.ContainsFunc([]string{"//", "/**", "* ", "*/"}, func(start string) bool { return strings.HasPrefix(line, start) }) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// Script is the files as one script, whose top-level functions the server then calls by name.
var Script = sync.OnceValue(func() string {
	return joined("*.js") + fmt.Sprintf("hearClipboard(%q)\n//# sourceURL=%s", channel, Source)
})

// Source is the address of [Script], by which its errors are told from the page's.
const Source = "spyglass:page"

// PersonScript follows [Script], in the documents of a tab that a person has taken over.
var PersonScript = sync.OnceValue(func() string { return joined("person/*.js") })

func joined(pattern string) string {
	var script strings.Builder
	names, _ := fs.Glob(files, pattern) // Reading embedded files can't fail.
	for _, name := range names {
		source, _ := files.ReadFile(name)
		script.WriteString(trimmed(string(source)))
		script.WriteString(";\n")
	}
	return script.String()
}

// FinishValue runs in the page's own world, on the value of a caller's expression.
//
//go:embed own/finish.js
var FinishValue string

// LoggedValues runs in the page's own world, on the objects of a console call.
//
//go:embed own/logged.js
var LoggedValues string

// EditorText runs in the page's own world, on an editor's element.
//
//go:embed own/editor.js
var EditorText string

// ViewerFile is a function that gets a PDF's bytes from the browser's viewer.
//
//go:embed own/viewer.js
var ViewerFile string

// CachedFile is a function that gets them from the browser's cache.
//
//go:embed own/cached.js
var CachedFile string

//go:embed own/clipboard.js
var watchClipboard string

// channel names the events that cross between the two worlds. A page can't listen for what it can't name.
var channel = rand.Text()

// WatchClipboard is a script for the page's own world, which must run before any of the page's.
func WatchClipboard(unattended bool) string {
	return fmt.Sprintf("(%s)(%q, %t)", trimmed(watchClipboard), channel, unattended)
}
