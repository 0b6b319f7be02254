//go:build !darwin

package platform

// Composed returns name unchanged. Only on macOS does git normalise file names.
func Composed(name string) string { return name }
