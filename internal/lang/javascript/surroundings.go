package javascript

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/index"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project"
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

// hasAutoImports reports whether the project uses a framework or bundler that imports names automatically.
func (r *rules) hasAutoImports(root *code.Def) bool {
	for _, pkg := range r.packagesAround(root) {
		for name := range pkg.Dependencies {
			switch name {
			case "nuxt", "nitro", "nitropack", "wxt", "unimport", "meteor-node-stubs", "sails", "zx", "codeceptjs":
				return true
			}
			if strings.Contains(name, "auto-import") && !strings.HasPrefix(name, "ember-") {
				return true
			}
		}
	}
	return false
}

// lacksTypes reports whether declarations that may add globals are not installed.
func (r *rules) lacksTypes(root *code.Def) bool {
	for _, pkg := range r.packagesAround(root) {
		for name := range pkg.Dependencies {
			declaresTypes := (strings.HasPrefix(name, "@types/") && name != "@types/node") || strings.HasSuffix(name, "-types")
			if declaresTypes && r.manifests.NodeModule(pkg.Dir, name) == "" {
				return true
			}
		}
	}
	return false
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
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isPage(path) })
		p := &pages{loadOthers: err != nil || len(paths) > maxPages}
		for _, path := range paths[:min(len(paths), maxPages)] {
			text, _ := textfile.Read(project.Abs(path), maxPageSize)
			p.add(text)
		}
		return p
	})
}

func isPage(name string) bool {
	switch path.Ext(name) {
	case ".html", ".htm", ".php", ".phtml", ".twig", ".ejs", ".erb", ".cshtml",
		".razor", ".hbs", ".j2", ".jinja", ".njk", ".liquid", ".jsp", ".tmpl":
		return !inNodeModules("/" + name)
	}
	return false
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
