package indexer

import (
	"runtime"
	"syscall"
)

// lowerPriority lowers the priority of the calling goroutine for the rest of its life. The goroutine stays locked
// to its thread so that the thread ends with it, since a priority cannot be raised again.
func lowerPriority() {
	runtime.LockOSThread()
	if thread := syscall.Gettid(); thread != syscall.Getpid() {
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, thread, 10) // on failure it keeps its normal priority
	} else {
		runtime.UnlockOSThread() // the main thread never ends
	}
}
