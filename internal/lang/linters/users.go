package linters

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/workspace"
)

// withUsers returns the job's paths, and then the files that mention the name of a changed file. A change can
// break those, and a checker that is given files would not look at them.
func (j Job) withUsers(nameOf func(file string) string) []string {
	names := map[string]bool{}
	for _, file := range j.Files {
		names[nameOf(j.Below(file))] = true
	}
	paths := slices.Clone(j.Paths)
	for _, file := range j.Others() {
		if j.Below(file) == "" || !j.reads(file) || isNotOwnCode(file) || slices.Contains(j.Files, file) {
			continue
		}
		content, _ := textfile.Read(filepath.Join(j.Tree, file), workspace.MaxFileSize) // the checker could not read it either
		if slices.ContainsFunc(strings.FieldsFunc(string(content), words.Separates), func(word string) bool { return names[word] }) {
			paths = append(paths, j.Below(file))
		}
	}
	return paths
}

// Below returns a file's path from the checker's folder, or "" if it is not in there.
func (c *Checker) Below(file string) string {
	if below, inside := strings.CutPrefix(file, c.Dir+"/"); inside || c.Dir == "." {
		return below
	}
	return ""
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
