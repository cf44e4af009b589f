package sandbox

import (
	"bytes"
	_ "unsafe" // For go:linkname: qjs takes a module of ours, but doesn't export its own.
)

//go:linkname qjsModule github.com/fastschema/qjs.wasmBytes
var qjsModule []byte

// strippedModule is qjs's module without the debug sections at its end. Given
// those, wazero caches a source map, and reads it back with a system call for
// every 8 bytes, which makes a sandbox several times slower to start.
func strippedModule() []byte {
	const firstDebugSection = "\x00\x8d\x13\n.debug_loc"
	module, _, _ := bytes.Cut(qjsModule, []byte(firstDebugSection))
	return module
}
