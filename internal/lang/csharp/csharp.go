// Package csharp reads C# and resolves its names.
package csharp

import (
	"embed"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/csharp"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/languages"
)

//go:embed extract*.go
var source embed.FS

// Language is the parser and resolver that lang/parsers lists.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Language: &languages.CSharp,
		Grammar:  grammar,
		Prepare:  prepare,
		Foresee:  foresee,
		Extract:  extract,
		Source:   &source,
	},
	Rules:   newRules,
	Private: code.IsImport,
}

func grammar(string) *sitter.Language { return csharp.GetLanguage() }
