package suites

import (
	"iter"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

// A build is a folder with a manifest of one language. It need not have tests.
type build struct {
	dir      string
	language *languages.Language
}

const maxFileSize = 1 << 20

// upward yields a folder and those above it, up to the root.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != path.Dir(dir) {
			dir = path.Dir(dir)
		}
	}
}

// within reports whether file is dir or lies below it.
func within(dir, file string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

// relative returns the path from dir to a file within it.
func relative(dir, file string) string {
	if file == dir {
		return "."
	}
	return strings.TrimPrefix(file, dir+"/")
}

func firstFolder(file string) string {
	first, _, _ := strings.Cut(file, "/")
	return first
}

func (l *Layout) abs(file string) string { return filepath.Join(l.root, filepath.FromSlash(file)) }

func (l *Layout) read(dir, name string) string {
	text, _ := textfile.Read(l.abs(path.Join(dir, name)), maxFileSize) // an unreadable file declares nothing
	return string(text)
}

// filesIn lists the names in a folder that are wanted.
func (l *Layout) filesIn(dir string, wanted func(name string) bool) (names []string) {
	for _, entry := range l.reader.Entries(l.abs(dir)) {
		if !entry.IsDir() && wanted(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// textOf joins the files in a folder that match one of the patterns.
func (l *Layout) textOf(dir string, patterns ...string) string {
	var text strings.Builder
	for _, name := range l.filesIn(dir, func(name string) bool { return matchesAny(patterns, name) }) {
		text.WriteString(l.read(dir, name) + "\n")
	}
	return text.String()
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return languages.Match(pattern, name) })
}

func manifestNames(language *languages.Language) (patterns []string) {
	for _, manifest := range language.Manifests {
		patterns = append(patterns, manifest.Name)
	}
	return patterns
}

func (l *Layout) has(dir string, patterns ...string) bool {
	return len(l.filesIn(dir, func(name string) bool { return matchesAny(patterns, name) })) > 0
}

func (l *Layout) isBuild(b build) bool {
	// Python's tests and docs often have a list of requirements of their own.
	if b.language == &languages.Python && slices.Contains([]string{"test", "tests", "docs", "requirements"}, path.Base(b.dir)) {
		return false
	}
	names := manifestNames(b.language)
	// In a package, a manage.py that is not Django's is a module like any other.
	if b.language == &languages.Python && l.has(b.dir, "__init__.py") &&
		!strings.Contains(strings.ToLower(l.textOf(b.dir, "manage.py")), "django") {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "manage.py" })
	}
	return l.has(b.dir, names...)
}

// languagesIn lists the languages that have a manifest in a folder.
func (l *Layout) languagesIn(dir string) []*languages.Language {
	return slices.DeleteFunc(slices.Clone(languages.All), func(language *languages.Language) bool {
		return !l.isBuild(build{dir, language})
	})
}

// isRepository reports whether a folder is the root, a submodule or a clone inside the project.
func (l *Layout) isRepository(dir string) bool {
	return dir == "." || textfile.Exists(l.abs(dir), ".git")
}

// isInterpreted reports whether a language's tests can load any file. In the others, the manifest says what is built.
func isInterpreted(language *languages.Language) bool {
	return slices.Contains([]*languages.Language{
		&languages.Python, &languages.JavaScript, &languages.PHP, &languages.Ruby, &languages.Lua, &languages.Perl, &languages.Shell,
	}, language)
}

// isSampleFolder reports whether a folder of this name usually holds code that nothing else imports.
func isSampleFolder(name string) bool {
	return slices.Contains(strings.Fields("example examples sample samples doc docs script scripts snippets"), strings.ToLower(name))
}

// dataRoot returns the folder above the fixtures or the vendored code that hold a file. Source there is data for the tests around it.
func dataRoot(file string) (dir string, isData bool) {
	folders := strings.Split(path.Dir(file), "/")
	vendored := languages.InDependencyDir(file) || languages.For(file) == nil
	for i, name := range folders {
		isFixture := slices.Contains(strings.Fields("testdata fixtures __fixtures__ __snapshots__ third_party"), strings.ToLower(name))
		if isFixture || (vendored && languages.IsDependencyDir(name)) {
			return path.Join(".", path.Join(folders[:i]...)), true
		}
	}
	return "", false
}

// compiles reports whether a build compiles a source file below it.
func (l *Layout) compiles(b build, file string) bool {
	rel := relative(b.dir, file)
	switch b.language {
	case &languages.Go:
		return l.has(b.dir, "go.mod") && !words.ContainsAny("/"+rel, "/_", "/.")
	case &languages.Rust:
		manifest := l.read(b.dir, "Cargo.toml")
		usual := slices.Contains([]string{"src", "tests", "examples", "benches", "build.rs"}, firstFolder(rel))
		return strings.Contains(manifest, "package") && (usual || words.ContainsAny(manifest, `"`+firstFolder(rel)+"/", `.rs"`))
	case &languages.CSharp:
		return l.has(b.dir, "*.csproj", "*.fsproj") || !isSampleFolder(firstFolder(rel))
	}
	return !isSampleFolder(firstFolder(rel)) || strings.Contains(l.textOf(b.dir, manifestNames(b.language)...), firstFolder(rel)+"/")
}

// workspaceOf returns the outermost build that compiles and tests b together with other modules, or else b.
// The tests of such modules often lie in a sibling, so a workspace is one suite.
func (l *Layout) workspaceOf(b build) build {
	if b.dir == "." || isInterpreted(b.language) {
		return b
	}
	return memo(l.workspaces, b, func() build {
		for dir := range upward(path.Dir(b.dir)) {
			if l.isBuild(build{dir, b.language}) && l.hasModule(dir, b) {
				b.dir = dir
			}
		}
		return b
	})
}

func (l *Layout) hasModule(dir string, module build) bool {
	rel := relative(dir, module.dir)
	mentions := func(pattern string, files ...string) bool {
		return regexp.MustCompile(pattern).MatchString(strings.ReplaceAll(l.textOf(dir, files...), `\`, "/"))
	}
	quoted := regexp.QuoteMeta(rel)
	switch module.language {
	case &languages.Rust:
		crate, _ := l.reader.Crate(l.abs(module.dir))
		return crate != nil && crate.WorkspaceDir == l.abs(dir) && !crate.Excluded
	case &languages.Java:
		if l.has(module.dir, "pom.xml") {
			return mentions(`<(module|subproject)>\s*(\./)?`+quoted+`(/|/pom\.xml)?\s*</`, "pom.xml")
		}
		settings := []string{"settings.gradle", "settings.gradle.kts"}
		computed := !isSampleFolder(firstFolder(rel)) && mentions(`each|Each|listFiles|\bfor\b *\(`, settings...)
		return !l.has(module.dir, settings...) && (computed || mentions(`["':/-]`+regexp.QuoteMeta(path.Base(rel))+`["']`, settings...))
	case &languages.CSharp:
		return mentions(`"(\./)?`+quoted+`/[^/"]+proj"`, "*.sln", "*.slnx")
	case &languages.C:
		return mentions(`(?i)(add_subdirectory|subdir)\s*\(\s*["']?(\S*/)?`+quoted+`["'\s)]`, "CMakeLists.txt", "meson.build")
	case &languages.Elixir:
		return mentions(`apps_path:\s*"`+regexp.QuoteMeta(path.Dir(rel))+`"`, "mix.exs")
	}
	return false
}

// isPackageOf reports whether a JavaScript package is a member of the workspace at dir.
func (l *Layout) isPackageOf(dir, member string) bool {
	members, _ := l.reader.NodeMembers(l.abs(dir)) // an unreadable manifest has no members
	return slices.Contains(members, l.abs(member))
}
