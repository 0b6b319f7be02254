package runner

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"

	"github.com/tidwall/gjson"
)

// A Suite is a project's test command.
type Suite struct {
	Command string `json:"command"`

	// Source is the file, or kind of file, that the command was worked out from.
	Source string `json:"source"`
}

// Detect returns the command that runs the tests of the project at root, and
// false if it has none. What the project wrote down comes before convention.
func Detect(root string) (Suite, bool) {
	for suite := range detected(root) {
		return suite, true
	}
	return Suite{}, false
}

// detected yields the test command of each language at root, or make's alone,
// which speaks for them all. Beside PHP, a package.json is for the assets.
func detected(root string) iter.Seq[Suite] {
	return func(yield func(Suite) bool) {
		if suite := detectMake(root); suite.Command != "" {
			yield(suite)
			return
		}
		for _, detect := range []func(string) Suite{detectPHP, detectNode, detectGo, detectCargo, detectPython, detectDotnet} {
			if suite := detect(root); suite.Command != "" && !yield(suite) {
				return
			}
		}
	}
}

// written accepts a command that the project defines, unless it is a
// placeholder or starts only runners that would find nothing.
func written(root, command, source string) Suite {
	if slices.ContainsFunc(projectRuns(root, command), func(r run) bool {
		if r.tool == nil || r.tool.extensions == "" || r.Dir == "" {
			return !r.hollow
		}
		return len(r.limits) > 0 || hasTestFile(r.Dir, r.tool.extensions, nil)
	}) {
		return Suite{command, source}
	}
	return Suite{}
}

func detectMake(root string) Suite {
	m := readMakefile(root, "")
	for _, goal := range []string{"test", "tests"} {
		if len(m.commands(goal, map[string]bool{})) > 0 {
			return written(root, "make "+goal, filepath.Base(m.files[0]))
		}
	}
	return Suite{}
}

func detectNode(root string) Suite {
	manifest := readText(root, "package.json")
	if strings.TrimSpace(gjson.Get(manifest, "scripts.test").String()) == "" {
		return Suite{}
	}
	manager, _, _ := strings.Cut(gjson.Get(manifest, "packageManager").String(), "@")
	switch {
	case listed("npm pnpm yarn bun", manager):
	case textfile.Exists(root, "pnpm-lock.yaml"):
		manager = "pnpm"
	case textfile.Exists(root, "yarn.lock"):
		manager = "yarn"
	case textfile.Exists(root, "bun.lock") || textfile.Exists(root, "bun.lockb"):
		manager = "bun"
	default:
		manager = "npm"
	}
	if manager == "bun" {
		manager = "bun run" // "bun test" is Bun's own runner
	}
	return written(root, manager+" test", "package.json")
}

func detectPHP(root string) Suite {
	if len(readScripts(root, "composer.json")["test"]) > 0 {
		return written(root, "composer test", "composer.json")
	}
	source := firstExisting(root, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
	if source == "" || !hasTestFile(root, ".php", nil) {
		return Suite{}
	}
	manifest := readText(root, "composer.json")
	switch {
	case textfile.Exists(root, "vendor/bin/pest") || strings.Contains(manifest, `"pestphp/pest"`):
		return Suite{"vendor/bin/pest", source}
	case textfile.Exists(root, "vendor/bin/phpunit") || strings.Contains(manifest, `"phpunit/phpunit"`):
		return Suite{"vendor/bin/phpunit", source}
	}
	return Suite{"phpunit", source}
}

func detectGo(root string) Suite {
	if textfile.Exists(root, "go.mod") && hasTestFile(root, ".go", nil) {
		return Suite{"go test ./...", "go.mod"}
	}
	return Suite{}
}

// maxSourcesRead bounds the search for tests inside Rust sources and .NET projects.
const maxSourcesRead = 200

func detectCargo(root string) Suite {
	manifest := readText(root, "Cargo.toml")
	if manifest == "" || !hasSourceWith(root, ".rs", "#[test]", "::test]", "::test(", "#[cfg(test)]", "#[rstest]", "/// ```", "//! ```") {
		return Suite{}
	}
	if strings.Contains(manifest, "[workspace]") {
		return Suite{"cargo test --workspace", "Cargo.toml"}
	}
	return Suite{"cargo test", "Cargo.toml"}
}

func detectDotnet(root string) Suite {
	for _, pattern := range []string{"*.sln", "*.slnx", "*.csproj", "*.fsproj"} {
		names := namesIn(root, pattern)
		if len(names) == 0 {
			continue
		}
		if !hasSourceWith(root, ".csproj .fsproj .vbproj .props", "Microsoft.NET.Test.Sdk", "MSTest", "xunit", "NUnit", "TUnit", "IsTestProject") {
			break
		}
		if len(namesIn(root, "*.sln"))+len(namesIn(root, "*.slnx"))+len(namesIn(root, "*.*proj")) > 1 {
			return Suite{"dotnet test" + plainOrQuoted(names[0]), names[0]}
		}
		return Suite{"dotnet test", names[0]}
	}
	return Suite{}
}

func detectPython(root string) Suite {
	var sample string
	if !hasTestFile(root, ".py", func(rel string) bool { sample = rel; return true }) {
		return Suite{}
	}
	python := pythonFor(root)
	if source := firstExisting(root, "pytest.ini", "conftest.py", "tests/conftest.py"); source != "" {
		return Suite{python + " -m pytest", source}
	}
	for _, name := range []string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt", "Pipfile"} {
		if strings.Contains(readText(root, name), "pytest") {
			return Suite{python + " -m pytest", name}
		}
	}
	folder := path.Dir(sample)
	top, _, _ := strings.Cut(folder, "/")
	switch {
	case textfile.Exists(root, "manage.py"):
		return Suite{python + " manage.py test", "manage.py"}
	case folder != "." && !isTestFolder(top) && firstExisting(root, "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", top+"/__init__.py") == "":
		return Suite{} // a stray script, or the tests of a project further down
	case !strings.Contains(readText(root, sample), "TestCase"):
		return Suite{python + " -m pytest", sample}
	case folder != "." && !textfile.Exists(root, folder, "__init__.py"):
		return Suite{python + " -m unittest discover -s" + plainOrQuoted(folder), sample}
	}
	return Suite{python + " -m unittest discover", sample}
}

func plainOrQuoted(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}) {
		return " " + word
	}
	return quoted([]string{word})
}

func pythonFor(root string) string {
	switch {
	case textfile.Exists(root, "uv.lock"):
		return "uv run python"
	case textfile.Exists(root, "poetry.lock"):
		return "poetry run python"
	case textfile.Exists(root, "Pipfile.lock"):
		return "pipenv run python"
	}
	if python := firstExisting(root, ".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe", "venv/Scripts/python.exe"); python != "" {
		return python
	}
	if os.PathSeparator == '\\' {
		return "python"
	}
	return "python3"
}

func firstExisting(root string, names ...string) string {
	for _, name := range names {
		if textfile.Exists(root, name) {
			return name
		}
	}
	return ""
}

func namesIn(dir, pattern string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if ok, _ := path.Match(pattern, entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	return names
}

// hasSourceWith reports whether a file with one of the extensions holds one of
// the marks. A project too large to read is taken to have one.
func hasSourceWith(root, extensions string, marks ...string) bool {
	read := 0
	return anyFile(root, func(rel string) bool {
		if !listed(extensions, path.Ext(rel)) {
			return false
		}
		read++
		return read > maxSourcesRead || words.ContainsAny(readText(root, rel), marks...)
	})
}
