package runner

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

// maxEntries bounds a search of the tree.
const maxEntries = 20_000

// anyFile reports whether a file of the project satisfies match. It looks at
// shallow files and folders of tests first, and gives up after maxEntries.
func anyFile(root string, match func(rel string) bool) bool {
	budget := maxEntries
	for queue := []string{"."}; len(queue) > 0 && budget > 0; {
		folder := queue[0]
		queue = queue[1:]
		for _, entry := range readSome(filepath.Join(root, folder), budget) {
			budget--
			name := entry.Name()
			switch rel := path.Join(folder, name); {
			case name[0] == '.':
			case !entry.IsDir():
				if match(rel) {
					return true
				}
			case isTestFolder(name):
				queue = slices.Insert(queue, 0, rel)
			case languages.IsDependencyDir(name) || languages.IsCache(name):
			case !listed("env target dist build obj testdata fixtures third_party", name):
				queue = append(queue, rel)
			}
		}
	}
	return false
}

// readSome lists a folder, but no more of it than one folder's share of the budget.
func readSome(dir string, budget int) []os.DirEntry {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(max(1, min(budget, maxEntries/4)))
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// hasTestFile reports whether there is a test file in the language that satisfies match, which may be nil.
func hasTestFile(root string, language *languages.Language, match func(rel string) bool) bool {
	return anyFile(root, func(rel string) bool { return language.IsTestFile(rel) && (match == nil || match(rel)) })
}

func isTestFolder(name string) bool {
	return listed("test tests Tests spec specs __tests__", name)
}
