package evidence

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// narrowedTo names the tests of the latest green run that may cover the changed files. It returns "" if the runs were all about other code.
func (a *Assessor) narrowedTo(files []string, green []attempt) string {
	for _, at := range green {
		related := len(at.Paths) == 0 || slices.ContainsFunc(at.Paths, func(selected string) bool {
			return slices.ContainsFunc(files, func(file string) bool { return a.mayTest(selected, file) })
		})
		if related {
			return cmp.Or(strings.ReplaceAll(strings.Join(slices.Concat(at.Paths, at.Filters), " "), "/*", "/"), at.run.Command)
		}
	}
	return ""
}

// mayTest reports whether a selected file or folder of tests may exercise a changed file.
func (a *Assessor) mayTest(selected, file string) bool {
	selected, _, _ = strings.Cut(strings.TrimSuffix(selected, "/*"), "::")
	if selected == "." || strings.Contains(file, selected) {
		return true
	}
	_, content := a.tree.Read(selected)
	if content == nil {
		// Go keeps tests beside their code. Elsewhere a folder or a pattern may hold the tests of any file.
		return !languages.Go.Owns(file)
	}
	subject, _ := filekind.TestSubject(file)
	if slices.Contains([]string{"__init__", "index", "mod", "lib"}, subject) {
		return true // imported under another name
	}
	return strings.Contains(path.Base(selected), subject) || bytes.Contains(content, []byte(subject))
}
