// Package csharp reads C# and resolves its names.
package csharp

import (
	"embed"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

//go:embed extract*.go
var source embed.FS

// Language is C#'s line in the table of languages.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Name:       "csharp",
		Extensions: []string{".cs"},
		Prepare:    prepare,
		Extract:    extract,
		Source:     &source,
	},
	Rules: newRules,
}
