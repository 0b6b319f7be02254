package process

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a shell in a job object. Windows ends the job's processes when its
// last handle closes, which also happens if we are killed.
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
	t.shell.Env = spec.environment(t.shell.Environ())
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

// shellCommand prefers Git's bash, in which the agent tried its commands.
func shellCommand(line string) *exec.Cmd {
	if bash := gitBash(); bash != "" {
		// The line goes by a variable, as bash and Go read the quotes of a Windows command line differently.
		cmd := exec.Command(bash, "-c", "eval \"$CHAINGUARD_COMMAND\"")
		cmd.Env = append(os.Environ(), "CHAINGUARD_COMMAND="+line)
		cmd.SysProcAttr = &syscall.SysProcAttr{}
		return cmd
	}
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + forCmd(line) + `"`}
	return cmd
}

// gitBash finds Git's own. The bash on the PATH may be that of WSL.
func gitBash() string {
	places := []string{os.Getenv("CLAUDE_CODE_GIT_BASH_PATH")}
	if git, err := exec.LookPath("git"); err == nil {
		// git.exe is in Git\cmd or in Git\mingw64\bin.
		places = append(places, filepath.Join(git, `..\..\bin\bash.exe`), filepath.Join(git, `..\..\..\bin\bash.exe`))
	}
	for _, bash := range append(places, filepath.Join(os.Getenv("ProgramFiles"), `Git\bin\bash.exe`)) {
		if _, err := os.Stat(bash); err == nil && filepath.IsAbs(bash) {
			return bash
		}
	}
	return ""
}

// confine puts the suspended shell into the job and lets it run.
func (t *tree) confine() error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false,
		uint32(t.shell.Process.Pid))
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
	_ = t.shell.Wait() // ProcessState has the result
	return t.shell.ProcessState.ExitCode()
}

func (t *tree) end() {
	_ = windows.TerminateJobObject(t.job, 1)
	_ = windows.CloseHandle(t.job)
}
