package javascript

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/resolve"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project"
	"chainguard/internal/project/languages"
)

// A request is an import specifier with the context that affects its resolution: the
// folder, and whether it comes from TypeScript or from require.
type request struct {
	folder, specifier string
	typed, required   bool
}

func (r *rules) Module(scope *code.Def, e *code.Expr) resolve.Answer {
	if isBuiltin(scope) {
		return found(r.library.module(e.Name))
	}
	from := scope.File.Path
	q := request{filepath.Dir(from), e.Name, languages.IsTypeScript(from), e.Tag == tagRequire || strings.HasSuffix(from, ".cts")}
	answer, ok := r.modules[q]
	if !ok {
		answer = r.findModule(q)
		r.modules[q] = answer
	}
	return answer
}

func found(module *code.Def) resolve.Answer {
	if module == nil {
		return resolve.Answer{}
	}
	return resolve.Is(module)
}

func (r *rules) findModule(q request) resolve.Answer {
	switch {
	case strings.ContainsAny(q.specifier, "?!"):
		return resolve.Answer{} // a bundler's loader decides what it exports
	case q.specifier == "" || q.specifier[0] == '/':
		return resolve.Answer{} // a server decides where that is
	case strings.HasPrefix(q.specifier, "node:"):
		return found(r.library.module(q.specifier))
	case q.specifier == "." || q.specifier == ".." || strings.HasPrefix(q.specifier, "./") || strings.HasPrefix(q.specifier, "../"):
		return r.relative(q)
	}
	packages, err := r.manifests.NodePackages(q.folder)
	if err != nil {
		return resolve.Answer{}
	}
	name, subpath := manifest.SplitSpecifier(q.specifier)
	module, aliased, targets := r.aliased(q)
	// If no target exists, the compiler goes on to the packages.
	declares := func(pkg *manifest.NodePackage) bool { return pkg.Dependencies[name] != "" }
	if module == nil && r.areAbsent(targets...) && !slices.ContainsFunc(packages, declares) &&
		r.library.module(q.specifier) == nil && r.packageFolder(q.folder, name) == "" {
		return absentFile
	}
	if aliased {
		return found(module)
	}
	if builtin := r.library.module(q.specifier); builtin != nil {
		// A bundler would use the dependency of that name instead.
		if len(packages) > 0 && packages[0].Dependencies[name] != "" {
			return resolve.Answer{}
		}
		return found(builtin)
	}
	if len(packages) > 0 && strings.HasPrefix(name, "#") {
		return r.internal(q, packages[0])
	}
	if module := r.installed(q, name, subpath); module != nil {
		return found(module)
	}
	return r.unbuilt(q, name, subpath)
}

// unbuilt resolves a member of the workspace whose entry point is not built yet, by the usual place of its source.
func (r *rules) unbuilt(q request, name, subpath string) resolve.Answer {
	folder := r.packageFolder(q.folder, name)
	if _, inside := r.Rel(folder); folder == "" || !inside || inNodeModules(folder) || subpath != "" {
		return resolve.Answer{}
	}
	answer := found(r.file(q, filepath.Join(folder, "src", "index")))
	answer.Value.Uncertain = true
	return answer
}

// absentFile is uncertain, because a build may generate the file later.
var absentFile = resolve.Answer{Verdict: resolve.Missing, Uncertain: true}

// areAbsent reports whether an import surely has none of its possible targets.
func (r *rules) areAbsent(targets ...string) bool {
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(target string) bool { return !r.isAbsent(target) })
}

// internal resolves a specifier through the "imports" of its package.
func (r *rules) internal(q request, pkg *manifest.NodePackage) resolve.Answer {
	target, star := entryFor(pkg.JSON.Get("imports"), q.specifier)
	module := r.conditional(q, pkg.Dir, target, star)
	if module == nil && strings.HasPrefix(target.Str, "./") && r.isAbsent(filepath.Join(pkg.Dir, strings.ReplaceAll(target.Str, "*", star))) {
		return absentFile
	}
	return found(module)
}

func (r *rules) relative(q request) resolve.Answer {
	target := filepath.Join(q.folder, filepath.FromSlash(q.specifier))
	module := r.folder(q, target)
	if name := path.Base(q.specifier); name != "." && name != ".." && !strings.HasSuffix(q.specifier, "/") {
		if file := r.file(q, target); file != nil {
			module = file
		}
	}
	if module == nil && r.isAbsent(target) {
		return absentFile
	}
	return found(module)
}

// aliased applies tsconfig's "paths" and "baseUrl". If several configurations disagree, the module is unknown.
// It also returns the paths that an import was meant to find, if it can only mean a file of the project.
func (r *rules) aliased(q request) (module *code.Def, aliased bool, meant []string) {
	if inNodeModules(q.folder) {
		return nil, false, nil
	}
	configs, err := r.manifests.TSConfigs(q.folder)
	if err != nil {
		return nil, true, nil
	}
	for _, config := range configs {
		pattern, targets := config.Alias(q.specifier)
		isNamed := pattern != "" && pattern != "*"
		if isNamed {
			meant = append(meant, targets...)
		}
		if config.BaseURL != "" {
			targets = append(targets, filepath.Join(config.BaseURL, filepath.FromSlash(q.specifier)))
		}
		if !isNamed && strings.Contains(q.specifier, "/") {
			meant = append(meant, targets...)
		}
		target := r.first(q, targets...)
		if module != nil && target != nil && target != module {
			return nil, true, nil
		}
		if target != nil {
			module = target
		}
		aliased = aliased || target != nil || isNamed
		if aliased && filepath.Base(config.Path) == "tsconfig.json" {
			break
		}
	}
	return module, aliased, meant
}

func (r *rules) first(q request, targets ...string) *code.Def {
	for _, target := range targets {
		if module := r.file(q, target); module != nil {
			return module
		}
		if module := r.folder(q, target); module != nil {
			return module
		}
	}
	return nil
}

// file resolves a path by trying each extension. TypeScript resolves "./a.js" to "./a.ts".
func (r *rules) file(q request, target string) *code.Def {
	stem := target
	extension := filepath.Ext(target)
	typed := []string{".ts", ".tsx", ".d.ts"}
	plain := []string{".js", ".jsx", ".mjs", ".cjs"}
	switch extension {
	case ".ts", ".tsx", ".mts", ".cts":
		typed = []string{""}
		plain = nil
	case ".js", ".jsx":
		stem = strings.TrimSuffix(target, extension)
		plain = []string{extension, ".jsx"}
	case ".mjs", ".cjs":
		stem = strings.TrimSuffix(target, extension)
		plain = []string{extension}
		typed = []string{extension[:2] + "ts", ".d" + extension[:2] + "ts"}
	}
	endings := slices.Concat(plain, typed)
	if q.typed {
		endings = slices.Concat(typed, plain)
	}
	names := r.List(filepath.Dir(stem))
	has := func(ending string) bool {
		_, listed := slices.BinarySearch(names, filepath.Base(stem)+ending)
		return listed
	}
	for _, ending := range endings {
		if !has(ending) {
			continue
		}
		if file := r.Outline(stem + ending); file != nil {
			return file.Root
		}
	}
	return nil
}

func (r *rules) folder(q request, folder string) *code.Def {
	if len(r.List(folder)) == 0 {
		return nil
	}
	pkg, err := r.manifests.NodePackage(folder)
	if err != nil {
		return nil
	}
	if pkg != nil {
		fields := []string{"main"}
		if q.typed {
			fields = []string{"types", "typings", "main"}
		}
		for _, field := range fields {
			if entry := pkg.JSON.Get(field).Str; entry != "" {
				target := filepath.Join(folder, filepath.FromSlash(entry))
				if module := r.file(q, target); module != nil {
					return module
				}
				if module := r.file(q, filepath.Join(target, "index")); module != nil {
					return module
				}
			}
		}
	}
	return r.file(q, filepath.Join(folder, "index"))
}

// installed resolves an installed package. It prefers the package's own declarations, then
// those from @types, then its code.
func (r *rules) installed(q request, name, subpath string) *code.Def {
	q.typed = true
	module := r.inPackage(q, r.packageFolder(q.folder, name), subpath)
	if module == nil || isPlainJS(module) {
		if types := r.inPackage(q, r.packageFolder(q.folder, manifest.TypesPackage(name)), subpath); types != nil {
			module = types
		}
	}
	if module == nil {
		return nil
	}
	if declared := module.Lookup(q.specifier); len(declared) > 0 && declared[0].Kind == code.Module && !module.Has(flagESM) {
		return declared[0]
	}
	r.requests[module] = q
	return module
}

// packageFolder follows links, as Node does: pnpm and workspaces rely on it.
func (r *rules) packageFolder(from, name string) string {
	folder := r.manifests.NodeModule(from, name)
	if folder == "" {
		if members, _ := r.manifests.NodeWorkspace(from); members[name] != nil && !inNodeModules(from) {
			return members[name].Dir
		}
		return ""
	}
	target, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return ""
	}
	// The root may itself be reached through a link.
	if root, err := filepath.EvalSymlinks(r.Workspace.Root); err == nil {
		if rel, inside := project.Within(root, target); inside {
			return filepath.Join(r.Workspace.Root, rel)
		}
	}
	return target
}

func (r *rules) inPackage(q request, folder, subpath string) *code.Def {
	if folder == "" {
		return nil
	}
	pkg, err := r.manifests.NodePackage(folder)
	switch {
	case err != nil:
		return nil
	case pkg != nil && pkg.JSON.Get("exports").Exists():
		target, star := entryFor(pkg.JSON.Get("exports"), strings.TrimSuffix("./"+subpath, "/"))
		return r.conditional(q, folder, target, star)
	case subpath == "":
		return r.folder(q, folder)
	}
	return r.first(q, filepath.Join(folder, filepath.FromSlash(subpath)))
}

// entryFor returns the entry for a subpath in the "exports" or "imports" of a package.json, and what its star stands for.
func entryFor(entries gjson.Result, subpath string) (best gjson.Result, star string) {
	longest := -1
	for key, target := range entries.All() {
		prefix, suffix, wild := strings.Cut(key.Str, "*")
		if key.Str == subpath {
			return target, ""
		}
		rest, hasPrefix := strings.CutPrefix(subpath, prefix)
		if rest, hasSuffix := strings.CutSuffix(rest, suffix); wild && hasPrefix && hasSuffix && len(prefix) > longest {
			best, star, longest = target, rest, len(prefix)
		}
	}
	if longest < 0 && subpath == "." {
		best = entries
	}
	return best, star
}

func (r *rules) conditional(q request, folder string, target gjson.Result, star string) *code.Def {
	if target.Type == gjson.String {
		return r.file(q, filepath.Join(folder, filepath.FromSlash(strings.ReplaceAll(target.Str, "*", star))))
	}
	if !target.IsArray() && !target.IsObject() {
		return nil
	}
	style := "import"
	if q.required {
		style = "require"
	}
	var fallback *code.Def
	for condition, option := range target.All() {
		if target.IsArray() || slices.Contains([]string{"node", "default", style}, condition.Str) || (q.typed && condition.Str == "types") {
			module := r.conditional(q, folder, option, star)
			if module != nil && (!isPlainJS(module) || !q.typed) {
				return module
			}
			if fallback == nil {
				fallback = module
			}
		}
	}
	return fallback
}

func inNodeModules(path string) bool {
	return strings.Contains(filepath.ToSlash(path)+"/", "/node_modules/")
}

func (r *rules) isDependency(def *code.Def) bool {
	rel, inside := r.Rel(def.File.Path)
	return !isBuiltin(def) && (!inside || inNodeModules("/"+rel))
}
