//go:build !linux

package indexer

// giveWay does nothing here: background work keeps to one core, at normal priority.
func giveWay() {}
