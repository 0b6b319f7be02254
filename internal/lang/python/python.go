// Package python reads Python and resolves its names.
package python

import (
	"embed"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/python"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/languages"
)

//go:embed extract*.go
var source embed.FS

// Language is the parser and resolver that lang/parsers lists.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Language: &languages.Python,
		Grammar:  grammar,
		Foresee:  foresee,
		Extract:  extract,
		Source:   &source,
	},
	Rules: newRules,
}

func grammar(string) *sitter.Language { return python.GetLanguage() }
