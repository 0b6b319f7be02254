package verify

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/linediff"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
)

// belongsToTests reports whether a file goes with the tests when old and new files are mixed.
func belongsToTests(f *file) bool {
	if filekind.IsTest(f.path) || configuresTests(f.path) || path.Ext(f.path) == ".snap" {
		return true
	}
	// A Go file that imports the testing package is a helper, wherever it is.
	if path.Ext(f.path) == ".go" && (importsTesting(f.old.Content) || !f.old.Exists) && (importsTesting(f.now.Content) || !f.now.Exists) {
		return true
	}
	stem := strings.ToLower(strings.TrimSuffix(f.path, path.Ext(f.path)))
	for name := range strings.SplitSeq(strings.NewReplacer("_", "", "-", "", ".", "").Replace(stem), "/") {
		switch strings.TrimSuffix(name, "s") {
		case "testutil", "testhelper", "testsupport", "testdata", "testfixture", "testsetup", "setuptest", "jestsetup", "vitestsetup":
			return true
		}
	}
	return words.ContainsAny("/"+f.path, "/__mocks__/", "/__fixtures__/")
}

func importsTesting(source []byte) bool {
	return bytes.Contains(source, []byte(`"testing"`)) && words.ContainsAny(string(source), "*testing.T", "testing.TB")
}

// configuresTests reports whether a file can change which tests a runner finds.
func configuresTests(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == "conftest.py" || runner.IsConfigFile(base) || languages.IsTestConfig(name)
}

func isNamedAsTest(name string) bool {
	_, named := filekind.TestSubject(name)
	return named
}

func (f *file) hasInlineTests() bool {
	language := languages.For(f.path)
	return !f.ofTests && (language.HasInlineTests(string(f.old.Content)) || language.HasInlineTests(string(f.now.Content)))
}

// A hunk is a run of lines that replaced others. Lines count from 1.
type hunk struct {
	removed, added []string

	// start is the present number of the first added line.
	start int
}

// hunks compares a file with its earlier content, whatever their line ends.
func (f *file) hunks() (hunks []hunk) {
	before, after := string(textfile.Decode(f.earlier)), string(textfile.Decode(f.now.Content))
	line, offset := 1, 0
	for _, edit := range linediff.Edits(before, after) {
		line += strings.Count(before[offset:edit.Start], "\n")
		h := hunk{slices.Collect(strings.Lines(before[edit.Start:edit.End])), slices.Collect(strings.Lines(edit.New)), line}
		hunks = append(hunks, h)
		line += len(h.added)
		offset = edit.End
	}
	return hunks
}

// changedLines returns the numbers of the lines that were added or edited.
func (f *file) changedLines() (lines []int) {
	for _, h := range f.hunks() {
		for i := range h.added {
			lines = append(lines, h.start+i)
		}
	}
	return lines
}

// mayDefineCommand reports whether a file is of a kind that says how tests are run: a manifest, a task file or a script.
func (f *file) mayDefineCommand() bool {
	name := strings.ToLower(path.Base(f.path))
	if manifest, _ := languages.ManifestFor(f.path); manifest != nil || languages.For(name) == &languages.Shell {
		return name != "go.mod"
	}
	return filekind.IsCode(f.path) && !isBelowData(f.path) && (words.HasAnyPrefix(name, "taskfile", "turbo.", "nx.", "project.json") ||
		slices.Contains([]string{"", ".mk", ".just", ".toml", ".ini", ".cfg", ".ps1", ".cmd", ".bat"}, path.Ext(name)))
}

// feedsGenerator reports whether code is usually generated from a file of this kind.
func (f *file) feedsGenerator() bool {
	inputs := []string{".proto", ".graphql", ".gql", ".prisma", ".sql", ".templ", ".thrift", ".g4", ".y", ".pyx"}
	return slices.Contains(inputs, path.Ext(f.path)) || words.ContainsAny(strings.ToLower(path.Base(f.path)), "openapi", "swagger")
}

// mayChooseTests reports whether the change to a manifest can alter which tests run.
func (f *file) mayChooseTests() bool {
	if manifest, _ := languages.ManifestFor(f.path); (manifest == nil && path.Base(f.path) != "tox.ini") || !f.old.Exists {
		return false
	}
	return slices.ContainsFunc(f.hunks(), func(h hunk) bool {
		text := strings.ToLower(strings.Join(slices.Concat(h.removed, h.added), ""))
		return words.ContainsAny(text, "test", "spec", "addopts", "ignore", "exclude", "skip", "deselect")
	})
}

// replacesPackages reports whether the change asks for other versions of packages that no test command installs.
// A copy has the installed ones, so it is then not quite the base.
func (f *file) replacesPackages() bool {
	installed := []manifest.Ecosystem{manifest.Npm, manifest.PyPI, manifest.Composer}
	locks := []string{"package-lock.json", "yarn.lock", "pnpm-lock.yaml", "uv.lock", "poetry.lock", "composer.lock", "Gemfile.lock"}
	if !slices.Contains(installed, manifest.EcosystemOf(f.path)) && !slices.Contains(locks, path.Base(f.path)) {
		return false
	}
	now := string(f.now.Content)
	for line := range strings.Lines(string(f.old.Content)) {
		line = strings.Trim(line, " \t\r\n,")
		// A project's own version changes with each release. A package's comes with a new address or hash.
		if strings.ContainsAny(line, "0123456789") && !words.HasAnyPrefix(line, "version", `"version"`, `"test`) && !strings.Contains(now, line) {
			return true
		}
	}
	return false
}
