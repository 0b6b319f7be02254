package linters

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
)

func goVet() *Recipe {
	return &Recipe{
		extensions: ".go", configs: []string{"go.mod"}, programs: []string{"go"},
		arguments: "vet -json ./...", calls: once, read: readGoVet,
		env: []string{"GOPROXY=off", "GONOPROXY=none"}, // it must download no module and no toolchain
	}
}

// readGoVet reads the compiler's errors, which are text, and the analysers', which are JSON by package and analyser.
func readGoVet(output string, exit int) ([]Problem, bool) {
	problems := matchLines(`^(?:vet(?:\.exe)?: )?`+position+`: (?P<text>.+)`, output)
	lacksModule := func(p Problem) bool {
		return words.ContainsAny(p.Text, "GOPROXY=off", "missing go.sum entry", "no required module provides", "cannot find module")
	}
	if slices.ContainsFunc(problems, lacksModule) || (exit != 0 && len(problems) == 0 && !strings.Contains(output, "matched no packages")) {
		return nil, false
	}
	for i := range problems {
		problems[i].Halts = true
	}
	for _, document := range documents(output) {
		for _, byAnalyser := range document.All() {
			for analyser, entries := range byAnalyser.All() {
				for _, entry := range entries.Array() {
					for _, p := range matchLines(`^`+position, entry.Get("posn").Str) {
						p.Code, p.Text, p.Level = analyser.Str, entry.Get("message").Str, errorIf(analyser.Str != "composites")
						problems = append(problems, p)
					}
				}
			}
		}
	}
	return problems, true
}
