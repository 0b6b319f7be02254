//go:build unix

package client

import (
	"os/exec"
	"syscall"
)

// ownGroup makes the command lead a process group, which its hooks and servers join.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

func killGroup(cmd *exec.Cmd) error {
	return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
}
