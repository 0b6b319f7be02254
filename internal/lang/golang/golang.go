// Package golang reads Go and resolves its names.
package golang

import (
	"embed"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

//go:embed extract*.go
var source embed.FS

// Language is Go's line in the table of languages.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Name:       "go",
		Extensions: []string{".go"},
		Prepare:    prepare,
		Extract:    extract,
		Source:     &source,
	},
	Rules: newRules,
}
