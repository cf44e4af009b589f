package chromium

import (
	"syscall"
	"unsafe"
)

// memoryOf returns the physical footprint, as proc_pid_rusage does for a program that links libproc.
func memoryOf(pid int) int64 {
	const callPIDRusage, rusageV0 = 9, 0
	var usage struct {
		_         [16]byte  // The UUID.
		_         [7]uint64 // Times, wake-ups, page-ins, and the wired and resident sizes.
		footprint uint64
		_         [2]uint64 // The times of its start and exit.
	}
	if _, _, failure := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDRusage, uintptr(pid), rusageV0, 0, uintptr(unsafe.Pointer(&usage)), 0); failure != 0 {
		return 0
	}
	return int64(usage.footprint)
}
