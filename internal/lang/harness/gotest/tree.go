package gotest

import (
	"go/build"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project"
)

// A tree relates folders, import paths and test names. It reads go.mod files itself, which is faster than asking go.
type tree struct {
	root string

	// modules has the module path of each folder that was looked at, or "".
	modules  map[string]string
	searched bool

	// testFiles has, for each folder, the file of each test function.
	testFiles map[string]map[string]string
	function  *regexp.Regexp
}

func newTree(root string) *tree {
	return &tree{
		root: root, modules: map[string]string{}, testFiles: map[string]map[string]string{},
		function: regexp.MustCompile(`(?m)^func +((?:Test|Example|Fuzz)[\pL\pN_]*) *\(`),
	}
}

func (t *tree) abs(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

func (t *tree) text(name string) string {
	content, _ := os.ReadFile(t.abs(name))
	return string(content)
}

// moduleOf returns the folder of the module that holds a folder, or "".
func (t *tree) moduleOf(dir string) string {
	for ; ; dir = path.Dir(dir) {
		if _, known := t.modules[dir]; !known {
			t.modules[dir] = modfile.ModulePath([]byte(t.text(path.Join(dir, "go.mod"))))
		}
		if t.modules[dir] != "" {
			return dir
		} else if dir == "." {
			return ""
		}
	}
}

// importPath is "" for a folder outside any module.
func (t *tree) importPath(dir string) string {
	module := t.moduleOf(dir)
	if module == "" {
		return ""
	}
	inside, _ := project.Within(t.abs(module), t.abs(dir))
	return path.Join(t.modules[module], inside)
}

// folderOf returns the folder of a package, or the import path itself if it is not in the tree.
func (t *tree) folderOf(importPath, start string) string {
	// The module in which the command starts comes first, because examples and test data may repeat its path.
	if dir, found := t.folderIn(t.moduleOf(start), importPath); found {
		return dir
	}
	if !t.searched {
		t.searched = true
		runner.AnyFile(t.root, func(name string) bool {
			if path.Base(name) == "go.mod" {
				t.moduleOf(path.Dir(name))
			}
			return false
		})
	}
	for module := range t.modules {
		if dir, found := t.folderIn(module, importPath); found {
			return dir
		}
	}
	return importPath
}

func (t *tree) folderIn(module, importPath string) (string, bool) {
	rest, inside := strings.CutPrefix(importPath+"/", t.modules[module]+"/")
	dir := path.Join(module, rest)
	return dir, t.modules[module] != "" && inside && textfile.IsDir(t.abs(dir)) && t.moduleOf(dir) == module
}

// byModule groups packages' folders under their module's, as the operands that name them from there.
func (t *tree) byModule(dirs []string) map[string][]string {
	groups := map[string][]string{}
	for _, dir := range dirs {
		if module := t.moduleOf(dir); module != "" {
			inside, _ := project.Within(t.abs(module), t.abs(dir))
			groups[module] = append(groups[module], "./"+inside)
		}
	}
	return groups
}

func (t *tree) goFiles(dir, suffix string) (names []string) {
	entries, _ := os.ReadDir(t.abs(dir))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names
}

func (t *tree) functionsIn(file string) (names []string) {
	for _, match := range t.function.FindAllStringSubmatch(t.text(file), -1) {
		names = append(names, match[1])
	}
	return names
}

// fileOf returns the file of a test or subtest, or else its folder.
func (t *tree) fileOf(dir, test string) string {
	files, known := t.testFiles[dir]
	if !known {
		files = map[string]string{}
		t.testFiles[dir] = files
		for _, file := range t.goFiles(dir, "_test.go") {
			for _, name := range t.functionsIn(file) {
				// Files for different systems may declare the same test.
				if files[name] == "" || !t.isBuilt(files[name]) {
					files[name] = file
				}
			}
		}
	}
	if top, _, _ := strings.Cut(test, "/"); files[top] != "" {
		return files[top]
	}
	return dir
}

func (t *tree) isBuilt(file string) bool {
	built, _ := build.Default.MatchFile(t.abs(path.Dir(file)), path.Base(file))
	return built
}

// localModules returns the folders that the go.mod and go.work files at or above an absolute folder take modules from.
func localModules(dir string) (places []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		var replacements []*modfile.Replace
		content, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if module, err := modfile.Parse("go.mod", content, nil); err == nil {
			replacements = module.Replace
		}
		content, _ = os.ReadFile(filepath.Join(dir, "go.work"))
		if work, err := modfile.ParseWork("go.work", content, nil); err == nil {
			replacements = append(replacements, work.Replace...)
			for _, use := range work.Use {
				places = append(places, project.Absolute(dir, use.Path))
			}
		}
		for _, replacement := range replacements {
			if replacement.New.Version == "" {
				places = append(places, project.Absolute(dir, replacement.New.Path))
			}
		}
	}
	return places
}
