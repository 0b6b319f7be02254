package packages

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/languages"
)

// checkRust checks the first segment of a path, which nothing in scope defines.
func checkRust(s site, imp imported) *problem {
	name := imp.name
	crate, _ := s.reader.Crate(s.dir)
	if crate == nil || crate.Name == "" || name == crate.LibName {
		return nil
	}
	if _, ok := crate.Dependencies[name]; ok {
		return nil
	}
	locked, err := s.reader.CargoLocked(crate)
	provided, allKnown := s.hasLibrary(crate, name)
	if err != nil || provided {
		return nil
	}
	f := &problem{name: name, manifest: filepath.Join(crate.Dir, "Cargo.toml")}
	f.near = manifest.CrateName(suggest(manifest.Cargo, name, slices.Collect(maps.Keys(crate.Dependencies))))
	for pkg := range locked {
		// Unlike Node and Python, rustc does not see indirect dependencies.
		if manifest.CrateName(pkg) == name {
			f.installed = true
			f.reason = "is in Cargo.lock but not declared in " + s.reader.Rel(f.manifest)
		}
	}
	identified := f.installed || f.near != "" ||
		slices.ContainsFunc(popularNames(manifest.Cargo), func(pkg string) bool { return manifest.CrateName(pkg) == name })
	if (imp.shadowable && !imp.statement && !identified) || s.crateDefines(crate, imp) {
		return nil
	}
	f.certain = (identified && (imp.statement || !imp.shadowable)) || (allKnown && !imp.shadowable)
	return f
}

// isRustBuiltin also covers names in capitals, which are types and not crates.
func isRustBuiltin(name string) bool {
	switch name {
	case "crate", "self", "super", "std", "core", "alloc", "proc_macro", "test", "clippy", "rustfmt", "diagnostic", "miri", "rust_analyzer",
		"bool", "char", "str", "f16", "f32", "f64", "f128", "i8", "i16", "i32", "i64",
		"i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize":
		return true
	}
	return name == "" || name != strings.ToLower(name) || name[0] == '$' || (strings.HasPrefix(name, "rustc_") && name != "rustc_hash")
}

// hasLibrary looks for a dependency whose library is not named after its package, as md-5 has md5.
func (s site) hasLibrary(crate *manifest.Crate, name string) (provided, allKnown bool) {
	popular := popularNames(manifest.Cargo)
	allKnown = true
	for _, dependency := range crate.Dependencies {
		if dependency.Renamed || slices.Contains(popular, dependency.Package) {
			continue
		}
		var source *manifest.Crate
		if dir := s.reader.CrateSource(crate, dependency); dir != "" {
			source, _ = s.reader.Crate(dir)
		}
		if (source != nil && source.LibName == name) || (source == nil && resembles(dependency.Package, name)) {
			return true, true
		}
		allKnown = allKnown && source != nil
	}
	return false, allKnown
}

// crateDefines allows for a module or an alias that a glob import, a macro or
// the 2015 edition's paths bring from elsewhere in the crate.
func (s site) crateDefines(crate *manifest.Crate, imp imported) bool {
	isName := func(word string) bool { return word == imp.name }
	imports := func(line string) bool {
		paths := identifiers(line, ":")
		listed := slices.Contains(paths, "use") || (strings.HasSuffix(line, ",") && !strings.ContainsAny(line, "(=\""))
		ends := slices.ContainsFunc(paths, func(path string) bool { return isName(path) || strings.HasSuffix(path, "::"+imp.name) })
		return listed && ends && !follows(identifiers(line, ""), isName, "use")
	}
	if hasLine(s.Content, imp.name, imports) {
		return true
	}
	prefix := strings.TrimPrefix(s.reader.Rel(crate.Dir)+"/", "./")
	inCrate := func(file string) bool { return languages.Rust.Owns(file) && strings.HasPrefix(file, prefix) }
	return s.mayDefine(imp.name, inCrate, func(line string) bool {
		return follows(identifiers(line, ""), isName, "mod", "as") || ((imp.shadowable || crate.Edition == "2015") && imports(line))
	})
}
