//go:build unix

package process

import (
	_ "embed"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

//go:embed watch.sh
var watchScript string

// A tree is a shell with all that it starts, and the watcher that ends them. The
// watcher is a process of its own so that it acts even if we are killed.
type tree struct {
	shell, watcher *exec.Cmd

	// watcherInput is closed, by us or by our death, to make the watcher end the tree.
	watcherInput io.WriteCloser
}

func start(spec Spec, output *os.File) (*tree, error) {
	mark := 1<<30 + rand.Uint64N(1<<30)
	t := &tree{watcher: exec.Command("/bin/sh", "-c", watchScript, "chainguard-watch", strconv.FormatUint(mark, 10))}
	t.watcher.Dir = "/"
	t.watcher.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "LC_ALL=C"}
	t.watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var err error
	if t.watcherInput, err = t.watcher.StdinPipe(); err != nil {
		return nil, err
	}
	if err := t.watcher.Start(); err != nil {
		return nil, err
	}

	// The shell waits until it is marked and watched.
	t.shell = exec.Command("/bin/sh", "-c", `read -r _ && exec "$0" -c "$1" </dev/null`, shellPath(), spec.Command)
	t.shell.Dir = spec.Dir
	t.shell.Env = spec.environment(t.shell.Environ())
	t.shell.Stdout, t.shell.Stderr = output, output
	// Without a terminal, a prompt for a password fails instead of waiting.
	t.shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	gate, err := t.shell.StdinPipe()
	if err == nil {
		err = t.shell.Start()
	}
	if err != nil {
		t.end()
		return nil, err
	}
	setMark(t.shell.Process.Pid, mark)
	fmt.Fprintln(t.watcherInput, t.shell.Process.Pid)
	fmt.Fprintln(gate)
	return t, nil
}

// shellPath prefers bash, in which the agent tried its commands.
func shellPath() string {
	if path, err := exec.LookPath("bash"); err == nil {
		return path
	}
	return "/bin/sh"
}

func (t *tree) wait() int {
	_ = t.shell.Wait() // ProcessState has the result
	if t.shell.ProcessState == nil {
		return -1
	}
	if status, ok := t.shell.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return t.shell.ProcessState.ExitCode()
}

func (t *tree) end() {
	t.watcherInput.Close()
	if err := t.watcher.Wait(); err != nil && t.shell != nil && t.shell.Process != nil {
		// The watcher was killed, so the process group is all that can be reached.
		_ = syscall.Kill(-t.shell.Process.Pid, syscall.SIGKILL)
	}
}
