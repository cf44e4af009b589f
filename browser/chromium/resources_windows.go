package chromium

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getProcessMemoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")

// FreeSpace is how many bytes can still be written to the disk that holds the profile.
func (p *Process) FreeSpace() (free uint64, err error) {
	name, err := windows.UTF16PtrFromString(p.profile.dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}

// HelperMemory is how many bytes one of the browser's processes holds, or 0 if that can't be told.
func (*Process) HelperMemory(pid int) int64 {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var counters struct { // PROCESS_MEMORY_COUNTERS
		_         [2]uint32  // The size, and the page faults.
		_         [6]uintptr // The working set and the pools.
		committed uintptr
		_         uintptr // Its peak.
	}
	if ok, _, _ := getProcessMemoryInfo.Call(uintptr(process), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters)); ok == 0 {
		return 0
	}
	return int64(counters.committed)
}

// KillHelper ends one of the browser's processes.
func (*Process) KillHelper(pid int) {
	if process, err := os.FindProcess(pid); err == nil {
		kill(process)
		_ = process.Release()
	}
}
