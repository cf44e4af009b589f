package main

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps a process from its starter's console.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// terminate ends it at once: Windows has no signal for a process without a console.
func terminate(process *os.Process) error { return process.Kill() }
