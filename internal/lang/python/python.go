// Package python reads Python and resolves its names.
package python

import (
	"embed"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

//go:embed extract*.go
var source embed.FS

// Language is Python's line in the table of languages.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Name:       "python",
		Extensions: []string{".py", ".pyi", ".pyw"},
		Extract:    extract,
		Source:     &source,
	},
	Rules: newRules,
}
