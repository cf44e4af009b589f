//go:build !linux

package child

import "syscall"

// attributes adds nothing here: an orphan exits when it sees its input end.
func attributes() *syscall.SysProcAttr { return nil }
