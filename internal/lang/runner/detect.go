package runner

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/makefile"
	"chainguard/internal/project/languages"

	"github.com/tidwall/gjson"
)

// A Suite is a project's test command.
type Suite struct {
	Command string `json:"command"`

	// Source is the file, or kind of file, that the command was derived from.
	Source string `json:"source"`
}

// Detect returns the command that runs the tests of the project at root, and
// false if it has none. A command that the project defines wins over a convention.
func Detect(root string) (Suite, bool) {
	for suite := range detected(root) {
		return suite, true
	}
	return Suite{}, false
}

// DetectIn returns the script or convention that tests one language in a folder, or a zero Suite.
func DetectIn(dir string, language *languages.Language) Suite {
	return (&projectDir{root: dir, testFiles: map[*languages.Language]string{}}).detect(language)
}

// Tasks lists the test commands that a folder defines for any language: make's target, another task runner's task, a package's script.
func Tasks(dir string) []Suite {
	tasks := []Suite{detectMake(dir)}
	for _, task := range []struct{ command, files, declaration string }{
		{"just test", "justfile Justfile .justfile", `(?m)^@?test\b[^-:=]*:([^=]|$)`},
		{"mise run test", "mise.toml .mise.toml .config/mise.toml", `(?m)^\[tasks\."?test"?\]|^test\s*=`},
		{"mise run test", "mise-tasks/test .mise/tasks/test", `.`},
		{"task test", "Taskfile.yml Taskfile.yaml", `(?m)^ {1,4}test:(\s|$)`},
	} {
		file := firstExisting(dir, strings.Fields(task.files)...)
		if file != "" && regexp.MustCompile(task.declaration).MatchString(readText(dir, file)) {
			tasks = append(tasks, Suite{task.command, file})
		}
	}
	return slices.DeleteFunc(append(tasks, detectNode(dir)), func(s Suite) bool { return s.Command == "" })
}

// IsMake reports whether the command is a target of make.
func (s Suite) IsMake() bool { return strings.HasPrefix(s.Command, "make ") }

// IsScript reports whether the command is a script in a package's manifest.
func (s Suite) IsScript() bool { return s.Source == "package.json" || s.Source == "composer.json" }

// AnyFile reports whether one of a folder's own files satisfies match, which gets its relative path.
// It leaves out installed, built and hidden files and fixtures, and gives up in a very large tree.
func AnyFile(dir string, match func(rel string) bool) bool { return anyFile(dir, match) }

// detected yields the test command of each language at root. If make has a test target, it yields only that.
// Detection may search the whole tree, so the languages that are likely to be wanted come first.
func detected(root string, likely ...*languages.Language) iter.Seq[Suite] {
	return func(yield func(Suite) bool) {
		if suite := detectMake(root); suite.Command != "" {
			yield(suite)
			return
		}
		p := &projectDir{root: root, testFiles: map[*languages.Language]string{}}
		order := slices.Clone(likely)
		for _, t := range runners() {
			order = append(order, t.language)
		}
		for i, language := range order {
			if slices.Contains(order[:i], language) {
				continue
			}
			if suite := p.detect(language); suite.Command != "" && !yield(suite) {
				return
			}
		}
	}
}

// A projectDir is a project's folder. It lets the runners of one language share a search for tests.
type projectDir struct {
	root      string
	testFiles map[*languages.Language]string
}

// testFile returns one of the project's test files in the language, or "".
func (p *projectDir) testFile(language *languages.Language) string {
	if _, searched := p.testFiles[language]; !searched {
		p.testFiles[language] = ""
		hasTestFile(p.root, language, func(rel string) bool {
			p.testFiles[language] = rel
			return true
		})
	}
	return p.testFiles[language]
}

func (p *projectDir) detect(language *languages.Language) Suite {
	if suite := detectScript(p.root, language); suite.Command != "" {
		return suite
	}
	for _, t := range runners() {
		if t.language != language {
			continue
		}
		if suite := t.detect(p); suite.Command != "" {
			return suite
		}
	}
	return Suite{}
}

// detectScript returns the command for the "test" script in the language's manifest, if there is one.
func detectScript(root string, language *languages.Language) Suite {
	switch {
	case language == &languages.JavaScript:
		return detectNode(root)
	case language == &languages.PHP && len(readScripts(root, "composer.json")["test"]) > 0:
		return ifRunsTests(root, "composer test", "composer.json")
	}
	return Suite{}
}

// onlyByScript is the detection of a runner that projects always start from their test script.
func onlyByScript(*projectDir) Suite { return Suite{} }

// ifRunsTests accepts a command that the project defines, unless it is a
// placeholder or starts only runners that would find nothing.
func ifRunsTests(root, command, source string) Suite {
	if slices.ContainsFunc(projectRuns(root, command), func(r run) bool {
		if r.runner == nil || r.runner.findsByManifest || r.Dir == "" {
			return !r.runsNothing
		}
		return len(r.allLimits()) > 0 || hasTestFile(r.Dir, r.runner.language, nil)
	}) {
		return Suite{command, source}
	}
	return Suite{}
}

func detectMake(root string) Suite {
	m := makefile.Load(root, "")
	for _, goal := range []string{"test", "tests"} {
		if len(m.Commands(goal)) > 0 {
			return ifRunsTests(root, "make "+goal, filepath.Base(m.Files[0]))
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
	if !isPackageManager(manager) {
		manager = managerOf(root)
	}
	if manager == "bun" {
		manager = "bun run" // "bun test" is Bun's own runner
	}
	return ifRunsTests(root, manager+" test", "package.json")
}

// managerOf goes by the nearest lock file in the repository, which for a workspace's package is further up.
func managerOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		lock := firstExisting(dir, "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "bun.lock", "bun.lockb",
			"package-lock.json", ".git")
		if manager, _, _ := strings.Cut(strings.Replace(lock, "-", ".", 1), "."); isPackageManager(manager) {
			return manager
		} else if lock != "" || dir == filepath.Dir(dir) {
			return "npm"
		}
	}
}

// maxSourcesRead bounds the search for tests inside Rust sources and .NET projects.
const maxSourcesRead = 200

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
// the marks. A project too large to read is assumed to have one.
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
