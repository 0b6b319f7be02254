package javascript

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// Pages and settings beyond these limits are not searched.
const (
	maxPages    = 400
	maxPageSize = 1 << 20
)

func (r *rules) packagesAround(root *code.Def) []*manifest.NodePackage {
	// The package check reports an unreadable manifest.
	packages, _ := r.manifests.NodePackages(filepath.Dir(root.File.Path))
	return packages
}

// mayBeAutoImported reports whether a framework or bundler may import the name by itself. One that a workspace declares
// at its root applies only to the members that are set up for it.
func (r *rules) mayBeAutoImported(root *code.Def, name string) bool {
	for i, pkg := range r.packagesAround(root) {
		for dependency := range pkg.Dependencies {
			if dependency == "zx" && strings.Contains(zxGlobals, " "+name+" ") {
				return true
			}
			// Other frameworks use Nitro as their server, without its imports.
			if tool := autoImporter(dependency); tool != "" && ((i == 0 && tool != "nitro") || r.isSetUpFor(root, tool)) {
				return true
			}
		}
	}
	return false
}

const zxGlobals = " $ argv cd chalk dotenv echo expBackoff fs glob globby kill log minimist nothrow os parseArgv path ProcessOutput" +
	" ProcessPromise ps question quiet quote quotePowerShell retry sleep spinner stdin syncProcessCwd tempdir tempfile tmpdir tmpfile" +
	" updateArgv useBash usePowerShell usePwsh version versions which within YAML MAML Fail defaults resolveDefaults "

// autoImporter returns the word by which settings mention a dependency that imports names by itself, or "" for any other.
func autoImporter(dependency string) string {
	switch dependency {
	case "nuxt", "nitro", "wxt", "unimport", "sails":
		return dependency
	case "nitropack":
		return "nitro"
	case "meteor-node-stubs":
		return "meteor"
	case "codeceptjs":
		return "codecept"
	}
	if strings.Contains(dependency, "auto-import") && !strings.HasPrefix(dependency, "ember-") {
		return "auto-import"
	}
	return ""
}

// isSetUpFor reports whether a folder around the file has a file named after the tool, or settings that mention it.
func (r *rules) isSetUpFor(root *code.Def, tool string) bool {
	for _, folder := range r.manifests.Ancestors(filepath.Dir(root.File.Path)) {
		for _, entry := range r.List(folder) {
			if strings.HasPrefix(strings.TrimPrefix(entry, "."), tool) {
				return true
			}
			if isSettings(entry) && !strings.Contains(entry, "lint") && tool != "nitro" {
				if text, _ := textfile.Read(filepath.Join(folder, entry), maxPageSize); bytes.Contains(text, []byte(tool)) {
					return true
				}
			}
		}
	}
	return false
}

// lacksTypesFor reports whether declarations that may add a global of that name are not installed. Those for a package
// that is imported describe a module, whose only global is a short or capitalised name for the whole of it.
func (r *rules) lacksTypesFor(root *code.Def, name string) bool {
	packages := r.packagesAround(root)
	isImported := func(types string) bool {
		return slices.ContainsFunc(packages, func(pkg *manifest.NodePackage) bool {
			for dependency := range pkg.Dependencies {
				if dependency != types && manifest.TypesPackage(dependency) == types {
					return !strings.Contains(dependency, strings.ToLower(name))
				}
			}
			return false
		})
	}
	mayNameModule := isScript(root) || isCapitalised(name) || len(name) <= len("abc")
	for _, pkg := range packages {
		for dependency := range pkg.Dependencies {
			declaresTypes := (strings.HasPrefix(dependency, "@types/") && dependency != "@types/node") || strings.HasSuffix(dependency, "-types")
			if declaresTypes && r.manifests.NodeModule(pkg.Dir, dependency) == "" && (mayNameModule || !isImported(dependency)) {
				return true
			}
		}
	}
	return false
}

// mayGainGlobals reports whether code that may run before the file adds globals with computed names. TypeScript needs a
// declaration for those too, so there only the code of the file's own package counts, and tests count only for tests.
func (r *rules) mayGainGlobals(root *code.Def) bool {
	isTest := func(file *code.File) bool {
		path, _ := r.Rel(file.Path)
		return filekind.IsTest(path)
	}
	folderOf := func(def *code.Def) string {
		if packages := r.packagesAround(def); len(packages) > 0 {
			return packages[0].Dir
		}
		return ""
	}
	return slices.ContainsFunc(r.Definitions(globalObject+anyMember), func(patch *code.Def) bool {
		return patch.Parent.Kind == code.Extension && (!isTest(patch.File) || isTest(root.File)) &&
			(isPlainJS(root) || folderOf(patch) == folderOf(root))
	})
}

// isConfigured reports whether a name appears in the settings of a bundler, linter or test
// runner, which may define it as a global.
func (r *rules) isConfigured(root *code.Def, name string) bool {
	for _, folder := range r.manifests.Ancestors(filepath.Dir(root.File.Path)) {
		for _, entry := range r.List(folder) {
			if path := filepath.Join(folder, entry); isSettings(entry) && path != root.File.Path {
				if text, _ := textfile.Read(path, maxPageSize); containsWord(text, name) {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(r.packagesAround(root), func(pkg *manifest.NodePackage) bool {
		return slices.ContainsFunc([]string{"eslintConfig", "standard", "xo", "jest"}, func(tool string) bool {
			return containsWord([]byte(pkg.JSON.Get(tool).Raw), name)
		})
	})
}

func isSettings(name string) bool {
	for _, prefix := range [...]string{".eslintrc", ".jshintrc", ".oxlintrc", "biome.json", "webpack.", "karma."} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return strings.Contains(name, ".config.") || strings.Contains(name, ".conf.")
}

func containsWord(text []byte, word string) bool {
	for from := 0; ; {
		at := bytes.Index(text[from:], []byte(word))
		if at < 0 {
			return false
		}
		at += from
		from = at + len(word)
		if (at == 0 || separatesNames(rune(text[at-1]))) && (from == len(text) || separatesNames(rune(text[from]))) {
			return true
		}
	}
}

// pages are the project's HTML and templates, whose scripts define globals.
type pages struct {
	scripts    []byte // the text of their script elements
	loadOthers bool   // some script comes from outside the project, or from a template
}

func (p *pages) mention(name string) bool { return containsWord(p.scripts, name) }

type pagesKey struct{}

func pagesOf(project *index.Project) *pages {
	return workspace.Shared(project.Workspace, pagesKey{}, func() *pages {
		paths, err := worktree.Files(project.Workspace.Context, project.Workspace.Root)
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !languages.IsPage(path) })
		p := &pages{loadOthers: err != nil || len(paths) > maxPages}
		for _, path := range paths[:min(len(paths), maxPages)] {
			text, _ := textfile.Read(project.Abs(path), maxPageSize)
			p.add(text)
		}
		return p
	})
}

func (p *pages) add(page []byte) {
	for {
		_, element, found := bytes.Cut(page, []byte("<script"))
		if !found {
			return
		}
		element, page, _ = bytes.Cut(element, []byte("</script"))
		tag, _, _ := bytes.Cut(element, []byte(">"))
		isExternal := bytes.Contains(tag, []byte("//")) || bytes.Contains(tag, []byte("node_modules"))
		p.loadOthers = p.loadOthers || isExternal || bytes.ContainsAny(tag, "{<~")
		p.scripts = append(append(p.scripts, element...), '\n')
	}
}

// isGenerated reports whether a project file looks like build output, which may be out of date.
func isGenerated(file, root string) bool {
	rel, inside := project.Within(root, file)
	if !inside || (inNodeModules("/"+rel) && !strings.Contains(rel, ".prisma")) {
		return false
	}
	pathWords := strings.FieldsFunc(strings.ToLower(rel), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(pathWords, func(word string) bool {
		return word == "dist" || word == "gen" || word == "generated" || word == "pb" || (word == "prisma" && inNodeModules("/"+rel))
	})
}

// isAbsent reports whether an imported path is really missing: its folder exists, no file
// there has its name, and nothing suggests that a build would generate it.
func (r *rules) isAbsent(target string) bool {
	name := filepath.Base(target)
	siblings := r.List(filepath.Dir(target))
	stem, extension, _ := strings.Cut(name, ".")
	isCode := extension == "" || slices.Contains([]string{"js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte"}, extension)
	_, inside := r.Rel(target)
	if !inside || !isCode || len(siblings) == 0 || strings.ContainsAny(name, "$+") || isGenerated(target, r.Workspace.Root) {
		return false
	}
	if slices.ContainsFunc(siblings, func(sibling string) bool { return sibling == stem || strings.HasPrefix(sibling, stem+".") }) {
		return false
	}
	return !slices.ContainsFunc(r.manifests.Ancestors(filepath.Dir(target)), func(folder string) bool {
		ignored, _ := textfile.Read(filepath.Join(folder, ".gitignore"), maxPageSize)
		return containsWord(ignored, stem)
	})
}
