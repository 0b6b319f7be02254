package php

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
)

// A symbol is a class or a function by its full name.
type symbol struct{ mark, namespace, name string }

func (s symbol) full() string { return joinName(s.namespace, s.name) }

func (s symbol) isGlobal() bool { return s.namespace == "" || s.mark == markFallback }

func (s symbol) accepts(def *code.Def) bool {
	if s.mark == markClass {
		return isClass(def)
	}
	return def.Kind == code.Function
}

// spellings lists the full names that PHP would try.
func (s symbol) spellings() []symbol {
	if s.mark == markFallback && s.namespace != "" {
		return []symbol{s, {s.mark, "", s.name}}
	}
	return []symbol{s}
}

func isClass(def *code.Def) bool { return def.Kind.IsType() || def.Kind == code.Alias }

// declared returns a file's accepted definitions of a full name.
func declared(file *code.File, namespace, name string, accept func(*code.Def) bool) (defs []*code.Def) {
	if file == nil {
		return nil
	}
	if namespace == "" {
		return code.Filter(file.Root.Lookup(name), accept)
	}
	for _, scope := range file.Root.Lookup(namespace) {
		if scope.Kind == code.Namespace {
			defs = append(defs, code.Filter(scope.Lookup(name), accept)...)
		}
	}
	return defs
}

// locate searches for a symbol, in the cheapest places first. Missing only means that none
// of them has it; [rules.check] decides whether to report that.
func (r *rules) locate(s symbol) resolve.Answer {
	answer, known := r.located[s]
	if known {
		return answer
	}
	answer.Verdict = resolve.Missing
search:
	for _, place := range []func(symbol) []*code.Def{r.inFile, r.inTable, r.inMaps, r.inLoadedFiles, r.inProject, r.inInstalledPHP} {
		for _, spelling := range s.spellings() {
			if defs := place(spelling); len(defs) > 0 {
				answer = r.Bound(defs)
				break search
			}
		}
	}
	r.located[s] = answer
	return answer
}

func (r *rules) inFile(s symbol) []*code.Def { return declared(r.file, s.namespace, s.name, s.accepts) }

func (r *rules) inTable(s symbol) []*code.Def {
	return code.Filter(r.builtins.table.Lookup(s.full()), s.accepts)
}

func (r *rules) inInstalledPHP(s symbol) []*code.Def {
	if s.namespace != "" {
		return nil // names in an unknown namespace are never reported
	}
	if def := lookIn(r.builtins.installed(), s.full(), s.accepts); def != nil {
		return []*code.Def{def}
	}
	return nil
}

func (r *rules) inMaps(s symbol) []*code.Def {
	if s.mark != markClass {
		return nil
	}
	for _, autoload := range r.composer.maps() {
		if defs := r.inAny(autoload.Candidates(s.full()), s); len(defs) > 0 {
			return defs
		}
	}
	return r.inClassMaps(s, false)
}

func (r *rules) inClassMaps(s symbol, anyCase bool) (defs []*code.Def) {
	for _, v := range r.composer.vendors {
		defs = append(defs, r.inAny(v.mapped(s.full(), anyCase), s)...)
	}
	return defs
}

// inAny searches the files for a symbol. A dependency's file that is named after a class counts as proof
// that the class exists, because it may declare it through an alias or an include.
func (r *rules) inAny(paths []string, s symbol) []*code.Def {
	slices.Sort(paths)
	for _, path := range paths {
		file := r.Outline(path)
		if defs := declared(file, s.namespace, s.name, s.accepts); len(defs) > 0 {
			return defs
		}
		if file != nil && (file.Broken || !r.isProjectFile(path) || len(file.Root.Lookup(code.Wildcard)) > 0) {
			return []*code.Def{{Kind: code.Alias, Flags: code.Opaque}}
		}
	}
	return nil
}

func (r *rules) inLoadedFiles(s symbol) (defs []*code.Def) {
	for _, file := range r.loadedFiles() {
		defs = append(defs, declared(file, s.namespace, s.name, s.accepts)...)
	}
	return defs
}

func (r *rules) inProject(s symbol) []*code.Def {
	return code.Filter(r.Definitions(s.name), func(def *code.Def) bool {
		return s.accepts(def) && strings.EqualFold(def.Parent.Name, s.namespace)
	})
}

// loadedFiles lists the file being checked, Composer's "files", and everything that those include.
func (r *rules) loadedFiles() []*code.File {
	if r.loaded != nil {
		return r.loaded
	}
	r.loaded = []*code.File{r.file}
	seen := map[string]bool{r.file.Path: true}
	add := func(path string) {
		if file := r.Outline(path); file != nil && !seen[path] {
			seen[path] = true
			r.loaded = append(r.loaded, file)
		}
	}
	for _, autoload := range r.composer.maps() {
		for _, path := range autoload.Files {
			add(path)
		}
	}
	const maxFiles = 300
	for i := 0; i < min(len(r.loaded), maxFiles); i++ {
		for _, load := range r.loaded[i].Root.Lookup(code.Wildcard) {
			if path := r.includedPath(load); path != "" && !r.isAutoloader(path) {
				add(path)
			}
		}
	}
	return r.loaded
}

// includedPath resolves the literal suffix of an included path against the file's folder and each folder above it.
func (r *rules) includedPath(load *code.Def) string {
	if load.Value == nil || load.Value.Tag != tagInclude {
		return ""
	}
	tail := filepath.FromSlash(load.Value.Name)
	if filepath.IsAbs(tail) {
		if textfile.Exists(tail) {
			return tail
		}
		return ""
	}
	for folder := filepath.Dir(load.File.Path); ; folder = filepath.Dir(folder) {
		if path := filepath.Join(folder, tail); textfile.Exists(path) {
			return path
		}
		if _, inside := r.Rel(filepath.Dir(folder)); !inside || folder == filepath.Dir(folder) {
			return ""
		}
	}
}

func (r *rules) isAutoloader(path string) bool {
	return slices.ContainsFunc(r.composer.vendors, func(v *vendor) bool {
		return path == filepath.Join(v.dir, "autoload.php") && textfile.Exists(filepath.Join(v.dir, "composer"))
	})
}
