package suites

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/languages"
)

// Looking for what a build imports reads at most this many of its source files, and of all builds together.
const (
	maxSourcesOfBuild = 300
	maxSources        = 3000
)

// builds lists every build in the project. It searches the tree, so hooks call it only when builds must be compared.
func (l *Layout) builds() []build {
	if l.allBuilds != nil {
		return l.allBuilds
	}
	l.allBuilds = []build{}
	runner.AnyFile(l.root, func(file string) bool {
		_, language := languages.ManifestFor(file)
		if language == nil {
			return false
		}
		b := build{path.Dir(file), language}
		if _, isData := dataRoot(file); !isData && !slices.Contains(l.allBuilds, b) && l.isBuild(b) && !l.inLinkedWorktree(b.dir) {
			l.allBuilds = append(l.allBuilds, b)
		}
		return false
	})
	return l.allBuilds
}

func (l *Layout) inLinkedWorktree(dir string) bool {
	for folder := range upward(dir) {
		if folder != "." && path.Base(path.Dir(strings.TrimSpace(l.read(folder, ".git")))) == "worktrees" {
			return true
		}
	}
	return false
}

// uses reports whether one build depends on another, directly or through others.
func (l *Layout) uses(user, used build) bool {
	if user.language == nil || used.language == nil || user == used {
		return false
	}
	if user.language != used.language {
		const extensionBuilders = "maturin setuptools-rust setuptools_rust @napi-rs/cli wasm-pack"
		return used.language == &languages.Rust &&
			words.ContainsAny(l.textOf(user.dir, manifestNames(user.language)...), strings.Fields(extensionBuilders)...)
	}
	if _, known := l.dependencies[user]; !known {
		found := []build{user}
		for i := 0; i < len(found); i++ {
			for _, other := range l.builds() {
				if !slices.Contains(found, other) && l.referencesOf(found[i])[other] {
					found = append(found, other)
				}
			}
		}
		l.dependencies[user] = found[1:]
	}
	return slices.ContainsFunc(l.dependencies[user], func(b build) bool { return l.workspaceOf(b) == used })
}

func packageKey(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// readers returns the suites whose code names a file outside their folder by a relative path, or one of the file's folders below top.
func (l *Layout) readers(file, top string) (found []*Suite) {
	for _, b := range l.builds() {
		if within(b.dir, file) || l.workspaceOf(b) != b || l.at(b) == nil {
			continue
		}
		for name := range upward(file) {
			if name == top || within(name, b.dir) {
				break
			} else if l.referencesOf(b)[build{dir: name}] {
				found = appendNew(found, l.at(b))
			}
		}
	}
	return found
}

// referencesOf returns the builds that a build's manifests and imports name, by their package's name or by a relative path.
// Each path into a folder above is there too, as a build without a language.
func (l *Layout) referencesOf(b build) map[build]bool {
	found, known := l.references[b]
	if known {
		return found
	}
	found = map[build]bool{}
	l.references[b] = found
	manifests := append(manifestNames(b.language), "tsconfig*.json")
	imports := regexp.MustCompile(importPattern(b.language))
	// A path may be given in pieces, as in Join("..", "testdata").
	joined := strings.NewReplacer(`..", "`, "../", `..', '`, "../", `.." / "`, "../", `..' / '`, "../")
	read := 0
	runner.AnyFile(l.abs(b.dir), func(rel string) bool {
		dir := path.Join(b.dir, path.Dir(rel))
		isManifest := matchesAny(manifests, path.Base(rel))
		isSource := languages.For(rel).Toolchain() == b.language && read < maxSourcesOfBuild && l.sourcesRead < maxSources
		if (!isManifest && !isSource) || l.workspaceOf(l.nearestBuild(dir, b.language)) != l.workspaceOf(b) {
			return false
		}
		var names []string
		if isManifest {
			names = l.declaredIn(dir, path.Base(rel))
		} else {
			read++
			l.sourcesRead++
			for _, match := range imports.FindAllStringSubmatch(joined.Replace(l.read(b.dir, rel)), -1) {
				names = append(names, strings.Join(match[1:], ""))
			}
		}
		for _, name := range names {
			found[l.resolve(name, build{dir, b.language})] = true
			if strings.HasPrefix(name, "../") { // from the file's folder, or from the one that the tests start in
				found[build{dir: path.Join(dir, name)}] = true
				found[build{dir: path.Join(b.dir, name)}] = true
			}
		}
		return false
	})
	return found
}

// importPattern matches an import, or any quoted path into a folder above.
func importPattern(language *languages.Language) string {
	const pathAbove = `|["'/](\.\./[^"'\s]+)["']`
	switch language {
	case &languages.Python:
		return `(?m)^\s*(?:from|import)\s+(\w+)` + pathAbove
	case &languages.Go:
		return `(?m)^(?:import\b|\t)[\w. ]*"([^"\s]+)"\r?$` + pathAbove
	}
	return `\b(?:from|import|require\w*|include)[ (]*["']([^"'\s]+)["']` + pathAbove
}

// declaredIn lists the words of a manifest that may name a package or a folder.
func (l *Layout) declaredIn(dir, name string) []string {
	text := l.read(dir, name)
	if name == "package.json" { // its scripts and workspaces name folders that it does not import
		text = gjson.Get(text, "[dependencies,devDependencies,peerDependencies,optionalDependencies]").Raw
	}
	if name == "go.work" { // it lists modules, but does not say which needs which
		return nil
	}
	separates := func(r rune) bool { return words.Separates(r) && !strings.ContainsRune("@./-", r) }
	return strings.FieldsFunc(strings.ReplaceAll(text, `\`, "/"), separates)
}

// resolve returns the build that a name or path refers to, or the zero value.
func (l *Layout) resolve(name string, from build) build {
	if strings.HasPrefix(name, ".") {
		if target := path.Join(from.dir, name); filepath.IsLocal(target) && !languages.InDependencyDir(target) {
			return l.nearestBuild(target, from.language)
		}
		return build{}
	}
	if l.packages == nil {
		l.packages = map[packageName]build{}
		for _, b := range l.builds() {
			l.packages[packageName{b.language, packageKey(l.nameOf(b))}] = b
		}
	}
	for prefix := range upward(packageKey(name)) {
		if b, known := l.packages[packageName{from.language, prefix}]; known && prefix != "" {
			return b
		}
	}
	return build{}
}

type packageName struct {
	language *languages.Language
	key      string
}

// nameOf returns the name under which others import a build, or "".
func (l *Layout) nameOf(b build) string {
	const declaration = `(?m)^module\s+"?([^\s"]+)|"name"\s*:\s*"([^"]+)"|^\s*(?:\w+\.)?name\s*=\s*["']([^"']+)`
	match := regexp.MustCompile(declaration).FindStringSubmatch(l.textOf(b.dir, manifestNames(b.language)...))
	return strings.Join(match[min(1, len(match)):], "")
}

// nearestBuild returns the closest build from dir upwards, or else the root.
func (l *Layout) nearestBuild(dir string, language *languages.Language) build {
	for folder := range upward(dir) {
		if b := (build{folder, language}); l.isBuild(b) {
			return b
		}
	}
	return build{".", language}
}
