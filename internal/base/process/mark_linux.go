package process

import "golang.org/x/sys/unix"

// setMark makes the number the process's soft limit on file locks. Linux does
// not enforce that limit, every descendant inherits it, and it can be read
// without looking into anyone's environment. If this fails, daemons are missed.
func setMark(pid int, mark uint64) {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil {
		limit.Cur = mark
		_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &limit, nil)
	}
}
