// Package child runs a part of this binary as a process of its own, for work
// that can only be stopped by a kill: WebAssembly that never yields. A child has
// an empty environment, exchanges lines of JSON with its parent, and dies with it.
package child

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// subcommand is the first argument of every child. It is in no help text.
const subcommand = "_child"

// Program is something that a child can run.
type Program struct {
	Name string
	// Main runs in the child. Its error's text reaches the parent in an [ExitError].
	Main func(parent *Conn) error
}

// dispatched keeps a binary that never calls Dispatch from starting copies of
// itself. A test binary would run all its tests again, and so on without end.
var dispatched atomic.Bool

// Dispatch must come first in main, and in TestMain. In a child it runs the
// program that was asked for and exits. In any other process it returns at once.
func Dispatch(programs ...Program) {
	dispatched.Store(true)
	if len(os.Args) != 3 || os.Args[1] != subcommand {
		return
	}
	for _, program := range programs {
		if program.Name == os.Args[2] {
			exit(program.Main(newConn(stdinOrExit(), os.Stdout)))
		}
	}
	exit(fmt.Errorf("child.Dispatch was given no program named %q", os.Args[2]))
}

// stdinOrExit returns standard input, and exits when that ends: the parent holds
// it open for as long as it lives.
func stdinOrExit() io.Reader {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, os.Stdin)
		exit(err)
	}()
	return reader
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
