package rust

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
)

// A place is a file's position in its crate's module tree. It is zero if that is unknown.
type place struct {
	declaration *code.Def // the "mod name;" that declares it
	isRoot      bool
}

// enter returns the root of the file that "mod name;" declares, or nil.
func (r *rules) enter(declaration *code.Def) *code.Def {
	for _, path := range candidates(declaration) {
		if file := r.Outline(path); file != nil {
			if r.places[path] == (place{}) && path != declaration.File.Path {
				r.places[path] = place{declaration: declaration}
			}
			return file.Root
		}
	}
	return nil
}

// candidates lists where a module's file may be, the likeliest first.
func candidates(declaration *code.Def) (paths []string) {
	if declaration.Has(code.Opaque) {
		return nil
	}
	var inline string
	for outer := declaration.Parent; outer.Parent != nil; outer = outer.Parent {
		if outer.Kind == code.Module && outer.Value != nil {
			inline = filepath.Join(outer.Value.Name, inline)
		} else if outer.Kind == code.Module {
			inline = filepath.Join(outer.Name, inline)
		}
	}
	file := declaration.File.Path
	dirs := []string{strings.TrimSuffix(file, ".rs"), filepath.Dir(file)}
	// A crate's root, a mod.rs and a file named by #[path] keep their modules beside them.
	if listed(" mod.rs lib.rs main.rs ", filepath.Base(file)) || (declaration.Value != nil && inline == "") {
		dirs = dirs[1:]
	}
	for _, dir := range dirs {
		if declaration.Value != nil {
			paths = append(paths, filepath.Join(dir, inline, filepath.FromSlash(declaration.Value.Name)))
		} else {
			stem := filepath.Join(dir, inline, declaration.Name)
			paths = append(paths, stem+".rs", filepath.Join(stem, "mod.rs"))
		}
	}
	return paths
}

// placeOf returns a file's place, by searching for the module that declares it.
func (r *rules) placeOf(file *code.File) place {
	if found, known := r.places[file.Path]; known {
		return found
	}
	r.places[file.Path] = place{}
	crate := r.manifestOf(file.Root)
	name := filepath.Base(file.Path)
	dir := filepath.Dir(file.Path)
	inTargets := filepath.Base(dir) == "bin" ||
		(listed(" tests examples benches ", filepath.Base(dir)) && crate != nil && filepath.Dir(dir) == crate.Dir)
	switch {
	case crate != nil && (file.Path == crate.LibPath || (name == "build.rs" && dir == crate.Dir)):
		r.places[file.Path] = place{isRoot: true}
	case r.findDeclaration(file.Path, name != "main.rs" && name != "lib.rs"):
	case name == "main.rs" || name == "lib.rs" || (inTargets && name != "mod.rs") || len(file.Root.Lookup("main")) > 0:
		r.places[file.Path] = place{isRoot: true}
	case crate != nil:
		// The only remaining possibility is a #[path] attribute, which could be anywhere in the crate.
		for _, path := range []string{crate.LibPath, filepath.Join(crate.Dir, "src", "main.rs")} {
			if root := r.Outline(path); root != nil {
				r.contentsOf(root.Root)
			}
		}
	}
	return r.places[file.Path]
}

// findDeclaration searches the usual parent modules of a file for its declaration and, if
// siblings is set, the other files in their folder.
func (r *rules) findDeclaration(path string, siblings bool) bool {
	dir := filepath.Dir(path)
	if filepath.Base(path) == "mod.rs" {
		dir = filepath.Dir(dir)
	}
	parents := []string{filepath.Join(dir, "mod.rs"), dir + ".rs", filepath.Join(dir, "lib.rs"), filepath.Join(dir, "main.rs")}
	for _, name := range r.List(dir) {
		if siblings && strings.HasSuffix(name, ".rs") {
			parents = append(parents, filepath.Join(dir, name))
		}
	}
	return slices.ContainsFunc(parents, func(parent string) bool {
		if file := r.Outline(parent); file != nil && parent != path {
			for _, def := range file.Root.Members() {
				if def.Has(inFile) && slices.Contains(candidates(def), path) {
					r.enter(def)
				}
			}
		}
		return r.places[path].declaration != nil
	})
}

// parentModule returns nil for a crate's root and for a file that nothing declares.
func (r *rules) parentModule(module *code.Def) *code.Def {
	if module.Parent != nil || isStandard(module) {
		return moduleOf(module.Parent)
	}
	// Files that declare one another belong to no crate.
	for seen, file := map[string]bool{}, module.File; file != nil; {
		if seen[file.Path] {
			return nil
		}
		seen[file.Path] = true
		declaration := r.placeOf(file).declaration
		if file = nil; declaration != nil {
			file = declaration.File
		}
	}
	if declaration := r.placeOf(module.File).declaration; declaration != nil {
		return moduleOf(declaration.Parent)
	}
	return nil
}

// crateRoot returns nil if the file's place is unknown.
func (r *rules) crateRoot(scope *code.Def) *code.Def {
	if isStandard(scope) {
		return nil
	}
	root := scope.File.Root
	for parent := r.parentModule(root); parent != nil; parent = r.parentModule(root) {
		root = parent.File.Root
	}
	if !r.placeOf(root.File).isRoot {
		return nil
	}
	return root
}

func (r *rules) displayName(def *code.Def) string {
	if def.Parent != nil {
		return def.Name
	}
	if declaration := r.placeOf(def.File).declaration; declaration != nil {
		return declaration.Name
	}
	if crate := r.manifestOf(def); crate != nil && crate.LibPath == def.File.Path {
		return crate.LibName
	}
	if r.placeOf(def.File).isRoot {
		return "crate"
	}
	return filepath.Base(def.File.Path)
}

// crateContents lists a crate's modules, for finding the impls and macros that apply throughout the crate.
type crateContents struct {
	modules  []*code.Def
	complete bool // every module was read in full
	absent   bool // a module has no file, so a build may generate it
}

// contentsOf reads the whole module tree below root.
func (r *rules) contentsOf(root *code.Def) *crateContents {
	contents := r.crates[root]
	if contents != nil {
		return contents
	}
	contents = &crateContents{modules: []*code.Def{root}, complete: true}
	r.crates[root] = contents
	seen := map[*code.Def]bool{root: true}
	for i := 0; i < len(contents.modules); i++ {
		contents.complete = contents.complete && contents.modules[i].Closed()
		for _, module := range contents.modules[i].Members() {
			if module.Kind != code.Module {
				continue
			}
			if module.Has(inFile) {
				module = r.enter(module)
			}
			if module == nil {
				contents.complete, contents.absent = false, true
			} else if !seen[module] {
				seen[module] = true
				contents.modules = append(contents.modules, module)
			}
		}
	}
	return contents
}

// crateAround is the contents of def's crate, or of its file if the crate is unknown.
func (r *rules) crateAround(def *code.Def) crateContents {
	if root := r.crateRoot(def); root != nil {
		return *r.contentsOf(root)
	}
	return crateContents{modules: r.contentsOf(def.File.Root).modules}
}
