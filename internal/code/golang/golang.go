// Package golang reads Go and resolves its names.
package golang

import "chainguard/internal/code/resolve"

// Language is Go's line in the table of languages.
var Language resolve.Language
