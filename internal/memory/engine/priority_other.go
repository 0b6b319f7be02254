//go:build !linux

package engine

// giveWay does nothing here: background work keeps to one core, at normal priority.
func giveWay() {}
