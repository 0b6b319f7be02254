package memory

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/project/filekind"
)

// A role classifies a source by purpose. Most questions are about the program itself, so other roles rank lower.
type role byte

const (
	program role = iota
	test
	example
	prose
	settings
	migration
	declaration
	noteRole
	roles
)

func roleOf(key string) role {
	folders := strings.Split(strings.ToLower(path.Dir(key)), "/")
	inside := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, strings.Trim(folder, "_")) })
	}
	switch extension := strings.ToLower(path.Ext(key)); {
	case !IsFile(key):
		return noteRole
	case filekind.IsTest(key) || inside("fixtures", "mocks", "test_helpers", "benches", "benchmarks"):
		return test
	case inside("migrations", "migrate"):
		return migration
	case !filekind.IsCode(key) || (filekind.IsProse(key) && !strings.Contains(strings.ToLower(key), "requirements")):
		return prose
	case inside("examples", "example", "samples", "demo", "docs_src", "deprecated", "legacy", "compat"):
		return example
	case strings.HasSuffix(key, ".d.ts") || extension == ".pyi":
		return declaration
	case filekind.IsSource(key) || slices.Contains([]string{
		".html", ".css", ".scss", ".twig", ".erb", ".cshtml", ".razor", ".proto", ".graphql", ".prisma",
	}, extension):
		return program
	}
	return settings
}

// IsMinor reports whether a source is something other than program code, such as a test or
// documentation. Those are rarely searched for, so each gets only one vector.
func IsMinor(key string) bool { return roleOf(key) != program }

// roleWeights returns the weight of each role, raised for the roles that the question or the task's mode is about.
func roleWeights(asked []string, mode string) [roles]float64 {
	weights := [roles]float64{
		program: 1, test: 0.5, example: 0.6, prose: 0.55, settings: 0.55,
		migration: 0.6, declaration: 0.7, noteRole: 1,
	}
	for _, word := range append(slices.Clip(asked), "mode:"+mode) {
		switch word {
		case "test", "tests", "testing", "spec", "specs", "fixture", "fixtures", "mock", "benchmark":
			weights[test] = 0.95
		case "example", "examples", "sample", "demo", "legacy", "compat", "beispiel":
			weights[example] = 0.95
		case "readme", "changelog", "docs", "guide", "manual", "anleitung", "mode:content", "mode:research":
			weights[prose] = 1.05
		case "docker", "dockerfile", "ci", "deploy", "deployment", "workflow", "makefile", "mode:devops":
			weights[settings] = 1.05
		case "config", "configuration", "settings", "einstellungen":
			weights[settings] = max(weights[settings], 0.8)
		case "migration", "migrations", "schema", "table", "column", "tabelle", "spalte":
			weights[migration], weights[noteRole] = 1, 1.1
		case "bug", "regression", "why", "warum", "decision", "architecture":
			weights[noteRole] = 1.1
		}
	}
	return weights
}

// titleOf splits a path into the name that describes the file, and the folder above it.
// For a file such as index.js, that name is its folder's.
func titleOf(file string) (title, folder string) {
	folder, title = path.Split(file)
	title = strings.TrimSuffix(title, path.Ext(title))
	switch title {
	case "index", "mod", "__init__", "page", "route":
		if folder != "" {
			folder, title = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return title, folder
}
