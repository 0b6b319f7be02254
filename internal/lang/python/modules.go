package python

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

func (r *rules) Module(scope *code.Def, e *code.Expr) resolve.Answer {
	path := strings.TrimLeft(e.Name, ".")
	parts := strings.FieldsFunc(path, func(c rune) bool { return c == '.' })
	if dots := len(e.Name) - len(path); dots > 0 {
		folder := scope.File.Path
		for range dots {
			folder = filepath.Dir(folder)
		}
		return r.descend(cmp.Or(r.packageAt(folder), r.namespace(folder)), parts)
	}
	if len(parts) == 0 {
		return resolve.Answer{}
	}
	local, contested := r.topLevel(scope.File, parts[0])
	if r.library.embedded(parts[0]) == nil {
		answer := r.descend(local, parts[1:])
		answer.Value.Uncertain = contested
		return answer
	}
	// Whether the local or the standard module is imported depends on how the program is started.
	if local != nil && local.Kind == code.Module && r.isProjectFile(local.File.Path) && e.Name != "builtins" {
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

// topLevel finds the module that an absolute import starts from. contested is set if another
// module could be imported instead, depending on how the program is started.
func (r *rules) topLevel(from *code.File, name string) (module *code.Def, contested bool) {
	var modules []*code.Def
	var portions []string
	for _, root := range r.importRoots(from.Path) {
		if filepath.Base(root) == name && filepath.Base(filepath.Dir(root)) == "src" {
			continue // the namespace package itself, which may have a module of its own name
		}
		switch module, exists := r.moduleIn(root, name); {
		case !exists:
		case module == nil && len(modules) == 0:
			return nil, false
		case module != nil && module.Kind == code.Namespace:
			portions = append(portions, r.portions[module]...)
		case module != nil && !slices.Contains(modules, module):
			modules = append(modules, module)
		}
	}
	if len(modules) == 0 {
		if target := r.library.editable(name); target != "" {
			module, _ = r.moduleIn(filepath.Dir(target), filepath.Base(target))
		}
		return cmp.Or(module, r.namespace(portions...)), false
	}
	module = modules[0]
	// A script that imports its own name means the library of that name.
	if module.File.Path == from.Path && !isPackage(module) {
		return cmp.Or(modules[1:]...), true
	}
	// An installed copy of the project's own package does not count as a second candidate.
	hasOtherCandidate := slices.ContainsFunc(modules[1:], func(other *code.Def) bool {
		return r.isProjectFile(other.File.Path) || !isPackage(module)
	})
	sibling, _ := r.entryFor(filepath.Dir(from.Path), name)
	shadowed := sibling && !strings.HasPrefix(module.File.Path, filepath.Join(filepath.Dir(from.Path), name))
	// An example or a test is often in a folder that is named after the library that it imports.
	above := filepath.Dir(filepath.Dir(module.File.Path))
	if isPackage(module) && above != r.Workspace.Root && holdsSamples(filepath.Base(above)) {
		return module, true
	}
	return module, hasOtherCandidate || (r.isProjectFile(from.Path) && (shadowed || (from.Root.Has(flagAltersPath) && !isPackage(module))))
}

// importRoots lists the folders that may be on the import path when a file runs, nearest first.
func (r *rules) importRoots(from string) []string {
	folder := filepath.Dir(from)
	roots, known := r.roots[folder]
	if known {
		return roots
	}
	for at := folder; r.isProjectFile(at); at = filepath.Dir(at) {
		if _, isPackage := slices.BinarySearch(r.List(at), "__init__.py"); !isPackage || at == r.Workspace.Root {
			roots = append(roots, at, filepath.Join(at, "src"))
		}
		if at == r.Workspace.Root {
			break
		}
	}
	roots = append(roots, r.library.paths()...)
	r.roots[folder] = roots
	return roots
}

func (r *rules) isProjectFile(path string) bool {
	rel, inside := r.Rel(path)
	return inside && !strings.Contains(rel, "site-packages")
}

func (r *rules) descend(module *code.Def, parts []string) resolve.Answer {
	for _, part := range parts {
		if module != nil && module.Kind == code.Namespace {
			module = r.inNamespace(module, part)
			continue
		}
		if module == nil || !isPackage(module) {
			return resolve.Answer{}
		}
		child, exists := r.moduleIn(filepath.Dir(module.File.Path), part)
		if !exists && module.Closed() && len(module.Lookup(part)) == 0 && !module.Has(flagGetattr) && !mayBeGenerated(part) {
			// A build step may write the module, so its absence is not certain.
			return resolve.Answer{Verdict: resolve.Missing, Uncertain: true}
		}
		module = child
	}
	return found(module)
}

// entryFor reports whether a folder contains a module of that name, and whether that module is a folder.
func (r *rules) entryFor(folder, name string) (exists, isFolder bool) {
	entries := r.List(folder)
	_, isFolder = slices.BinarySearch(entries, name)
	at, _ := slices.BinarySearch(entries, name+".")
	for ; at < len(entries) && strings.HasPrefix(entries[at], name+"."); at++ {
		// A template such as name.py.in counts, because a build generates the module from it.
		if rest := entries[at][len(name):]; (strings.Contains(rest, ".py") && rest != ".pyproj") || strings.HasSuffix(rest, ".so") {
			return true, isFolder
		}
	}
	return isFolder, isFolder
}

// moduleIn returns a module in a folder. For a compiled module without a stub, it returns nil and true.
func (r *rules) moduleIn(folder, name string) (module *code.Def, exists bool) {
	exists, isFolder := r.entryFor(folder, name)
	if !exists {
		return nil, false
	}
	path := filepath.Join(folder, name)
	if isFolder {
		module = r.packageAt(path)
	}
	if module == nil {
		module = r.sourceOrStub(path)
	}
	if module == nil && isFolder {
		module = r.namespace(path)
	}
	return module, true
}

func (r *rules) packageAt(folder string) *code.Def {
	return r.sourceOrStub(filepath.Join(folder, "__init__"))
}

func (r *rules) sourceOrStub(stem string) *code.Def {
	if source := r.rootOf(stem + ".py"); source != nil {
		return source
	}
	return r.rootOf(stem + ".pyi")
}

// namespace returns the package without __init__.py that spans these folders, if any.
func (r *rules) namespace(folders ...string) *code.Def {
	key := strings.Join(folders, "\x00")
	if len(folders) > 0 && r.namespaces[key] == nil {
		r.namespaces[key] = &code.Def{Kind: code.Namespace, Name: filepath.Base(folders[0]), Flags: code.Open, File: &code.File{}}
		r.portions[r.namespaces[key]] = folders
	}
	return r.namespaces[key]
}

// inNamespace returns a module of a namespace package, or nil. A missing one is no error,
// because another distribution may supply it.
func (r *rules) inNamespace(namespace *code.Def, name string) *code.Def {
	var portions []string
	for _, folder := range r.portions[namespace] {
		module, exists := r.moduleIn(folder, name)
		if exists && (module == nil || module.Kind == code.Module) {
			return module
		}
		portions = append(portions, r.portions[module]...)
	}
	return r.namespace(portions...)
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
	answer := r.Own(module, e.Name, resolve.Any).Or(func() resolve.Answer { return r.starImported(module, e.Name) })
	// A module that writes to its own globals may have replaced a standard name that it imported.
	if module.Has(code.Open) && answer.Value.Known() && answer.Value.Def.File.Path == "" {
		answer.Value = resolve.Value{}
	}
	if answer.Verdict != resolve.Missing {
		return answer
	}
	if stub := r.stubBeside(module); stub != nil && len(stub.Lookup(e.Name)) > 0 {
		return resolve.Answer{Verdict: resolve.Found}
	}
	if module.Has(flagGetattr) || (isPackage(module) && mayBeGenerated(e.Name)) {
		return resolve.Answer{}
	}
	answer.Owner = moduleName(module)
	return answer
}

func (r *rules) stubBeside(module *code.Def) *code.Def {
	if !strings.HasSuffix(module.File.Path, ".py") {
		return nil
	}
	return r.rootOf(module.File.Path + "i")
}

func isPackage(module *code.Def) bool {
	return strings.HasPrefix(filepath.Base(module.File.Path), "__init__.py")
}

func isStub(def *code.Def) bool { return strings.HasSuffix(def.File.Path, ".pyi") }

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
