package packages

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/languages"
)

func checkPython(s site, imp imported) *problem {
	module := stem(imp.name)
	// Private modules are compiled or generated, and every environment starts with the installers.
	if module == "" || module[0] == '_' || isStandard("python", module) || strings.Contains(module, "_pb2") ||
		slices.Contains([]string{"pip", "setuptools", "pkg_resources", "test"}, module) {
		return nil
	}
	project := s.pythonProject()
	if project == nil || accountsFor(project.Declared, imp.name) || accountsFor(project.Own, imp.name) || s.isLocalModule(project, module) {
		return nil
	}
	env := s.reader.PythonEnv(s.dir)
	installed := map[string]manifest.Distribution{}
	if env != nil {
		installed = env.Distributions()
	}
	providers := s.providersOf(env, module)
	locked, err := s.reader.PythonLocked(s.dir)
	listed := func(name string) bool { return project.Declared[name] || project.Own[name] || locked[name] }
	if err != nil || accountsFor(locked, imp.name) || slices.ContainsFunc(providers, listed) {
		return nil
	}
	if s.probesOrFakes(imp, module) {
		return nil
	}
	popular := popularNames(manifest.PyPI)
	unread := slices.DeleteFunc(slices.Collect(maps.Keys(project.Declared)), func(name string) bool {
		_, ok := installed[name]
		return ok || slices.Contains(popular, name) || strings.Contains(tableText("known/python-modules.txt"), " "+name+"\n")
	})
	if slices.ContainsFunc(unread, func(name string) bool { return resembles(name, module) || sharesWord(name, module, popular) }) ||
		s.hasModuleAnywhere(module) {
		return nil
	}
	f := &problem{name: module, manifest: project.Manifest}
	sure := !project.Partial && !bytes.Contains(s.Content, []byte("sys.path"))
	if (env != nil && slices.ContainsFunc(env.Paths(), func(dir string) bool { return s.hasModule(dir, module) })) || providers != nil {
		// An indirect dependency works, and is often meant to be used.
		f.installed = true
		f.certain = sure && (providers != nil || len(unread) == 0) && !requiredBy(project.Declared, providers, installed)
		f.provider = cmp.Or(providers...)
	} else {
		known := slices.DeleteFunc(distributionsOf(module), func(name string) bool { return strings.HasSuffix(name, "*") })
		f.provider = cmp.Or(known...)
		f.near = cmp.Or(suggest(manifest.PyPI, module, slices.Collect(maps.Keys(project.Declared))),
			closest(module, standardNames("python"), strings.ToLower))
		f.near = strings.ReplaceAll(f.near, "-", "_")
		identified := f.near != "" || f.provider != "" || slices.Contains(popular, manifest.NormalizePython(module))
		f.certain = sure && (identified || len(unread) == 0)
	}
	if squash(f.provider) == squash(module) {
		f.provider = ""
	}
	return f
}

// probesOrFakes reports whether the file tests for the module by name or, as
// tests do, writes or fakes it just before a function imports it.
func (s site) probesOrFakes(imp imported, module string) bool {
	late := inside(imp.node, func(n tree.Node) bool { return n.Kind() == "function_definition" })
	return hasLine(s.Content, module, func(line string) bool {
		line = strings.ReplaceAll(line, "'", `"`)
		probes := strings.Contains(line, "importorskip(") || strings.Contains(line, "find_spec(") || strings.Contains(line, "sys.modules")
		return (strings.Contains(line, `"`+module+`"`) && (late || probes)) || (late && strings.Contains(line, module+`.py"`))
	})
}

// pythonProject is the script's own metadata if it has any, else the project's manifests.
func (s site) pythonProject() *manifest.PythonProject {
	if bytes.Contains(s.Content, []byte("# /// script")) {
		if script, err := manifest.ScriptProject(s.file, textfile.Decode(s.Content)); script != nil || err != nil {
			return script
		}
	}
	project, _ := s.reader.PythonProject(s.dir)
	return project
}

// distributionsOf lists the distributions known to provide a top-level module, the usual one first.
func distributionsOf(module string) []string { return tableRow("known/python-modules.txt", module) }

// accountsFor reports whether one of the distributions provides a dotted module, going by names.
func accountsFor(distributions manifest.Set, dotted string) bool {
	for prefix := dotted; prefix != ""; prefix = prefix[:max(0, strings.LastIndexByte(prefix, '.'))] {
		if distributions[manifest.NormalizePython(prefix)] {
			return true
		}
	}
	module := stem(dotted)
	known := distributionsOf(module)
	squashed := squash(module)
	for name := range distributions {
		if anyMatches(known, name) || namedAfter(name, squashed) {
			return true
		}
	}
	return false
}

// namedAfter reports whether a distribution's name is a squashed module's, give or
// take the usual decoration: python-dateutil, PyJWT, psycopg2-binary, discord.py.
func namedAfter(distribution, module string) bool {
	parts := splitWords(distribution)
	for _, name := range []string{strings.Join(parts, ""), strings.Join(slices.DeleteFunc(parts, isDecoration), "")} {
		bare := strings.TrimRight(name, "0123456789")
		if slices.Contains([]string{name, bare, strings.TrimPrefix(name, "py"),
			strings.TrimPrefix(bare, "py"), strings.TrimSuffix(name, "py")}, module) {
			return true
		}
	}
	return false
}

func isDecoration(word string) bool {
	switch word {
	case "python", "python3", "py", "py3", "django", "binary", "bin", "cpu", "gpu", "headless",
		"nightly", "client", "sdk", "api", "lib", "core", "base", "slim", "lite", "ng", "ce", "apache", "tools", "utils":
		return true
	}
	return false
}

// resembles reports whether a package whose contents are unknown could, by its name, contain a module.
func resembles(pkg, module string) bool {
	a, b := squash(pkg), squash(module)
	return (len(b) >= 3 && strings.Contains(a, b)) || (len(a) >= 4 && strings.HasPrefix(b, a) && !nearMiss(b, a))
}

// sharesWord links prometheus_client to django-prometheus. A framework's name does not count as a shared word.
func sharesWord(distribution, module string, popular []string) bool {
	return slices.ContainsFunc(splitWords(strings.ToLower(module)), func(word string) bool {
		return len(word) >= 5 && slices.Contains(splitWords(distribution), word) && !isDecoration(word) && !slices.Contains(popular, word)
	})
}

func (s site) isLocalModule(project *manifest.PythonProject, module string) bool {
	for _, dir := range s.reader.Ancestors(s.dir) {
		if s.hasModule(dir, module) || s.hasModule(filepath.Join(dir, "src"), module) {
			return true
		}
	}
	return slices.ContainsFunc(project.SourceDirs, func(dir string) bool { return s.hasModule(dir, module) })
}

func isPythonModule(name string) bool {
	return languages.Python.Owns(name) || slices.Contains([]string{".pyx", ".pyc", ".so", ".pyd"}, path.Ext(name))
}

func (s site) hasModule(dir, module string) bool {
	return slices.ContainsFunc(s.reader.Entries(dir), func(entry fs.DirEntry) bool {
		name := entry.Name()
		return stem(name) == module && (isPythonModule(name) || (name == module && s.containsPython(filepath.Join(dir, name), 3)))
	})
}

// containsPython distinguishes a package from a folder such as docker/ or redis/ that only shares a module's name.
func (s site) containsPython(dir string, depth int) bool {
	entries := s.reader.Entries(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return isPythonModule(entry.Name()) }) ||
		(depth > 0 && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return entry.IsDir() && s.containsPython(filepath.Join(dir, entry.Name()), depth-1)
		}))
}

// hasModuleAnywhere allows for an import path that is set when the program runs.
// A module inside a package is not reached that way.
func (s site) hasModuleAnywhere(module string) bool {
	files, whole := s.projectFiles()
	return !whole || slices.ContainsFunc(files, func(file string) bool {
		if !isPythonModule(file) {
			return false
		}
		parent, _, found := strings.Cut("/"+file, "/"+module+"/")
		if !found && stem(path.Base(file)) == module {
			parent = path.Dir("/" + file)
			found = true
		}
		// Django projects often put a package of applications on the path.
		return found && (!slices.Contains(files, path.Join(parent, "__init__.py")[1:]) ||
			!slices.Contains(popularNames(manifest.PyPI), module))
	})
}

// providersOf lists the installed distributions that have a top-level module.
func (s site) providersOf(env *manifest.PythonEnv, module string) []string {
	if env == nil {
		return nil
	}
	installed := env.Distributions()
	if own := manifest.NormalizePython(module); installed[own].Provides(module) {
		return []string{own}
	}
	var providers []string
	for name, distribution := range installed {
		if distribution.Provides(module) {
			providers = append(providers, name)
		}
	}
	slices.Sort(providers)
	return providers
}

// requiredBy reports whether the declared distributions depend on one of wanted, however indirectly.
func requiredBy(declared manifest.Set, wanted []string, installed map[string]manifest.Distribution) bool {
	seen := maps.Clone(declared)
	queue := slices.Collect(maps.Keys(declared))
	for i := 0; i < len(queue); i++ {
		for _, name := range installed[queue[i]].Requires() {
			if slices.Contains(wanted, name) {
				return true
			}
			if !seen[name] {
				seen[name] = true
				queue = append(queue, name)
			}
		}
	}
	return false
}
