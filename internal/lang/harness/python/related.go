package python

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/project/languages"
)

const maxSource = 4 << 20

// related returns the files that may run the job's RelatedTo, directly or through others. It goes by the last part of
// a module's name, in imports and in strings, so it finds too many rather than too few. Where it cannot tell, it
// returns the job's whole folder.
func related(job *harness.Job) []string {
	if len(job.RelatedTo) == 0 {
		return nil
	}
	everything := []string{"."}
	if slices.ContainsFunc(job.RelatedTo, func(file string) bool { return !isSource(file) }) {
		return everything
	}
	users := usersByName(job.Root)
	var files []string
	seen := map[string]bool{}
	for pending := slices.Clone(job.RelatedTo); len(pending) > 0; pending = pending[1:] {
		if file := pending[0]; !seen[file] {
			seen[file] = true
			files = append(files, file)
			pending = append(pending, users[moduleName(file)]...)
		}
	}
	if !slices.ContainsFunc(files, languages.Python.IsTestFile) {
		return everything
	}
	return files
}

func moduleName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if name == "__init__" || name == "__main__" {
		return path.Base(path.Dir(file))
	}
	return name
}

// usersByName maps each word that may name a module to the files that have it.
func usersByName(root string) map[string][]string {
	mention := regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+\S+[ \t]+)?import[ \t]*(?:\([^)]*|(?:\\\r?\n|.)*)|["'][\w./:-]+["']`)
	word := regexp.MustCompile(`[\pL\d_]+`)
	users := map[string][]string{}
	_ = fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == "." {
			return nil // an unreadable folder has no tests that could run
		}
		full := path.Join(root, file)
		if name := entry.Name(); entry.IsDir() && (name[0] == '.' || name == "node_modules" || name == "site-packages" || isEnvironment(full)) {
			return fs.SkipDir
		} else if !isSource(file) {
			return nil
		}
		content, _ := textfile.Read(full, maxSource)
		// A command's test names it with hyphens, and test_x.py is about x whatever it imports.
		text := strings.ReplaceAll(strings.Join(mention.FindAllString(string(content), -1), " "), "-", "_")
		names := append(word.FindAllString(text, -1), strings.TrimSuffix(strings.TrimPrefix(moduleName(file), "test_"), "_test"))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			users[name] = append(users[name], file)
		}
		return nil
	})
	return users
}
