// Package linters is the table of linters and type checkers: how to recognise a run of one and, for those
// that Chainguard runs itself, where a project has one, how to start it and how to read its report. It runs nothing.
package linters

import (
	"slices"
	"strings"

	"chainguard/internal/project/shell"
)

// A Kind says what a linter checks.
type Kind string

// The kinds of linter.
const (
	Lint  Kind = "lint"
	Types Kind = "types"
	Build Kind = "build"
)

// A Linter is a program that checks code without running it.
type Linter struct {
	Name string
	Kind Kind

	// Commands are the ways to start it: a program, followed by any subcommands. If there are none, Name is the program.
	Commands []string

	// Recipe is set if Chainguard can run it.
	Recipe *Recipe
}

// All returns the table. Those with a recipe run in this order, so the quick ones come first.
func All() []Linter {
	return []Linter{
		{Name: "ruff", Kind: Lint, Commands: []string{"ruff check"}, Recipe: ruff()},
		{Name: "biome", Kind: Lint, Commands: []string{"biome check", "biome lint", "biome ci"}, Recipe: biome()},
		{Name: "shellcheck", Kind: Lint, Recipe: shellcheck()},
		{Name: "go vet", Kind: Lint, Recipe: goVet()},
		{Name: "mypy", Kind: Types, Recipe: mypy()},
		{Name: "tsc", Kind: Types, Commands: []string{"tsc", "tsgo", "vue-tsc"}, Recipe: tsc()},
		{Name: "rubocop", Kind: Lint, Recipe: rubocop()},
		{Name: "eslint", Kind: Lint, Commands: []string{"eslint", "next lint"}, Recipe: eslint()},
		{Name: "pyright", Kind: Types, Commands: []string{"pyright", "basedpyright"}, Recipe: pyright()},
		{Name: "phpstan", Kind: Lint, Recipe: phpstan()},
		{Name: "cargo check", Kind: Build, Recipe: cargoCheck()},

		{Name: "golangci-lint", Kind: Lint, Commands: []string{"golangci-lint run"}},
		{Name: "staticcheck", Kind: Lint},
		{Name: "flake8", Kind: Lint},
		{Name: "pylint", Kind: Lint},
		{Name: "ty", Kind: Types, Commands: []string{"ty check"}},
		{Name: "oxlint", Kind: Lint},
		{Name: "svelte-check", Kind: Types},
		{Name: "clippy", Kind: Lint, Commands: []string{"cargo clippy"}},
		{Name: "psalm", Kind: Lint},
		{Name: "phpcs", Kind: Lint},
	}
}

// Find returns the linter that a step starts, directly or as a Python module. The caller looks through launchers.
func Find(step shell.Step) (Linter, bool) {
	if len(step.Args) > 2 && strings.HasPrefix(step.Program(), "python") && step.Args[1] == "-m" {
		step.Args = step.Args[2:]
	}
	for _, linter := range All() {
		if len(linter.Commands) == 0 {
			linter.Commands = []string{linter.Name}
		}
		if slices.ContainsFunc(linter.Commands, func(command string) bool {
			_, runs := step.Runs(command)
			return runs
		}) {
			return linter, true
		}
	}
	return Linter{}, false
}

// Has reports whether a linter has this name. Its other subcommands, such as `ruff format`, check nothing.
func Has(name string) bool {
	return slices.ContainsFunc(All(), func(linter Linter) bool { return linter.Name == name })
}
