package packages

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
)

func checkNode(s site, imp imported) *problem {
	specifier, _, _ := strings.Cut(imp.name, "?")
	name, _ := manifest.SplitSpecifier(specifier)
	if builtin, prefixed := strings.CutPrefix(name, "node:"); prefixed {
		return checkNodeBuiltin(builtin)
	}
	if !isPackageSpecifier(specifier) || isStandard("node", name) || name == "bun" {
		return nil
	}
	packages, err := s.reader.NodePackages(s.dir)
	if err != nil || len(packages) == 0 ||
		slices.ContainsFunc(packages, func(pkg *manifest.NodePackage) bool { return declares(pkg, name, specifier) }) {
		return nil
	}
	configs, err := s.reader.TSConfigs(s.dir)
	if err != nil || slices.ContainsFunc(configs, func(config *manifest.TSConfig) bool { return s.isAliased(config, specifier) }) {
		return nil
	}
	declared := map[string]string{}
	for _, pkg := range packages {
		maps.Copy(declared, pkg.Dependencies)
	}
	popular := slices.Contains(popularNames(manifest.Npm), name)
	_, typed := declared[manifest.TypesPackage(name)]
	if (typed && (imp.typeOnly || !popular)) || frameworkProvides(declared, specifier) || s.isLockedOrMember(name, imp.typeOnly) {
		return nil
	}
	settings := s.bundlerSettings()
	if mentions(settings, name) || (len(settings) > 0 && s.isSourceRoot(name)) || s.isProjectModule(name, specifier, popular) ||
		s.isInImportMap(name, specifier) {
		return nil
	}
	f := &problem{name: name, manifest: filepath.Join(packages[0].Dir, "package.json"), installed: s.reader.NodeModule(s.dir, name) != ""}
	f.near = suggest(manifest.Npm, name, slices.AppendSeq(standardNames("node"), maps.Keys(declared)))
	computedAliases := bytes.Contains(settings, []byte("alias")) ||
		slices.ContainsFunc(configs, func(c *manifest.TSConfig) bool { return c.Partial })
	f.certain = !typed && !s.hasAbove("bun.lockb") && (!computedAliases || popular || f.installed || f.near != "")
	if name[0] == '#' {
		f.name = specifier
		f.reason = `is not among the "imports" of ` + s.reader.Rel(f.manifest)
	}
	return f
}

// checkNodeBuiltin is never certain, since a newer Node may have more modules.
func checkNodeBuiltin(name string) *problem {
	if isStandard("node", name) || isStandard("node", "node:"+name) {
		return nil
	}
	f := &problem{name: "node:" + name, reason: "is not a module of Node.js", standard: true}
	if near := closest(name, standardNames("node"), strings.ToLower); near != "" {
		f.near = "node:" + near
	}
	return f
}

// isPackageSpecifier leaves out paths, addresses, loaders and aliases such as @/x, ~/x and $lib.
func isPackageSpecifier(specifier string) bool {
	if specifier == "" || strings.ContainsAny(specifier, ":!\\ *{<%") || strings.ContainsAny(specifier[:1], "./~$_\x00") {
		return false
	}
	scope, _, nested := strings.Cut(specifier, "/")
	return specifier[0] != '@' || (nested && len(scope) > 1 && scope[1] != '@')
}

func declares(pkg *manifest.NodePackage, name, specifier string) bool {
	if _, ok := pkg.Dependencies[name]; ok || pkg.Name == name {
		return true
	}
	for _, field := range []string{"imports", "browser", "alias", "_moduleAliases", "engines"} {
		for key := range pkg.JSON.Get(field).Keys() {
			if key.Str == name || matchesWildcard(key.Str, specifier) {
				return true
			}
		}
	}
	return mentions([]byte(pkg.JSON.Get("jest.moduleNameMapper").Raw), name)
}

func matchesWildcard(pattern, specifier string) bool {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	return pattern == specifier || (wild && strings.HasPrefix(specifier, prefix) && strings.HasSuffix(specifier, suffix))
}

// isAliased trusts a named pattern. For a catch-all or a base folder, the file must exist.
func (s site) isAliased(config *manifest.TSConfig, specifier string) bool {
	pattern, targets := config.Alias(specifier)
	if pattern != "" && pattern != "*" {
		return true
	}
	if config.BaseURL != "" {
		first, _, _ := strings.Cut(specifier, "/")
		targets = append(targets, filepath.Join(config.BaseURL, first))
	}
	return slices.ContainsFunc(targets, func(target string) bool {
		return !strings.Contains(target, "node_modules") && s.hasScript(filepath.Dir(target), filepath.Base(target))
	})
}

func (s site) hasScript(dir, name string) bool {
	return slices.ContainsFunc(s.reader.Entries(dir), func(entry fs.DirEntry) bool {
		extension, named := strings.CutPrefix(entry.Name(), name)
		return named && isImportable(extension)
	})
}

// isImportable reports whether a bundler may add this ending to a module's name.
func isImportable(ending string) bool {
	isScript := ending == path.Ext(ending) && languages.For(ending).Toolchain() == &languages.JavaScript
	return isScript || ending == "" || ending == ".d.ts" || ending == ".json"
}

func frameworkProvides(declared map[string]string, specifier string) bool {
	name, _ := manifest.SplitSpecifier(specifier)
	for row := range strings.Lines(tableText("known/node-provided.txt")) {
		framework, modules, _ := strings.Cut(row, " ")
		if _, ok := declared[framework]; (ok || framework == "*") && anyMatches(strings.Fields(modules), name) {
			return true
		}
	}
	return false
}

func (s site) isLockedOrMember(name string, typeOnly bool) bool {
	members, err := s.reader.NodeWorkspace(s.dir)
	if err != nil || members[name] != nil {
		return true
	}
	locked, err := s.reader.NodeLocked(s.dir)
	return err != nil || locked[name] || (typeOnly && locked[manifest.TypesPackage(name)])
}

// bundlerSettings joins the configurations that can give a name to a module.
// They are programs, so they are searched as text.
func (s site) bundlerSettings() []byte {
	tools := []string{
		"vite", "vitest", "webpack", "rspack", "rsbuild", "rollup", "rolldown", "esbuild", "tsup", "tsdown", "babel", "babelrc", "swcrc",
		"jest", "karma", "next", "nuxt", "svelte", "astro", "vue", "quasar", "craco", "metro", "gatsby-node", "config-overrides",
		"electron", "module-federation", "deno", "import_map", "importmap", "wrangler", "cypress",
	}
	var text []byte
	for _, above := range s.reader.Ancestors(s.dir) {
		for _, folder := range []string{"", "config", "build", "webpack", ".storybook", ".vitepress"} {
			dir := filepath.Join(above, folder)
			for _, entry := range s.reader.Entries(dir) {
				file := filepath.Join(dir, entry.Name())
				isSettings := slices.Contains(tools, stem(strings.TrimPrefix(entry.Name(), "."))) ||
					folder == "webpack" || strings.HasPrefix(folder, ".")
				if isSettings && file != s.file {
					content, _ := textfile.Read(file, workspace.MaxFileSize)
					text = append(append(text, content...), '\n')
				}
			}
		}
	}
	return text
}

// mentions reports whether settings contain the name, or its scope, as a key or a
// string other than in an import.
func mentions(settings []byte, name string) bool {
	scope, _, _ := strings.Cut(name, "/")
	return hasLine(settings, scope, func(line string) bool {
		if strings.Contains(line, "require("+`"`+scope) || strings.Contains(line, "require('"+scope) || strings.Contains(line, " from ") {
			return false
		}
		return slices.ContainsFunc(identifiers(line, "@#-./"), func(word string) bool {
			word = strings.Trim(word, "/")
			return word == scope || word == name || strings.HasPrefix(word, name+"/")
		})
	})
}

// isSourceRoot allows for a bundler that looks for modules in the sources.
func (s site) isSourceRoot(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.ContainsFunc(s.reader.Ancestors(s.dir), func(dir string) bool {
		return s.hasScript(dir, first) || s.hasScript(filepath.Join(dir, "src"), first)
	})
}

// isProjectModule looks for a package of that name in the repository, and for an
// ambient declaration, which is how a virtual module is typed.
func (s site) isProjectModule(name, specifier string, popular bool) bool {
	if popular {
		return false
	}
	if s.mayDefine(`"`+name+`"`, func(file string) bool { return path.Base(file) == "package.json" }, func(line string) bool {
		return strings.Contains(strings.ReplaceAll(line, " ", ""), `"name":"`+name+`"`)
	}) {
		return true
	}
	return s.mayDefine("declare module", func(file string) bool { return strings.HasSuffix(file, ".d.ts") }, func(line string) bool {
		quoted := strings.FieldsFunc(line, func(r rune) bool { return r == '"' || r == '\'' })
		return len(quoted) > 1 && quoted[1] != "*" && matchesWildcard(quoted[1], specifier)
	})
}

// isInImportMap reports whether a page, or a map that a page loads, tells the browser where a module is.
func (s site) isInImportMap(name, specifier string) bool {
	isMap := func(file string) bool {
		return languages.IsPage(file) || strings.Contains(squash(path.Base(file)), "importmap")
	}
	return s.mayDefine(`"`+name, isMap, func(line string) bool {
		pieces := strings.Split(line, `"`)
		for i, key := range pieces[:len(pieces)-1] {
			isKey := strings.HasPrefix(strings.TrimSpace(pieces[i+1]), ":")
			if isKey && (key == specifier || (strings.HasSuffix(key, "/") && strings.HasPrefix(specifier, key))) {
				return true
			}
		}
		return false
	})
}

func (s site) hasAbove(name string) bool {
	return slices.ContainsFunc(s.reader.Ancestors(s.dir), func(dir string) bool {
		return slices.ContainsFunc(s.reader.Entries(dir), func(entry fs.DirEntry) bool { return entry.Name() == name })
	})
}
