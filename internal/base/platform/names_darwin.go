package platform

import "golang.org/x/text/unicode/norm"

// Composed normalises a file's name to NFC, as git does. macOS finds "é" as one character or
// as two, and lists whichever the file was made with.
func Composed(name string) string { return norm.NFC.String(name) }
