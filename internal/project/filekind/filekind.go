// Package filekind tells by its path what a file is for. Paths are relative, with "/".
package filekind

import (
	"path"
	"strings"
)

// IsSource reports whether a file is program text.
func IsSource(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".go", ".py", ".pyi", ".php", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".rs", ".cs",
		".java", ".kt", ".scala", ".rb", ".c", ".h", ".cc", ".cpp", ".hpp", ".swift", ".dart", ".ex", ".exs",
		".vue", ".svelte", ".sh", ".bash", ".sql", ".lua", ".pl", ".fs", ".zig", ".snap":
		return true
	}
	return false
}

// IsCode reports whether a change to the file could change what tests show.
// Everything counts but prose, pictures, reports and the agent's own bookkeeping.
func IsCode(file string) bool {
	if inFolder(file, "testdata", "fixtures", "__fixtures__", "__snapshots__", "templates") {
		return true
	}
	if strings.HasPrefix(file, ".claude/") || strings.HasPrefix(file, ".chainguard/") || IsBoard(file) {
		return false
	}
	name := strings.ToLower(path.Base(file))
	switch path.Ext(name) {
	case ".md", ".markdown", ".rst", ".adoc", ".log", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf":
		return false
	case ".txt":
		return name == "cmakelists.txt" || IsTest(file) || strings.Contains(strings.ToLower(file), "requirements") || strings.HasPrefix(name, "constraints")
	}
	switch name {
	case "license", "licence", "copying", "notice", "authors", "readme", "changelog", "codeowners",
		".gitignore", ".editorconfig", ".mailmap", "coverage.xml", "junit.xml", "lcov.info":
		return false
	}
	return true
}

// IsReport reports whether a file is of a kind that programs write as they run.
func IsReport(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".log", ".out", ".trx", ".lcov", ".prof", ".db", ".sqlite", ".sqlite3", ".cache":
		return true
	}
	return inFolder(file, "coverage", "test-results", "testresults", "reports", "target", "obj")
}

// IsLock reports whether a package manager writes the file.
func IsLock(file string) bool {
	switch path.Base(file) {
	case "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock",
		"composer.lock", "go.sum", "go.work.sum", "Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock",
		"pylock.toml", "packages.lock.json", "Gemfile.lock", "mix.lock", "pubspec.lock", ".terraform.lock.hcl":
		return true
	}
	return false
}

// IsTest reports whether a file is a test or lies among tests.
func IsTest(file string) bool {
	_, named := TestSubject(file)
	return named || inFolder(file, "test", "tests", "__tests__", "spec", "testdata", "__snapshots__", "e2e")
}

// TestSubject returns the name of what a test file is about: "cart" for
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
	if subject, ok := strings.CutPrefix(stem, "test_"); ok {
		return subject, true
	}
	for _, suffix := range []string{"_test", "_tests", "_spec", "-test", "Tests", "Test"} {
		if subject, ok := strings.CutSuffix(stem, suffix); ok && subject != "" {
			return subject, true
		}
	}
	return stem, stem == "tests"
}

func inFolder(file string, names ...string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		folder = folder[strings.LastIndexByte(folder, '.')+1:] // Shop.Tests
		for _, name := range names {
			if folder == name {
				return true
			}
		}
	}
	return false
}
