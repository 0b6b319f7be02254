// Package architecture names a project's pattern and frameworks from its
// manifests and the names of its folders, each with the evidence for it.
package architecture

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/project/languages"
)

// Unknown is the pattern of a project whose layout shows none.
const Unknown = "cannot tell"

// maxNamed is how many places one piece of evidence names.
const maxNamed = 3

// A Report is what Detect found. Paths are relative to the root, with "/".
type Report struct {
	// Pattern is the first of Patterns, or Unknown.
	Pattern    string      `json:"pattern"`
	Patterns   []Pattern   `json:"patterns,omitempty"`
	Frameworks []Framework `json:"frameworks,omitempty"`

	// Notes say why there is no answer, and what could not be read.
	Notes []string `json:"notes,omitempty"`
}

// A Pattern is one way in which the project, or a part of it, is laid out.
type Pattern struct {
	Name     string `json:"name"`
	Evidence string `json:"evidence"`
}

// A Framework is one that the project is built on.
type Framework struct {
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Evidence string `json:"evidence"`
}

// Detect looks at files, as worktree.Files lists them, and reads the manifests among them.
func Detect(ctx context.Context, root string, files []string) Report {
	files = slices.DeleteFunc(slices.Clone(files), isPeripheral)
	uses, notes := findFrameworks(ctx, root, files)
	if ctx.Err() != nil {
		return Report{Pattern: Unknown, Notes: []string{"Detection was stopped before it was done."}}
	}
	report := Report{Pattern: Unknown, Patterns: findPatterns(newLayout(files, uses)), Frameworks: summarize(uses), Notes: notes}
	if len(report.Patterns) > 0 {
		report.Pattern = report.Patterns[0].Name
	} else {
		report.Notes = append(report.Notes, "No group of folders shows a known pattern, as is usual for a library or a small program.")
	}
	if len(report.Frameworks) == 0 {
		report.Notes = append(report.Notes, "No manifest outside tests and examples depends on a known framework.")
	}
	return report
}

// Text is the report in a few lines.
func (r Report) Text() string {
	lines := []string{"Architecture pattern: " + Unknown}
	for i, pattern := range r.Patterns {
		if i == 0 {
			lines[0] = fmt.Sprintf("Architecture pattern: %s (%s)", pattern.Name, pattern.Evidence)
		} else {
			lines = append(lines, fmt.Sprintf("Also: %s (%s)", pattern.Name, pattern.Evidence))
		}
	}
	var frameworks []string
	for _, framework := range r.Frameworks {
		frameworks = append(frameworks, fmt.Sprintf("%s (%s)", framework.Name, framework.Evidence))
	}
	if len(frameworks) == 0 {
		frameworks = []string{"none found"}
	}
	return strings.Join(append(lines, "Frameworks: "+strings.Join(frameworks, "; ")), "\n")
}

// isPeripheral reports whether a file belongs to tests, examples or third-party
// code, which say nothing about how the project itself is built.
func isPeripheral(file string) bool {
	folders := strings.Split(strings.ToLower(file), "/")
	folders = folders[:len(folders)-1]
	for i, folder := range folders {
		switch folder {
		case "example", "sample", "demo":
			// Java's packages are often com/example/demo.
			if !slices.Contains(folders[:i], "java") && !slices.Contains(folders[:i], "kotlin") {
				return true
			}
		case "examples", "samples", "demos", "docs", "doc", "fuzz", "website", "www", "playground", "sandbox", "bench", "benches",
			"benchmark", "benchmarks", "test", "tests", "testdata", "spec", "e2e", "fixtures", "stubs", "third_party":
			// An OpenAPI document is often in docs/ or spec/.
			if i < len(folders)-1 || !isContract(file) || !slices.Contains([]string{"docs", "doc", "spec"}, folder) {
				return true
			}
		}
		isHidden := strings.HasPrefix(folder, ".") || strings.HasPrefix(folder, "_")
		isTestProject := (strings.HasSuffix(folder, "tests") && strings.Contains(folder, ".")) || strings.HasSuffix(folder, ".test")
		if isHidden || isTestProject || strings.HasSuffix(folder, "-docs") || languages.IsDependencyDir(folder) {
			return true
		}
	}
	return false
}

// some joins the first few items and counts the rest.
func some(items []string) string {
	if len(items) <= maxNamed {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxNamed], ", "), len(items)-maxNamed)
}
