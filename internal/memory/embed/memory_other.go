//go:build !linux

package embed

// dropLibraryPages does nothing on this system.
func dropLibraryPages() {}
