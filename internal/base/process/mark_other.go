//go:build unix && !linux

package process

// setMark does nothing: these systems have no mark that the watcher could read.
func setMark(int, uint64) {}
