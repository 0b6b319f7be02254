// Package javascript reads JavaScript, TypeScript and their JSX dialects, and
// resolves their names.
package javascript

import (
	"embed"
	"path/filepath"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/languages"
)

//go:embed extract*.go
var source embed.FS

// Language is the parser and resolver that lang/parsers lists.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Language: &languages.JavaScript,
		Grammar:  grammar,
		Prepare:  prepare,
		Extract:  extract,
		Source:   &source,
	},
	Rules: newRules,
}

func grammar(path string) *sitter.Language {
	switch {
	case strings.EqualFold(filepath.Ext(path), ".tsx"):
		return tsx.GetLanguage()
	case languages.IsTypeScript(path):
		return typescript.GetLanguage()
	}
	return javascript.GetLanguage()
}
