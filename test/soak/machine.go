//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const isolated = "CHAINGUARD_SOAK_ISOLATED"

// isolate runs this program again with mounts of its own, if the system allows
// it, and makes it the parent of whatever its children leave behind.
func isolate() {
	if os.Getenv(isolated) == "" {
		again := exec.Command("/proc/self/exe", os.Args[1:]...)
		again.Env = append(os.Environ(), isolated+"=yes")
		again.Stdout = os.Stdout
		again.Stderr = os.Stderr
		again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Cloneflags: syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}}
		if again.Start() == nil {
			_ = again.Wait() // the status tells
			os.Exit(again.ProcessState.ExitCode())
		}
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		panic(err)
	}
}

// strays ends and names the descendants that outlive a wait. Nothing else may be waiting for a child.
func strays(wait time.Duration) (faults []string) {
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); {
		if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); errors.Is(err, unix.ECHILD) {
			return nil
		} else if pid == 0 {
			time.Sleep(10 * time.Millisecond)
		}
	}
	var names []string
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			name, _ := os.ReadFile("/proc/" + child + "/comm")
			names = append(names, strings.TrimSpace(string(name)))
			if pid, err := strconv.Atoi(child); err == nil {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
	}
	return []string{fmt.Sprintf("a process was left: %v", names)}
}

// A disk holds the home, the worktrees and the temporary folder.
type disk struct {
	dir string

	// unmounted says why it is a plain folder, which must not be filled.
	unmounted error
}

func mountDisk(dir string) disk {
	d := disk{dir: dir, unmounted: os.Mkdir(dir, 0o755)}
	if os.Getenv(isolated) == "" {
		d.unmounted = errors.New("this system allows no private user and mount namespace")
	} else if d.unmounted == nil {
		d.unmounted = unix.Mount("soak", dir, "tmpfs", 0, "size=160m")
	}
	return d
}

func (d disk) unmount() {
	if d.unmounted == nil {
		_ = unix.Unmount(d.dir, unix.MNT_DETACH) // it ends with the namespace anyway
	}
}

// fill takes all free space, and soon takes what others give up, so that some writes get half-way.
func (d disk) fill() (release func() error, err error) {
	ballast, err := os.Create(filepath.Join(d.dir, "ballast"))
	if err != nil {
		return nil, err
	}
	zeros := make([]byte, 1<<20)
	topUp := func() (err error) {
		for err == nil {
			_, err = ballast.Write(zeros)
		}
		return err
	}
	if err := topUp(); !errors.Is(err, unix.ENOSPC) {
		return nil, err
	}
	over := make(chan struct{})
	var filling sync.WaitGroup
	filling.Go(func() {
		for {
			select {
			case <-over:
				return
			case <-time.After(250 * time.Millisecond):
				_ = topUp()
			}
		}
	})
	return func() error {
		close(over)
		filling.Wait()
		return errors.Join(ballast.Close(), os.Remove(ballast.Name()))
	}, nil
}
