package packages

import (
	"slices"
	"strings"
)

// tableRow returns the words after key in a table of one key a line.
func tableRow(table, key string) []string {
	_, row, found := strings.Cut("\n"+tableText(table), "\n"+key+" ")
	if !found {
		return nil
	}
	row, _, _ = strings.Cut(row, "\n")
	return strings.Fields(row)
}

// distributionsOf lists the distributions known to provide a top-level module
// under another name, the usual one first.
func distributionsOf(module string) []string { return tableRow("known/python-modules.txt", module) }

// namedAfter reports whether a normalised distribution name is the module's, give
// or take the usual decoration: python-dateutil, PyJWT, psycopg2-binary, discord.py.
func namedAfter(distribution, module string) bool {
	squash := func(name string) string { return strings.Join(words(strings.ToLower(name)), "") }
	module = squash(module)
	parts := words(distribution)
	for _, name := range []string{strings.Join(parts, ""), strings.Join(slices.DeleteFunc(parts, isDecoration), "")} {
		bare := strings.TrimRight(name, "0123456789")
		for _, form := range []string{name, bare, strings.TrimPrefix(name, "py"), strings.TrimPrefix(bare, "py"), strings.TrimSuffix(name, "py")} {
			if form == module {
				return true
			}
		}
	}
	return false
}

func isDecoration(word string) bool {
	switch word {
	case "python", "python3", "py", "py3", "django", "types", "stubs", "binary", "bin", "cpu", "gpu", "headless",
		"nightly", "client", "sdk", "api", "lib", "core", "base", "slim", "lite", "ng", "ce", "apache":
		return true
	}
	return false
}
