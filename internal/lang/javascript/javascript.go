// Package javascript reads JavaScript, TypeScript and their JSX dialects, and
// resolves their names.
package javascript

import (
	"embed"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

//go:embed extract*.go
var source embed.FS

// Language is JavaScript's and TypeScript's line in the table of languages.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Name:       "javascript",
		Extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
		Prepare:    prepare,
		Extract:    extract,
		Source:     &source,
	},
	Rules: newRules,
}
