package hook

import (
	"os"
	"runtime/debug"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"
)

// crashRead stays pending for as long as the process lives.
var crashRead struct {
	overlapped windows.Overlapped
	first      [1]byte
}

// surviveCrashes keeps a fatal runtime error from exiting 2, which would block the
// tool call. Windows has no signal to end the process with, and no Go code runs by then. So the
// crash report goes to a pipe, and its first byte makes the system call ExitProcess(0).
// The pipe has no buffer, so the runtime blocks before it reaches its own exit.
func surviveCrashes() {
	debug.SetTraceback("crash") // a crash in C then exits with its exception's code
	name := windows.StringToUTF16Ptr(`\\.\pipe\chainguard-crash-` + strconv.Itoa(os.Getpid()))
	pipe, err := windows.CreateNamedPipe(name, windows.PIPE_ACCESS_INBOUND|windows.FILE_FLAG_OVERLAPPED|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_REJECT_REMOTE_CLIENTS, 1, 0, 0, 0, nil)
	if err != nil {
		return
	}
	writer, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return
	}
	report := os.NewFile(uintptr(writer), "crash report")
	defer report.Close() // the runtime keeps a copy
	if crashRead.overlapped.HEvent, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return
	}
	_ = windows.ReadFile(pipe, crashRead.first[:], nil, &crashRead.overlapped) // it reports that it is pending
	if debug.SetCrashOutput(report, debug.CrashOptions{}) != nil {
		return
	}
	const exitStatus = 0
	var wait windows.Handle
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	if registered, _, _ := kernel.NewProc("RegisterWaitForSingleObject").Call(uintptr(unsafe.Pointer(&wait)),
		uintptr(crashRead.overlapped.HEvent), kernel.NewProc("ExitProcess").Addr(), exitStatus, windows.INFINITE, 0); registered == 0 {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{}) // a crash would wait for ever
	}
}
