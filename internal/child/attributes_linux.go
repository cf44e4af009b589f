package child

import "syscall"

// attributes has the kernel kill an orphan, even one too stuck to see its input
// end. In a process group of its own, the child leaves Ctrl-C to its parent.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
