package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a shell in a job object. Windows ends the job's processes when its
// last handle closes, which our own death does too.
type tree struct {
	shell *exec.Cmd
	job   windows.Handle
}

func start(spec Spec, output *os.File) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{shell: shellCommand(spec.Command), job: job}
	t.shell.Dir = spec.Dir
	t.shell.Env = append(t.shell.Environ(), spec.Env...)
	t.shell.Stdout, t.shell.Stderr = output, output
	// It starts suspended, so that it can start nothing before it is in the job.
	t.shell.SysProcAttr.CreationFlags = windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW
	if err := t.shell.Start(); err != nil {
		t.end()
		return nil, err
	}
	if err := t.confine(); err != nil {
		t.end()
		return nil, errors.Join(err, t.shell.Process.Kill(), t.shell.Process.Release())
	}
	return t, nil
}

// shellCommand prefers Git's bash, in which the agent tried its commands. The
// bash on the PATH may be that of WSL.
func shellCommand(line string) *exec.Cmd {
	if git, err := exec.LookPath("git"); err == nil {
		if bash, err := exec.LookPath(filepath.Join(git, "..", "..", "bin", "bash.exe")); err == nil {
			cmd := exec.Command(bash, "-c", line)
			cmd.SysProcAttr = &syscall.SysProcAttr{}
			return cmd
		}
	}
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

// confine puts the suspended shell into the job and lets it run.
func (t *tree) confine() error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(t.shell.Process.Pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	if err := windows.AssignProcessToJobObject(t.job, handle); err != nil {
		return err
	}
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (t *tree) wait() int {
	_ = t.shell.Wait() // the state says all
	return t.shell.ProcessState.ExitCode()
}

func (t *tree) end() {
	_ = windows.TerminateJobObject(t.job, 1)
	_ = windows.CloseHandle(t.job)
}
