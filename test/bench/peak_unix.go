//go:build unix

package main

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

func peakBytes(state *os.ProcessState) (int64, error) {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0, errors.New("the system reported no resource usage")
	}
	peak := int64(usage.Maxrss) //nolint:unconvert // 32 bits wide on some systems
	if runtime.GOOS == "darwin" {
		return peak, nil
	}
	return peak * 1024, nil
}
