// Package php reads PHP and resolves its names.
//
// The extractor qualifies every class and function name by the file's namespace
// and imports, as PHP's compiler does. The rules then look for the full name in
// the file, among the built-ins, through Composer's maps and in the project.
package php

import (
	"embed"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/php"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/languages"
)

//go:embed extract*.go
var source embed.FS

// Language is the parser and resolver that lang/parsers lists.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Language: &languages.PHP,
		Grammar:  grammar,
		FoldCase: true,
		Prepare:  prepare,
		Foresee:  foresee,
		Extract:  extract,
		Source:   &source,
	},
	Rules:   newRules,
	Private: code.IsImport,
}

func grammar(string) *sitter.Language { return php.GetLanguage() }

// foresee adds loaderWord to every file that might load another or need a host.
func foresee(text string, announce func(topic, name string)) {
	for _, word := range code.Words(text) {
		for _, loader := range [...]string{"require", "include", "include_once", "defined"} {
			if strings.EqualFold(word, loader) {
				announce("", loaderWord)
			}
		}
	}
}
