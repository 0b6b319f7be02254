//go:build !linux

package indexer

// lowerPriority does nothing on this system. Background work still uses only one core.
func lowerPriority() {}
