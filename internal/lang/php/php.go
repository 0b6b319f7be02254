// Package php reads PHP and resolves its names.
//
// The extractor qualifies every class and function name by the file's namespace
// and imports, as PHP's compiler does. The rules then look for the full name in
// the file, among the built-ins, through Composer's maps and in the project.
package php

import (
	"embed"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

//go:embed extract*.go
var source embed.FS

// Language is PHP's line in the table of languages.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Name:       "php",
		Extensions: []string{".php", ".phtml"},
		FoldCase:   true,
		Prepare:    prepare,
		Extract:    extract,
		Source:     &source,
	},
	Rules: newRules,
}
