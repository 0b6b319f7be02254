// Package parsers maps each language to the code that parses it and resolves its names.
//
// # Adding a parser
//
// Give the language a row in project/languages. Then add a folder beside lang/python,
// which is the example, and list it in this file. The folder holds:
//
//   - NAME.go: "var Language = resolve.Language{...}", which names the row and the
//     grammar, does no work at init, and has "//go:embed extract*.go" as its Source.
//   - extract*.go: a walk over tree.Node that calls the code.Builder. Print a node
//     to see its shape.
//   - rules.go: resolve.Rules, in a struct that embeds the *resolve.Resolver.
//   - Optional, for speed: the Extractor's Skeleton, the Language's Private, and Foresee.
//     Foresee is needed if the file can have a name that its text does not contain.
//   - Built-ins: toolchain.Find and Program.Table, and as a fallback an embedded
//     table that toolchain/gentable makes. code.FromTable describes the rows.
//   - testdata/*.txtar, and a test that calls symboltest.Run.
//
// The check, its messages, the caches, the index's freshness, the reverse check
// and the benchmark then work unchanged.
//
// # Extracting
//
// Every binding is a code.Def, and every Def is a scope: Define it, then walk its
// body with In. A local scope is a nameless Block or Function; where a later
// binding shadows an earlier one, open a new Block. Bind every name, even if its
// value is unknown (nil), and report later values with Assign. An import is a Def
// whose Value starts at code.ModuleNamed; if it binds all members it is named
// code.Wildcard. Members declared away from their type go in an Extension. Mark a
// Def Open if it may have members that cannot be seen. Visibility, exports and the
// like are flags from code.FirstLanguageFlag up; name spaces are Expr.Tag.
//
// Refer records a name to check. Only its last step is checked, so refer to a
// receiver separately. Guard and Narrow silence code that tests before it uses.
// Clear File.Broken only for errors known to hide nothing.
//
// An outline keeps the members of containers, the type parameters of anything, and
// their Flags, Type, Value and Bases. Whatever another file needs must be there.
//
// # Resolving
//
// A rule answers Found, Missing or the zero Answer, "cannot tell". Build answers
// with Own, Lexical, Wildcards, Inherited and Bound, and chain them with Or, which
// is Missing only if every link is. Read source only through Outline and List,
// which see the edit being checked. Definitions and Subclasses search the project; the
// check refreshes that index and asks again before it calls a name missing, so let
// a name absent from the index be Missing. A package or namespace that spans files
// is a Def of your own making, the same pointer each time, that your Member knows.
// Keep such Defs in the Rules, not in workspace.Shared: the edit differs between runs.
// StepRules adds steps such as await; PartRules adds partial classes and impl blocks.
package parsers

import (
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/component"
	"chainguard/internal/lang/csharp"
	"chainguard/internal/lang/declarations"
	"chainguard/internal/lang/golang"
	"chainguard/internal/lang/javascript"
	"chainguard/internal/lang/php"
	"chainguard/internal/lang/python"
	"chainguard/internal/lang/rust"
	"chainguard/internal/project/languages"
)

var all = []*resolve.Language{
	&csharp.Language,
	&golang.Language,
	&javascript.Language,
	&php.Language,
	&python.Language,
	&rust.Language,
}

// For returns the parser for a file's language, or nil. A component's scripts are JavaScript.
func For(path string) *resolve.Language {
	language := languages.For(path)
	if component.Is(path) {
		language = language.Host
	}
	for _, parser := range all {
		if parser.Language == language {
			return parser
		}
	}
	return nil
}

// ExtractorFor is [For] for those who need only trees and definitions, which more languages have.
func ExtractorFor(path string) *code.Extractor {
	if parser := For(path); parser != nil {
		return &parser.Extractor
	}
	for _, extractor := range declarations.Extractors {
		if extractor.Handles(path) {
			return extractor
		}
	}
	return nil
}

// All returns every parser.
func All() []*resolve.Language { return all }
