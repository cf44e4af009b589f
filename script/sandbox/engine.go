package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fastschema/qjs"
	"github.com/tetratelabs/wazero/experimental"
)

// engine is QuickJS, with the limits that qjs v0.0.6 offers but doesn't enforce.
type engine struct {
	runtime *qjs.Runtime
	memory  *cappedMemory
}

// stackBytes is the module's 64 KB of stack, less room for the C functions that don't check it.
const stackBytes = 56_000

func newEngine(setup Setup) (*engine, error) {
	memory := &cappedMemory{megabytes: setup.MemoryMB}
	runtime, err := qjs.New(qjs.Option{
		// By default qjs mounts the working directory. No folder has this name.
		CWD:              "\x00",
		CacheDir:         setup.CacheDir,
		Context:          experimental.WithMemoryAllocator(context.Background(), memory),
		MaxStackSize:     stackBytes,
		QuickJSWasmBytes: strippedModule(),
		Stdout:           io.Discard,
		Stderr:           io.Discard,
	})
	if err != nil {
		return nil, fmt.Errorf("starting QuickJS with the cache in %s, which is safe to delete: %w", setup.CacheDir, err)
	}
	return &engine{runtime: runtime, memory: memory}, limitStack(runtime)
}

// limitStack turns deep recursion into a RangeError, where it would overwrite
// the module's data. QuickJS built for WASI still checks JSRuntime.stack_limit,
// but leaves it at 0, so this sets it. The offsets are those of qjs v0.0.6.
func limitStack(runtime *qjs.Runtime) error {
	const sizeOffset, topOffset, limitOffset = 120, 124, 128
	memory := runtime.Mem()
	base, baseErr := memory.ReadUint32(uint32(runtime.Raw()))
	size, sizeErr := memory.ReadUint32(base + sizeOffset)
	top, topErr := memory.ReadUint32(base + topOffset)
	if errors.Join(baseErr, sizeErr, topErr) != nil || size != stackBytes {
		return errors.New("this version of qjs keeps its stack limit elsewhere")
	}
	return memory.WriteUint32(base+limitOffset, top-size)
}

// expose makes a global function from string to string. Neither may hold a NUL.
func (e *engine) expose(name string, function func(string) (string, error)) {
	js := e.runtime.Context()
	// Value.String and Context.NewString each leak a copy, which would count against the script.
	js.SetFunc(name, func(this *qjs.This) (*qjs.Value, error) {
		argument := this.Args()[0]
		defer argument.Free()
		packed := e.runtime.Call("QJS_ToCString", js.Raw(), argument.Raw())
		defer packed.Free()
		address, _ := e.runtime.Mem().UnpackPtr(packed.Raw())
		defer e.runtime.Call("JS_FreeCString", js.Raw(), uint64(address))

		result, err := function(packed.String())
		if err != nil {
			return nil, err
		}
		text := e.runtime.NewStringHandle(result)
		defer text.Free()
		return js.Call("QJS_NewString", js.Raw(), text.Raw()), nil
	})
}

// eval runs the source, and then every promise job that can run.
func (e *engine) eval(file, source string) *Failure {
	// qjs would wait for ever on a promise that is the last statement's value.
	return e.load(file, qjs.Code(source+"\n;undefined"))
}

func (e *engine) compile(file, source string) *Failure {
	return e.load(file, qjs.Code(source), qjs.FlagCompileOnly())
}

func (e *engine) load(file string, options ...qjs.EvalOptionFunc) (failure *Failure) {
	// qjs panics when the module traps.
	defer func() {
		trap := recover()
		switch {
		case e.memory.exhausted:
			failure = &Failure{Message: fmt.Sprintf(
				"it needed more than %d MB of memory. Keep less, or raise SPYGLASS_SCRIPT_MEMORY_MB.", e.memory.megabytes)}
		case trap != nil:
			cause, _, _ := strings.Cut(fmt.Sprint(trap), "\n")
			failure = &Failure{Message: "the JavaScript engine crashed: " + cause}
		}
	}()
	value, err := e.runtime.Eval(file, options...)
	if err != nil {
		message, stack, _ := strings.Cut(err.Error(), "\n    at ")
		return &Failure{Message: strings.TrimSpace(message), Stack: stack}
	}
	value.Free()
	return nil
}

// cappedMemory is the module's memory. QuickJS's own limit misses most allocations.
type cappedMemory struct {
	megabytes int
	bytes     []byte
	exhausted bool
}

// Allocate reserves the whole limit. The system provides a page only once it is used.
func (m *cappedMemory) Allocate(_, _ uint64) experimental.LinearMemory {
	m.bytes = make([]byte, m.megabytes<<20)
	return m
}

// Reallocate panics past the limit, which unwinds the module: a script can't
// catch that, and QuickJS never goes on with allocations that failed.
func (m *cappedMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.bytes)) {
		m.exhausted = true
		panic("out of memory")
	}
	return m.bytes[:size]
}

func (m *cappedMemory) Free() {}
