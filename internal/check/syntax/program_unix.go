//go:build unix

package syntax

import (
	"os/exec"
	"syscall"
)

// killWholeGroup makes a deadline end the children of a wrapper script too.
func killWholeGroup(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
