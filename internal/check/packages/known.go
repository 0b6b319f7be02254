package packages

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"chainguard/internal/lang/manifest"
)

// The tables in known/ are edited directly; genstandard writes those in standard/.
//
//go:embed known/*.txt standard/*.txt
var tables embed.FS

var openTables sync.Map

// tableText returns an embedded table without its leading comment, between two line ends.
func tableText(name string) string {
	if text, ok := openTables.Load(name); ok {
		return text.(string)
	}
	raw, err := tables.ReadFile(name)
	if err != nil {
		panic(err) // The names are constants, and the tests read each table.
	}
	text := "\n" + string(raw)
	for strings.HasPrefix(text, "\n#") {
		text = text[1+strings.IndexByte(text[1:], '\n'):]
	}
	openTables.Store(name, text)
	return text
}

// tableRow returns the words after key in a table of one key a line.
func tableRow(table, key string) []string {
	_, row, _ := strings.Cut(tableText(table), "\n"+key+" ")
	row, _, _ = strings.Cut(row, "\n")
	return strings.Fields(row)
}

// namespaceRow returns the row of the longest key that a qualified name starts with.
func namespaceRow(table, name, separator string) []string {
	for ; name != ""; name = name[:max(0, strings.LastIndex(name, separator))] {
		if row := tableRow(table, name); len(row) > 0 {
			return row
		}
	}
	return nil
}

// anyMatches reports whether name is one of the patterns, in which a closing * stands for any ending.
func anyMatches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return name == pattern || (open && strings.HasPrefix(name, prefix))
	})
}

// isStandard reports whether a toolchain's standard library has that name.
func isStandard(toolchain, name string) bool {
	return strings.Contains(tableText("standard/"+toolchain+".txt"), "\n"+name+"\n")
}

func standardNames(toolchain string) []string {
	return strings.Fields(tableText("standard/" + toolchain + ".txt"))
}

// knownNames returns an ecosystem's very well-known packages, and the real but
// less popular ones that happen to resemble them.
func knownNames(ecosystem manifest.Ecosystem) (popular, lookalikes []string) {
	first, second, _ := strings.Cut(tableText("known/"+string(ecosystem)+".txt"), "\n\n")
	return strings.Fields(first), strings.Fields(second)
}

func popularNames(ecosystem manifest.Ecosystem) []string {
	popular, _ := knownNames(ecosystem)
	return popular
}

// canonicalizer returns the spelling under which a registry treats two names as the same.
func canonicalizer(ecosystem manifest.Ecosystem) func(string) string {
	switch ecosystem {
	case manifest.PyPI:
		return manifest.NormalizePython
	case manifest.Cargo:
		return func(name string) string { return manifest.CrateName(strings.ToLower(name)) }
	case manifest.Go:
		return func(path string) string { return goRepository(strings.ToLower(path)) }
	}
	return strings.ToLower
}

// goRepository cuts an import path down to the part that names a repository.
func goRepository(path string) string {
	parts := strings.Split(path, "/")
	switch parts[0] {
	case "github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org":
		parts = parts[:min(3, len(parts))]
	default:
		parts = parts[:min(2, len(parts))]
	}
	return strings.Join(parts, "/")
}
