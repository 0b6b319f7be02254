// Package rust reads Rust and resolves its names.
package rust

import (
	"embed"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

//go:embed extract*.go
var source embed.FS

// Language is Rust's line in the table of languages.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Name:       "rust",
		Extensions: []string{".rs"},
		Prepare:    prepare,
		Extract:    extract,
		Source:     &source,
	},
	Rules: newRules,
}
