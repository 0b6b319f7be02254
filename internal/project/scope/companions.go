package scope

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
)

// maxFilesSearched bounds the search for the subject of a test.
const maxFilesSearched = 20_000

// Covers reports whether a file is inside a scope. Lock files always are, and
// so are the tests of files in the scope. If modules is empty, every path is in scope.
func Covers(root string, modules []string, file string) bool {
	if len(modules) == 0 || Match(modules, file) {
		return true
	}
	return !isOutside(file) && (filekind.IsLock(file) || (filekind.IsTest(file) && testsModule(root, modules, file)))
}

func testsModule(root string, modules []string, test string) bool {
	subject, _ := filekind.TestSubject(test)
	if Match(modules, path.Join(path.Dir(test), subject+path.Ext(test))) {
		return true
	}
	names := []string{foldName(subject)}
	for folder := range strings.SplitSeq(path.Dir(test), "/") {
		names = append(names, foldName(strings.TrimSuffix(folder, ".Tests")))
	}
	return slices.ContainsFunc(modules, func(module string) bool {
		literal, _ := project.SplitPattern(strings.TrimPrefix(module, "**/"))
		name := foldName(stem(literal))
		return (name != "" && slices.Contains(names, name)) || containsSubject(root, module, foldName(subject))
	})
}

// containsSubject looks for a file or folder in the module that has the test's subject as its name.
func containsSubject(root, module, subject string) bool {
	literal, _ := project.SplitPattern(module)
	found := errors.New("found")
	searched := 0
	err := filepath.WalkDir(filepath.Join(root, literal), func(file string, entry fs.DirEntry, err error) error {
		searched++
		if err != nil || searched > maxFilesSearched {
			return filepath.SkipAll
		}
		if entry.IsDir() && (worktree.IsArtefact(entry.Name()) || languages.IsDependencyDir(entry.Name())) {
			return filepath.SkipDir
		}
		if foldName(stem(entry.Name())) == subject {
			if relative, err := filepath.Rel(root, file); err == nil && Match([]string{module}, filepath.ToSlash(relative)) {
				return found
			}
		}
		return nil
	})
	return errors.Is(err, found)
}

func stem(file string) string {
	name := path.Base(file)
	if filekind.IsSource(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// foldName makes order_repo, order-repo and OrderRepo equal.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
