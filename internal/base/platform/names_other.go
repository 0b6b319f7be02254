//go:build !darwin

package platform

// Composed spells a file's name as git does, which here is as it is.
func Composed(name string) string { return name }
