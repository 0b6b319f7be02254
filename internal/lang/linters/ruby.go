package linters

import (
	"path/filepath"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
)

func rubocop() *Recipe {
	return &Recipe{
		// The file .rubocop and the variable hold options, and no option undoes their --autocorrect.
		extensions: ".rb .rake", configs: []string{".rubocop.yml"}, writes: []string{".rubocop"}, env: []string{"RUBOCOP_OPTS="},
		programs: []string{"rubocop"}, loadsCode: true, adapt: throughBundler,
		arguments: "--format json --cache false --force-exclusion", read: readRuboCop,
	}
}

// throughBundler chooses the version and the plugins that the project has locked.
func throughBundler(c *Checker) {
	if c.marked("Gemfile.lock: rubocop (") == "" || (c.program == "" && !textfile.IsDir(filepath.Join(c.root, c.Dir, "vendor", "bundle"))) {
		return
	}
	for c.program = range project.FindPrograms(project.SearchPath(), "bundle") {
		c.recipe.arguments = "exec rubocop " + c.recipe.arguments
		c.recipe.env = append(c.recipe.env, "BUNDLE_FROZEN=true")
		break
	}
}

func readRuboCop(output string, _ int) (problems []Problem, found bool) {
	report, found := documentWith(output, "files")
	for _, file := range report.Get("files").Array() {
		for _, entry := range file.Get("offenses").Array() {
			cop, severity := entry.Get("cop_name").Str, entry.Get("severity").Str
			// Its Lint department finds bugs, and calls them warnings.
			isBug := severity == "warning" && words.HasAnyPrefix(cop, "Lint/") &&
				!words.ContainsAny(cop, "Unused", "Useless", "Redundant", "Ambiguous", "Empty", "Deprecated", "Directive")
			problems = append(problems, Problem{
				Path: file.Get("path").Str, Line: number(entry, "location.line"), Column: number(entry, "location.column"),
				Code: cop, Text: entry.Get("message").Str, Level: errorIf(isBug || isOneOf(severity, "error fatal")), Halts: cop == "Lint/Syntax",
			})
		}
	}
	return problems, found
}
