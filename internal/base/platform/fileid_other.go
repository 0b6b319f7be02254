//go:build !linux && !darwin && !windows

package platform

// Identify returns zero values, so that a folder is known by its path alone.
func Identify(string) (id FileID, device string) { return FileID{}, "" }
