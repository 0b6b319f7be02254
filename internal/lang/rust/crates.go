package rust

import (
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/manifest"
)

func isStandardCrate(name string) bool { return name == "std" || name == "core" || name == "alloc" }

// manifestOf returns nil without a readable Cargo.toml.
func (r *rules) manifestOf(def *code.Def) *manifest.Crate {
	if isStandard(def) {
		return nil
	}
	crate, _ := manifest.For(r.Workspace).Crate(filepath.Dir(def.File.Path))
	return crate
}

func (r *rules) inDifferentCrates(a, b *code.Def) bool {
	rootA, rootB := r.crateRoot(a), r.crateRoot(b)
	return rootA != nil && rootB != nil && r.manifestOf(rootA) != r.manifestOf(rootB)
}

func (r *rules) isEdition2015(scope *code.Def) bool {
	crate := r.manifestOf(scope)
	return crate != nil && crate.Edition == "2015"
}

// externalCrate resolves a crate name, including the aliases that "extern crate" declares at the crate's root.
func (r *rules) externalCrate(scope *code.Def, name string) resolve.Answer {
	if name == "std" {
		return r.dependency(scope, name)
	}
	if root := r.crateRoot(scope); root == nil && isStandardCrate(name) {
		return exists() // the root may give the name to another crate
	} else if root != nil {
		for _, def := range root.Lookup(name) {
			if def.Has(externCrate) {
				return resolve.Answer{Verdict: resolve.Found, Value: r.Eval(root, def.Value)}
			}
		}
	}
	return r.dependency(scope, name)
}

// dependency finds a crate by its key in Cargo.toml, or the package's own library.
func (r *rules) dependency(scope *code.Def, name string) resolve.Answer {
	if isStandardCrate(name) {
		return known(r.library.std)
	}
	crate := r.manifestOf(scope)
	if crate == nil {
		return cannotTell()
	}
	if dependency, declared := crate.Dependencies[name]; declared {
		return resolve.Answer{Verdict: resolve.Found, Value: resolve.Value{Def: r.libraryRoot(r.installed(dependency))}}
	}
	if name == crate.LibName {
		return known(r.libraryRoot(crate))
	}
	return cannotTell()
}

// libraryCalled looks for a dependency whose library is not named after its package.
func (r *rules) libraryCalled(scope *code.Def, name string) resolve.Answer {
	crate := r.manifestOf(scope)
	if crate == nil || name == "proc_macro" || name == "test" || r.crateRoot(scope) == nil {
		return cannotTell()
	}
	answer := missing()
	for _, dependency := range crate.Dependencies {
		if installed := r.installed(dependency); installed == nil {
			answer = cannotTell()
		} else if installed.LibName == name {
			return known(r.libraryRoot(installed))
		}
	}
	return answer
}

// installed returns the manifest of a dependency, in the version that the lock file of the crate being checked
// selects. It returns nil if the source is not on disk, or is older than Cargo.toml now requires.
func (r *rules) installed(dependency manifest.CrateDependency) *manifest.Crate {
	reader := manifest.For(r.Workspace)
	home := r.manifestOf(r.home.Root)
	if home == nil {
		return nil
	}
	dir := reader.CrateSource(home, dependency)
	if dir == "" {
		return nil
	}
	version, versioned := strings.CutPrefix(filepath.Base(dir), dependency.Package+"-")
	if versioned && dependency.Path == "" && semver.Compare("v"+version, "v"+strings.TrimLeft(dependency.Version, "^~=> ")) < 0 {
		return nil
	}
	if crate, _ := reader.Crate(dir); crate != nil && crate.Dir == dir {
		return crate
	}
	return nil
}

func (r *rules) libraryRoot(crate *manifest.Crate) *code.Def {
	if crate == nil {
		return nil
	}
	file := r.Outline(crate.LibPath)
	if file == nil {
		return nil
	}
	r.places[file.Path] = place{isRoot: true}
	return file.Root
}
