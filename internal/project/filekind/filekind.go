// Package filekind classifies a file by its path. Paths are relative, with "/".
package filekind

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

// IsSource reports whether a file is source code, or a snapshot that tests compare with.
func IsSource(file string) bool {
	return languages.For(file) != nil || strings.EqualFold(path.Ext(file), ".snap")
}

// IsProgram reports whether a file is source code, a template, a style sheet or a build script: text that can have a syntax error.
func IsProgram(file string) bool {
	const others = " .astro .bat .clj .cmake .cshtml .css .cu .ejs .elm .erb .erl .gradle .graphql .groovy .haml .hbs .hs .html .j2 .jinja" +
		" .jl .jsp .kts .less .liquid .m .ml .mm .nix .prisma .proto .ps1 .r .razor .sass .scss .sol .tf .twig .vb" +
		" dockerfile makefile cmakelists.txt "
	name := strings.ToLower(path.Base(file))
	return languages.For(file) != nil || strings.Contains(others, " "+name+" ") || strings.Contains(others, " "+path.Ext(name)+" ")
}

// IsCode reports whether a change to the file could change what tests show. Data that code may read counts.
// Prose, images, reports and the files of trackers and agents do not.
func IsCode(file string) bool {
	if inFolder(file, "testdata", "fixtures", "__fixtures__", "__snapshots__", "templates") {
		return true
	}
	if IsTracker(file) || belongsToAgent(file) {
		return false
	}
	name := strings.ToLower(path.Base(file))
	switch name {
	case ".gitignore", ".editorconfig", ".mailmap", "codeowners", "coverage.xml", "junit.xml", "lcov.info":
		return false
	}
	switch extension := path.Ext(name); {
	case extension == ".log":
		return false
	case (extension == "" || extension == ".txt") && isToolNote(file):
		return false
	case extension == "":
		return !hasProseName(name)
	case extension == ".txt":
		return !hasProseName(name) && (!inFolder(file, "docs", "doc", "notes") || listsPackages(file))
	case IsProse(file) || slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}, extension):
		return !hasProseName(name) && !inFolder(file, "docs", "doc") &&
			inFolder(file, "data", "prompts", "resources", "golden", "expected", "snapshots", "test_data", "test-data")
	}
	return true
}

// isToolNote reports whether a plain text file is in a tool's hidden folder, where agents keep drafts such as a commit message.
// A file named config there, as in .cargo and .bundle, does change a build.
func isToolNote(file string) bool {
	return strings.HasPrefix(file, ".") && strings.Contains(file, "/") && path.Base(file) != "config" && !listsPackages(file)
}

// IsProse reports whether a file has the extension of a document.
func IsProse(file string) bool {
	return slices.Contains([]string{".md", ".markdown", ".rst", ".adoc", ".txt"}, strings.ToLower(path.Ext(file)))
}

// hasProseName reports whether a lower-case name, such as license-mit or release_notes.txt, is one that only people read.
func hasProseName(name string) bool {
	parts := strings.FieldsFunc(strings.TrimSuffix(name, path.Ext(name)), func(r rune) bool { return strings.ContainsRune("-_. ", r) })
	if len(parts) == 0 || listsPackages(name) {
		return false
	}
	anywhere := []string{"readme", "license", "licence", "changelog", "notes", "todo"}
	whole := []string{"copying", "notice", "authors", "contributors", "contributing", "changes", "news", "summary", "plan", "llms"}
	return slices.Contains(anywhere, parts[0]) || slices.Contains(anywhere, parts[len(parts)-1]) ||
		(len(parts) == 1 && slices.Contains(whole, parts[0]))
}

func listsPackages(file string) bool {
	manifest, _ := languages.ManifestFor(file)
	return manifest != nil || strings.Contains(strings.ToLower(file), "requirements")
}

// IsReport reports whether a file is of a kind that programs write as they run.
func IsReport(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".log", ".out", ".trx", ".lcov", ".prof", ".db", ".sqlite", ".sqlite3", ".cache":
		return true
	}
	return inFolder(file, "coverage", "test-results", "testresults", "reports", "target", "obj")
}

// IsLock reports whether a file is a package manager's lock file.
func IsLock(file string) bool {
	return languages.IsLock(file) || path.Base(file) == ".terraform.lock.hcl"
}

// IsTest reports whether a file is a test or is in a folder of tests.
func IsTest(file string) bool {
	_, named := TestSubject(file)
	return named || inFolder(file, "test", "tests", "__tests__", "spec", "testdata", "__snapshots__", "e2e")
}

// IsFixture reports whether the file is where projects keep input for their tests.
func IsFixture(file string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		switch strings.Trim(folder, "_") {
		case "testdata", "test-data", "test_data", "fixtures", "fixture", "testfixtures", "test-fixtures", "snapshots", "compile-fail":
			return true
		}
	}
	return false
}

// TestSubject returns the name of what a test file tests: "cart" for
// cart_test.go, test_cart.py and cart.spec.ts, "Cart" for CartTest.php. For
// other files it is the bare name, and named is false.
func TestSubject(file string) (subject string, named bool) {
	name := path.Base(file)
	for _, marker := range []string{".test.", ".spec.", ".cy."} {
		if before, _, ok := strings.Cut(name, marker); ok {
			return before, true
		}
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	if !IsSource(file) {
		return stem, false
	}
	// These names mark a test in any language, even where its runners do not look for them.
	patterns := []string{"test_*", "*_test", "*_tests", "*_spec", "*-test", "*Tests", "*Test"}
	if language := languages.For(file); language != nil {
		patterns = append(patterns, language.Tests.Names...)
	}
	for _, pattern := range patterns {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		if wild && languages.Match(pattern, stem) && len(stem) > len(prefix)+len(suffix) {
			return stem[len(prefix) : len(stem)-len(suffix)], true
		}
	}
	return stem, stem == "tests"
}

func inFolder(file string, names ...string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		folder = folder[strings.LastIndexByte(folder, '.')+1:] // Shop.Tests
		if slices.Contains(names, folder) {
			return true
		}
	}
	return false
}
