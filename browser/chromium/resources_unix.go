//go:build unix

package chromium

import "golang.org/x/sys/unix"

// FreeSpace is how many bytes can still be written to the disk that holds the profile.
func (p *Process) FreeSpace() (uint64, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(p.profile.dir, &disk); err != nil {
		return 0, err
	}
	if disk.Blocks == 0 {
		return 0, unix.ENOTSUP // A file system that doesn't tell.
	}
	return disk.Bavail * uint64(disk.Bsize), nil
}

// HelperMemory is how many bytes one of the browser's processes holds, or 0 if that can't be told.
func (p *Process) HelperMemory(pid int) int64 {
	if !p.owns(pid) {
		return 0
	}
	return memoryOf(pid)
}

// KillHelper ends one of the browser's processes.
func (p *Process) KillHelper(pid int) {
	if p.owns(pid) {
		_ = unix.Kill(pid, unix.SIGKILL) // It may have exited by now.
	}
}

// owns checks an id that the browser gave. From a namespace of the browser's own, as under Flatpak, it would name a stranger.
func (p *Process) owns(pid int) bool {
	group, err := unix.Getpgid(pid)
	return pid > 0 && err == nil && group == p.cmd.Process.Pid
}
