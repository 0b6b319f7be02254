package runner

import (
	"path/filepath"
	"slices"
	"strings"
)

func isTestScript(file string) bool {
	base := filepath.Base(file)
	return !strings.HasPrefix(file, "-") && isTestName(strings.TrimSuffix(base, filepath.Ext(base)))
}

func nameWords(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(":-_./", r) })
}

// isTestName reports whether a script or target is named for running tests,
// and not, like test:types or clean-test, for a chore around them.
func isTestName(name string) bool {
	return !isChore(name) && slices.ContainsFunc(nameWords(name), func(word string) bool { return listed(testWords+" e2e", word) })
}

const testWords = "test tests runtest runtests unittest unittests"

func isChore(name string) bool {
	return slices.ContainsFunc(nameWords(name), func(word string) bool {
		return listed(`lint linters eslint type types typing typecheck typescript tsc format fmt prettier style build setup clean install deps
			mypy flake8 ruff docs commit harness server fixtures seed gen generate create helper helpers`, word)
	})
}

// namesAllTests reports whether a name is that of the whole suite, as test:ci and run_tests are, and test:smoke is not.
func namesAllTests(name string) bool {
	return isTestName(name) && !slices.ContainsFunc(nameWords(name), func(word string) bool {
		return !listed(testWords+" run all full ci cov cover coverage", word)
	})
}
