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
		Foresee:  foresee,
		Extract:  extract,
		Source:   &source,
	},
	Rules:   newRules,
	Private: isPrivate,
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

// foresee adds globalObject to a file that may give it members under one of its other names.
func foresee(text string, announce func(topic, name string)) {
	for at, word := range code.Words(text) {
		if after := text[at+len(word):]; word == "window" || word == "global" || word == "self" {
			if !strings.HasPrefix(after, ".") || strings.HasPrefix(after, ".prototype") || strings.HasPrefix(after, ".constructor") {
				announce("", globalObject)
			}
		}
	}
}

// isPrivate reports whether a definition is a top-level name that its module does not export.
func isPrivate(def *code.Def) bool {
	root := def.File.Root
	return def.Parent == root && root.Has(flagESM) && isLexical(def) && !def.Has(flagExported) && !isDeclaration(def.File.Path) &&
		def.Kind != code.Module && def.Kind != code.Extension && def.Name != globalBlock
}
