package python

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/code"
	"chainguard/internal/code/resolve"
)

func (r *rules) Module(scope *code.Def, e *code.Expr) resolve.Answer {
	path := strings.TrimLeft(e.Name, ".")
	parts := strings.FieldsFunc(path, func(c rune) bool { return c == '.' })
	if dots := len(e.Name) - len(path); dots > 0 {
		folder := scope.File.Path
		for range dots {
			folder = filepath.Dir(folder)
		}
		return r.descend(r.packageAt(folder), parts)
	}
	if len(parts) == 0 {
		return resolve.Answer{}
	}
	local := r.topLevel(scope.File.Path, parts[0])
	if r.library.embedded(parts[0]) == nil {
		return r.descend(local, parts[1:])
	}
	// Which of the two wins depends on how the program is started.
	if local != nil && e.Name != "builtins" {
		return resolve.Answer{}
	}
	return found(r.library.module(e.Name))
}

func found(module *code.Def) resolve.Answer {
	if module == nil {
		return resolve.Answer{}
	}
	return resolve.Is(module)
}

func (r *rules) topLevel(from, name string) *code.Def {
	var roots []string
	if r.isProjectFile(from) {
		for folder := filepath.Dir(from); len(folder) >= len(r.Root); folder = filepath.Dir(folder) {
			if r.packageAt(folder) == nil {
				roots = append(roots, folder, filepath.Join(folder, "src"))
			}
			if folder == r.Root {
				break
			}
		}
	}
	for _, root := range append(roots, r.library.sitePackages...) {
		if module, _ := r.moduleIn(root, name); module != nil {
			return module
		}
	}
	return nil
}

func (r *rules) isProjectFile(path string) bool {
	_, inside := r.Rel(path)
	return inside && !strings.Contains(path, "site-packages")
}

func (r *rules) descend(module *code.Def, parts []string) resolve.Answer {
	for _, part := range parts {
		if module == nil || !isPackage(module) {
			return resolve.Answer{}
		}
		child, exists := r.moduleIn(filepath.Dir(module.File.Path), part)
		if !exists && module.Closed() && !module.Has(flagGetattr) && !mayBeGenerated(part) {
			// A build step may write the module, so its absence is not certain.
			return resolve.Answer{Verdict: resolve.Missing, Uncertain: true}
		}
		module = child
	}
	return found(module)
}

// moduleIn returns a module in a folder. A compiled one, or a package without
// __init__.py, exists but cannot be read.
func (r *rules) moduleIn(folder, name string) (module *code.Def, exists bool) {
	exists = slices.ContainsFunc(r.List(folder), func(entry string) bool {
		rest, matches := strings.CutPrefix(entry, name)
		return matches && (rest == "" || rest[0] == '.')
	})
	if !exists {
		return nil, false
	}
	if module = r.packageAt(filepath.Join(folder, name)); module == nil {
		module = r.rootOf(filepath.Join(folder, name+".py"))
	}
	return module, true
}

func (r *rules) packageAt(folder string) *code.Def {
	return r.rootOf(filepath.Join(folder, "__init__.py"))
}

func (r *rules) rootOf(path string) *code.Def {
	if file := r.Outline(path); file != nil {
		return file.Root
	}
	return nil
}

func (r *rules) moduleMember(module *code.Def, e *code.Expr) resolve.Answer {
	if isPackage(module) {
		if child, exists := r.moduleIn(filepath.Dir(module.File.Path), e.Name); exists {
			// The package may have bound the same name to something else.
			if len(module.Lookup(e.Name)) > 0 {
				child = nil
			}
			return resolve.Is(child)
		}
	}
	answer := r.Own(module, e.Name, resolve.Any).Or(func() resolve.Answer { return r.Wildcards(module, e) })
	if answer.Verdict != resolve.Missing {
		return answer
	}
	if module.Has(flagGetattr) || isPackage(module) && mayBeGenerated(e.Name) {
		return resolve.Answer{}
	}
	answer.Owner = moduleName(module)
	return answer
}

func isPackage(module *code.Def) bool { return filepath.Base(module.File.Path) == "__init__.py" }

func mayBeGenerated(name string) bool {
	return strings.HasPrefix(name, "_") || strings.Contains(name, "_pb2") || name == "version"
}

func moduleName(module *code.Def) string {
	switch {
	case module.Name != "":
		return module.Name
	case isPackage(module):
		return filepath.Base(filepath.Dir(module.File.Path))
	}
	return strings.TrimSuffix(filepath.Base(module.File.Path), filepath.Ext(module.File.Path))
}
