//go:build unix

package chromium

import (
	"os"
	"os/exec"
	"syscall"
)

// handOver gives the browser its pipes as descriptors 3 and 4. Its own process
// group keeps a Ctrl-C from reaching it before the server has finished with it.
func handOver(cmd *exec.Cmd, commands, answers *os.File) error {
	cmd.ExtraFiles = []*os.File{commands, answers}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func kill(process *os.Process) {
	_ = syscall.Kill(-process.Pid, syscall.SIGKILL) // The group may be empty by now.
}
