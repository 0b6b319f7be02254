package parsers_test

import (
	"testing"

	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/languages/languagestest"
)

func TestEachLanguageHasAParserOrOptsOut(t *testing.T) {
	languagestest.CheckSlot(t, languages.Parser, "Parser", "add a folder under lang/ and list it in parsers.go", func(l *languages.Language) bool {
		file := "a" + l.Extensions[0]
		parser := parsers.For(file)
		return parser != nil && parser.Grammar(file) != nil && parser.Extract != nil && parser.Rules != nil
	})
}

func TestEachLanguageHasAGrammarOrOptsOut(t *testing.T) {
	languagestest.CheckSlot(t, languages.Grammar, "Grammar", "list it in lang/declarations", func(l *languages.Language) bool {
		return parsers.ExtractorFor("a"+l.Extensions[0]) != nil
	})
}
