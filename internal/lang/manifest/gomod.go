package manifest

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"chainguard/internal/base/textfile"
)

// A GoModule is one go.mod.
type GoModule struct {
	Dir  string
	Path string

	// Go is the version in the go line, such as "1.22".
	Go string

	// Require maps module paths to versions, and Indirect holds those marked so.
	Require  map[string]string
	Indirect Set

	// replace maps a module path to another module or, with no version, to a folder.
	replace map[string]module.Version
}

func parseGoMod(path string, text []byte) (*GoModule, error) {
	anyVersion := func(_, version string) (string, error) { return version, nil }
	file, err := modfile.Parse(path, text, anyVersion)
	if err != nil {
		// The lax parser skips directives that are newer than itself, but it also skips replace.
		if file, _ = modfile.ParseLax(path, text, anyVersion); file == nil || !strings.Contains(err.Error(), "unknown ") {
			return nil, err
		}
	}
	mod := &GoModule{Dir: filepath.Dir(path), Require: map[string]string{}, Indirect: Set{}}
	if file.Module != nil {
		mod.Path = file.Module.Mod.Path
	}
	if file.Go != nil {
		mod.Go = file.Go.Version
	}
	for _, required := range file.Require {
		mod.Require[required.Mod.Path] = required.Mod.Version
		if required.Indirect {
			mod.Indirect[required.Mod.Path] = true
		}
	}
	mod.replace = replacements(mod.Dir, file.Replace)
	return mod, nil
}

func replacements(dir string, directives []*modfile.Replace) map[string]module.Version {
	replace := map[string]module.Version{}
	for _, directive := range directives {
		target := directive.New
		if target.Version == "" {
			target.Path = resolve(dir, target.Path)
		}
		replace[directive.Old.Path] = target
	}
	return replace
}

type goWork struct {
	use     []string
	replace map[string]module.Version
}

func parseGoWork(path string, text []byte) (*goWork, error) {
	file, err := modfile.ParseWork(path, text, nil)
	if err != nil {
		return nil, err
	}
	work := &goWork{replace: replacements(filepath.Dir(path), file.Replace)}
	for _, use := range file.Use {
		work.use = append(work.use, resolve(filepath.Dir(path), use.Path))
	}
	return work, nil
}

// A GoBuild is the modules that a folder's code is built with.
type GoBuild struct {
	// Modules holds the nearest module, then the other members of its go.work.
	Modules []*GoModule

	workReplace map[string]module.Version
}

// GoBuild returns the build that dir belongs to.
func (r *Reader) GoBuild(dir string) (*GoBuild, error) {
	main, err := nearest(r, dir, "go.mod", parseGoMod)
	if main == nil {
		return nil, err
	}
	build := &GoBuild{Modules: []*GoModule{main}}
	// A go.work often lies above the repositories that it joins.
	for _, dir := range ancestors(main.Dir, "") {
		work, err := load(r, filepath.Join(dir, "go.work"), parseGoWork)
		if err != nil {
			return nil, err
		}
		if work == nil {
			continue
		}
		build.workReplace = work.replace
		for _, use := range work.use {
			member, err := load(r, filepath.Join(use, "go.mod"), parseGoMod)
			if err != nil {
				return nil, err
			}
			if member != nil && member != main {
				build.Modules = append(build.Modules, member)
			}
		}
		break
	}
	return build, nil
}

// Locate returns the module that provides an import path and the folder that the
// package would be in, which need not exist. Both are "" if no module does.
func (b *GoBuild) Locate(importPath string) (modulePath, dir string) {
	for prefix := importPath; prefix != ""; prefix = prefix[:max(0, strings.LastIndexByte(prefix, '/'))] {
		if home := b.home(prefix); home != "" {
			candidate := resolve(home, "."+importPath[len(prefix):])
			if textfile.IsDir(candidate) {
				return prefix, candidate
			}
			if modulePath == "" {
				modulePath = prefix
				dir = candidate
			}
		}
	}
	return modulePath, dir
}

func (b *GoBuild) home(path string) string {
	var source module.Version
	for _, mod := range b.Modules {
		if mod.Path == path {
			return mod.Dir
		}
		if version, ok := mod.Require[path]; ok && source.Path == "" {
			if source, ok = mod.replace[path]; !ok {
				source = module.Version{Path: path, Version: version}
			}
		}
	}
	if source.Path == "" {
		return ""
	}
	if replaced, ok := b.workReplace[path]; ok {
		source = replaced
	}
	if source.Version == "" {
		return source.Path
	}
	if vendor := filepath.Join(b.Modules[0].Dir, "vendor"); textfile.IsFile(filepath.Join(vendor, "modules.txt")) {
		return resolve(vendor, path)
	}
	escapedPath, _ := module.EscapePath(source.Path)
	escapedVersion, _ := module.EscapeVersion(source.Version)
	return resolve(goModCache(), escapedPath+"@"+escapedVersion)
}

// GoSum returns the module paths in a module's go.sum.
func (r *Reader) GoSum(mod *GoModule) (Set, error) {
	return load(r, filepath.Join(mod.Dir, "go.sum"), func(_ string, text []byte) (Set, error) {
		paths := Set{}
		for line := range strings.Lines(string(text)) {
			if path, _, ok := strings.Cut(line, " "); ok {
				paths[path] = true
			}
		}
		return paths, nil
	})
}

func goModCache() string {
	if cache := goSetting("GOMODCACHE"); cache != "" {
		return cache
	}
	if paths := filepath.SplitList(goSetting("GOPATH")); len(paths) > 0 {
		return filepath.Join(paths[0], "pkg", "mod")
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, "go", "pkg", "mod")
}

// goSetting reads the environment, then what `go env -w` stored.
func goSetting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	path := os.Getenv("GOENV")
	if path == "" {
		config, _ := os.UserConfigDir()
		path = filepath.Join(config, "go", "env")
	}
	text, _ := textfile.Read(path, maxSize)
	for line := range strings.Lines(string(text)) {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
