// Package declarations reads the languages whose names are not resolved. It gives their
// syntax trees, and a model that has only their types, functions and constants.
package declarations

import (
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/swift"

	"chainguard/internal/lang/code"
	"chainguard/internal/project/languages"
)

// Extractors are those that lang/parsers lists. C is read as C++, since a ".h" file may be either.
var Extractors = []*code.Extractor{
	{Language: &languages.Java, Extract: extract, Grammar: func(string) *sitter.Language { return java.GetLanguage() }},
	{Language: &languages.Kotlin, Extract: extract, Grammar: func(string) *sitter.Language { return kotlin.GetLanguage() }},
	{Language: &languages.Ruby, Extract: extract, Grammar: func(string) *sitter.Language { return ruby.GetLanguage() }},
	{Language: &languages.Swift, Extract: extract, Grammar: swiftGrammar, Prepare: prepareSwift},
	{Language: &languages.C, Extract: extract, Grammar: cppGrammar},
	{Language: &languages.CPP, Extract: extract, Grammar: cppGrammar},
}

func swiftGrammar(string) *sitter.Language { return swift.GetLanguage() }

func cppGrammar(string) *sitter.Language { return cpp.GetLanguage() }
