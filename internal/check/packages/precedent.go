package packages

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// isImportedElsewhere reports whether another file of the project, unchanged
// since the last commit, imports the name too. That is good evidence that something
// which was not read provides it, such as a package or a tool's built-in environment.
func (s site) isImportedElsewhere(f *problem) bool {
	if f.installed || f.near != "" || f.manifest == "" {
		return false
	}
	// Each candidate costs a git process.
	const maxCandidates = 3
	checkout := worktree.Tree{Root: s.Root, GitDir: filepath.Join(s.Root, ".git")}
	if _, err := os.Lstat(checkout.GitDir); err != nil {
		return false
	}
	word := f.name
	if at := strings.LastIndexByte(word, '\\'); at > 0 {
		word = word[:at]
	}
	prefix := strings.TrimPrefix(s.reader.Rel(filepath.Dir(f.manifest))+"/", "./")
	if languages.CSharp.Owns(s.Path) {
		// Packages flow along project references, and each has many namespaces.
		prefix = ""
		word = productOf(word)
	}
	whole := identifiers(word, "@-")
	imports := func(line string) bool {
		names := slices.DeleteFunc(identifiers(line, "@-"), isSharedRoot)
		return len(whole) > 0 && slices.Contains(names, whole[len(whole)-1]) &&
			follows(names, func(name string) bool { return name == whole[0] }, "import", "from", "require", "use", "using", "static", "function")
	}
	files, _ := s.projectFiles()
	candidates := 0
	for _, file := range files {
		if file == s.Path || path.Ext(file) != path.Ext(s.Path) || !strings.HasPrefix(file, prefix) {
			continue
		}
		if candidates == maxCandidates || s.Context.Err() != nil {
			break
		}
		if text, _ := textfile.Read(filepath.Join(s.Root, filepath.FromSlash(file)), workspace.MaxFileSize); hasLine(text, word, imports) {
			if candidates++; !checkout.Uncommitted(s.Context, []string{file}) {
				return true
			}
		}
	}
	return false
}
