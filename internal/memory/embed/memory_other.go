//go:build !linux

package embed

// dropLibraryPages leaves the runtime's code to the system.
func dropLibraryPages() {}
