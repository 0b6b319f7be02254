// Package golang reads Go and resolves its names.
package golang

import (
	"embed"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/golang"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/languages"
)

//go:embed extract*.go
var source embed.FS

// Language is the parser and resolver that lang/parsers lists.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Language: &languages.Go,
		Grammar:  grammar,
		Prepare:  prepare,
		Skeleton: skeleton,
		Extract:  extract,
		Source:   &source,
	},
	Rules:   newRules,
	Private: code.IsImport,
}

func grammar(string) *sitter.Language { return golang.GetLanguage() }
