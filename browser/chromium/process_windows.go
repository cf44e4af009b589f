package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// handOver gives the browser its pipes as inherited handles, since Windows has no descriptors 3 and 4.
func handOver(cmd *exec.Cmd, commands, answers *os.File) error {
	handles := []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(answers.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return nil
}

func kill(process *os.Process) {
	_ = process.Kill() // It may have exited by now.
}
