//go:build !windows

package main

import (
	"os"
	"syscall"
)

// detached keeps a process from the signals of its starter's terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func terminate(process *os.Process) error { return process.Signal(syscall.SIGTERM) }
