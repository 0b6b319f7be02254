// Package languages is the one table of programming languages: how their files,
// manifests, tests and dependency folders are named. Every other package derives
// its lists from here. The table is static data, so importing it costs nothing at start-up.
//
// To add a language, add a row to table.go and list it in [All]. The tests then name
// each slot that the row must fill or list in [Language.Lacks].
package languages

import (
	"path"
	"slices"
	"strings"
)

// A Language is one row of the table. Compare languages by pointer.
type Language struct {
	Name string

	// Extensions are in lower case, with the dot. The first is the usual one.
	Extensions []string

	// Comments are the marks that start a comment.
	Comments []string

	// Manifests are the files that declare a project in this language.
	Manifests []Manifest

	// DependencyDirs are the folders in a project that hold installed packages.
	DependencyDirs []string

	// Caches are files and folders that only tools write, as patterns for [Match].
	Caches []string

	// Generated matches the lower-case names of source files that tools write.
	Generated []string

	Tests Tests

	// Routes is a regular expression for code that declares an HTTP route or handles a request.
	Routes string

	// TableMarks are texts that show that a file declares database tables to an ORM.
	TableMarks []string

	// Lacks lists the slots that are left empty on purpose.
	Lacks Slot

	// The fields below are optional.

	// Aliases are other names for the language, in lower case.
	Aliases []string

	// Interpreters are the programs that a "#!" line may name.
	Interpreters []string

	// LintConfigs are patterns for [Match] on the lower-case names of the config files of linters and type checkers.
	LintConfigs []string

	// RoutePaths matches the paths, with a leading "/", of files that a framework serves because of where they are.
	RoutePaths string

	// Host is the language whose manifests and test runners this one uses, as Vue uses JavaScript's.
	Host *Language
}

// A Manifest is a file that declares a project or its dependencies.
type Manifest struct {
	// Name is a pattern for [Match].
	Name string

	// Locks are the lock files that package managers write for it.
	Locks []string

	// ConfiguresChecks says that the file can also hold scripts, or settings for test runners and linters.
	ConfiguresChecks bool

	// WorkspaceLock says that the lock file may be in a parent folder.
	WorkspaceLock bool

	// LockedKeys are the dotted JSON or TOML keys whose values the lock file depends on.
	LockedKeys []string

	// LockedLines does the same for other formats. It is a regular expression
	// whose first group is the part of a trimmed line that the lock file depends on.
	LockedLines string
}

// Tests says how a language's test runners find tests.
type Tests struct {
	// Names are patterns for [Match] on a file's name without its extension.
	// The "*" stands for the name of what is tested.
	Names []string

	// Folders hold tests at any depth, whatever the files are called.
	Folders []string

	// Inline are texts that mark a test in an ordinary source file.
	Inline []string

	// A function is a test if its name matches Function, or one of its attributes or
	// comments matches Annotation. Both are regular expressions.
	Function, Annotation string

	// Calls says that tests are also declared by calls, such as it("...") and describe("...").
	Calls bool

	// Skip is a regular expression for a decorator, attribute or assignment that keeps a test from running.
	Skip string

	// SkipCall is a regular expression for the name of a function that ends a test without failing it.
	SkipCall string

	// Assert is a regular expression for what an assertion's name starts with, where that is not "assert" or "expect".
	Assert string

	// Configs are patterns for [Match] on the lower-case names of the config files of
	// coverage tools, and of test tools that lang/runner does not describe.
	Configs []string
}

// A Slot is something that each language must have or declare in [Language.Lacks].
type Slot uint

// The slots. Those up to TableMarks are fields of [Language]. The others need code
// in another package, whose tests check them with languagestest.CheckSlot.
const (
	Comments Slot = 1 << iota
	Manifests
	DependencyDirs
	Caches
	Generated
	TestFiles
	Routes
	TableMarks

	Grammar      // lang/parsers: syntax trees and outlines
	Parser       // lang/parsers: symbols, columns and metrics
	SyntaxCheck  // check/syntax
	PackageCheck // check/packages
	WeakenCheck  // check/weaken
	TestRunner   // lang/runner
)

// ID is the name in results and in the names of cache files: "python", "csharp".
func (l *Language) ID() string {
	return strings.NewReplacer("#", "sharp", "+", "p").Replace(strings.ToLower(l.Name))
}

// Has reports whether the language fills a slot.
func (l *Language) Has(slot Slot) bool { return l != nil && l.Lacks&slot == 0 }

// For returns the language of a file, or nil.
func For(file string) *Language { return lookups().byExtension[strings.ToLower(path.Ext(file))] }

// Named returns the language with this name, alias or extension (without the dot), or nil.
func Named(name string) *Language {
	name = strings.ToLower(name)
	for _, language := range All {
		if strings.EqualFold(language.Name, name) || language.ID() == name || slices.Contains(language.Aliases, name) {
			return language
		}
	}
	return For("." + name)
}

// NamesWith lists the names of the languages that fill a slot, for messages.
func NamesWith(slot Slot) string {
	var names []string
	for _, language := range All {
		if language.Has(slot) {
			names = append(names, language.Name)
			if language == &JavaScript {
				names = append(names, "TypeScript")
			}
		}
	}
	return strings.Join(names, ", ")
}

// IsTypeScript reports whether a file is in the typed dialect of [JavaScript].
func IsTypeScript(file string) bool {
	return JavaScript.Owns(file) && strings.Contains(strings.ToLower(path.Ext(file)), "ts")
}

// Owns reports whether a file is in this language.
func (l *Language) Owns(file string) bool { return l != nil && For(file) == l }

// Toolchain returns the language whose manifests and test runners apply: the Host if there is one, else l.
func (l *Language) Toolchain() *Language {
	if l != nil && l.Host != nil {
		return l.Host
	}
	return l
}

// IsTestFile reports whether the language's test runners would find the file by its path.
// It is stricter than filekind.IsTest, which also accepts helpers and test data.
func (l *Language) IsTestFile(file string) bool {
	if !l.Owns(file) {
		return false
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return matchAny(l.Tests.Names, stem) || anyFolder(file, func(name string) bool { return matchAny(l.Tests.Folders, name) })
}

// HasInlineTests reports whether source text holds a test, in a language that keeps tests beside the code.
func (l *Language) HasInlineTests(text string) bool {
	return l != nil && slices.ContainsFunc(l.Tests.Inline, func(mark string) bool { return strings.Contains(text, mark) })
}

// ManifestFor returns the manifest that a file is, and its language. Both are nil for any other file.
func ManifestFor(file string) (*Manifest, *Language) {
	name := path.Base(file)
	for _, language := range All {
		for i := range language.Manifests {
			if Match(language.Manifests[i].Name, name) {
				return &language.Manifests[i], language
			}
		}
	}
	return nil, nil
}

// IsLock reports whether a file is the lock file of some language's manifest.
func IsLock(file string) bool { return lookups().locks.has(path.Base(file)) }

// IsDependencyDir reports whether a folder of this name holds installed packages in some language.
func IsDependencyDir(name string) bool { return lookups().dependencyDirs.has(name) }

// InDependencyDir reports whether a file is below a folder of installed packages. A plain word
// counts only at the top or for the file's own language: app/vendor/page.tsx is the project's code.
func InDependencyDir(file string) bool {
	own := For(file).Toolchain()
	return anyFolder(file, func(name string) bool {
		if !IsDependencyDir(name) {
			return false
		}
		isPlainWord := !strings.ContainsAny(name, "._-")
		return !isPlainWord || strings.HasPrefix(file, name+"/") || (own != nil && slices.Contains(own.DependencyDirs, name))
	})
}

// IsCache reports whether only tools write a file or folder of this name.
func IsCache(name string) bool { return lookups().caches.has(name) }

// IsGenerated reports whether a source file's name shows that a tool wrote it.
func IsGenerated(file string) bool {
	language := For(file)
	return language != nil && matchAny(language.Generated, strings.ToLower(path.Base(file)))
}

// IsTestConfig reports whether a file is among some language's [Tests.Configs].
func IsTestConfig(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.ContainsFunc(All, func(l *Language) bool { return matchAny(l.Tests.Configs, name) })
}

// IsLintConfig reports whether a file configures some language's linter or type checker.
func IsLintConfig(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.ContainsFunc(All, func(l *Language) bool { return matchAny(l.LintConfigs, name) })
}

// Match reports whether a name fits a pattern, in which one "*" stands for any text.
func Match(pattern, name string) bool {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	if !wild {
		return name == pattern
	}
	rest, found := strings.CutPrefix(name, prefix)
	return found && strings.HasSuffix(rest, suffix)
}

func matchAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

func anyFolder(file string, match func(name string) bool) bool {
	for name := range strings.SplitSeq(path.Dir(file), "/") {
		if match(name) {
			return true
		}
	}
	return false
}
