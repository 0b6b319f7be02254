package indexer

import (
	"runtime"
	"syscall"
)

// giveWay lowers the priority of the calling goroutine for the rest of its life.
// Its thread ends with it, since a priority cannot be raised again.
func giveWay() {
	runtime.LockOSThread()
	if thread := syscall.Gettid(); thread != syscall.Getpid() {
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, thread, 10) // at worst it runs as before
	} else {
		runtime.UnlockOSThread() // the main thread never ends
	}
}
