package filekind

import (
	"path"
	"slices"
	"strings"
)

// IsServiceSetting reports whether a file configures a code host, a CI service or an
// editor, so that a test run on this machine does not read it.
func IsServiceSetting(file string) bool {
	if IsSource(file) || IsTest(file) {
		return false
	}
	top, _, _ := strings.Cut(strings.ToLower(file), "/")
	return hasStem(top, "github", "gitlab", "gitlab-ci", "gitea", "forgejo", "circleci", "buildkite", "travis", "appveyor", "drone",
		"woodpecker", "cirrus", "azure-pipelines", "bitbucket-pipelines", "jenkinsfile", "codecov", "coveralls", "renovate", "renovaterc",
		"claude-plugin", "mergify", "readthedocs", "pre-commit-config", "devcontainer", "vscode", "idea", "git-blame-ignore-revs", "citation")
}

// NeedsTests reports whether a change to the file alone requires a test run.
// Linter settings and documentation assets can make an earlier run stale, but do not require one.
func NeedsTests(file string) bool {
	if IsSource(file) || IsTest(file) {
		return IsCode(file)
	}
	top, _, inside := strings.Cut(strings.ToLower(file), "/")
	documentation := inside && (top == "docs" || top == "doc")
	return IsCode(file) && !IsServiceSetting(file) && !documentation && !hasStem(strings.ToLower(path.Base(file)),
		"golangci", "eslintrc", "eslintignore", "prettierrc", "prettierignore", "biome", "stylelintrc", "markdownlint", "yamllint",
		"flake8", "pylintrc", "ruff", "mypy", "pyrightconfig", "phpcs", "phpstan", "psalm", "rustfmt", "clippy", "clang-format",
		"shellcheckrc", "cspell", "codespellrc", "goreleaser", "mkdocs", "gitattributes", "npmignore", "dockerignore")
}

// hasStem reports whether a name is one of the stems, ignoring a leading dot and any extensions.
func hasStem(name string, stems ...string) bool {
	stem, extensions, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	// A bare "github" is more likely a package, and "github.json" its data.
	plain := !strings.HasPrefix(name, ".") && ((extensions == "" && stem != "jenkinsfile") || stem == "github" || stem == "gitlab")
	return !plain && slices.Contains(stems, stem)
}
