// Package rust reads Rust and resolves its names.
package rust

import (
	"embed"
	"slices"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/rust"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/project/languages"
)

//go:embed extract*.go
var source embed.FS

// Language is the parser and resolver that lang/parsers lists.
var Language = resolve.Language{
	Extractor: code.Extractor{
		Language: &languages.Rust,
		Grammar:  grammar,
		Prepare:  prepare,
		Skeleton: skeleton,
		Extract:  extract,
		Source:   &source,
	},
	Rules:   newRules,
	Private: isPrivate,
}

func grammar(string) *sitter.Language { return rust.GetLanguage() }

// isPrivate reports whether a definition can be seen only inside a module whose modules are all in the same file.
func isPrivate(def *code.Def) bool {
	module := moduleOf(def.Parent)
	if slices.ContainsFunc(module.Members(), func(member *code.Def) bool { return member.Kind == code.Module && member.Has(inFile) }) {
		return false
	}
	ofTrait := def.Parent.Kind == code.Trait || (def.Parent.Kind == code.Extension && def.Parent.Has(traitImpl))
	return !def.Has(public) && !ofTrait && def.Kind != code.Extension && def.Name != macroMark
}
