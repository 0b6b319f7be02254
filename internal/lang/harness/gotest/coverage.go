package gotest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/lang/harness"
)

// coverPackages is the value of -coverpkg. Without it, a line that only another package's test runs would count as unrun.
func (r *testRun) coverPackages() string {
	packages := map[string]bool{}
	for _, file := range r.Cover {
		if importPath := r.importPath(path.Dir(file)); importPath != "" && path.Ext(file) == ".go" {
			packages[importPath] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(packages)), ",")
}

// A block is a range of a file in a coverage profile.
type block struct{ startLine, startColumn, endLine, endColumn int }

func (b block) holds(at token.Position) bool {
	return (at.Line > b.startLine || (at.Line == b.startLine && at.Column >= b.startColumn)) &&
		(at.Line < b.endLine || (at.Line == b.endLine && at.Column < b.endColumn))
}

// readCoverage fills in the report's coverage. tested has the folders of the packages whose tests ran.
func (r *testRun) readCoverage(report *harness.Report, tested []string) {
	if r.coverPackages() == "" || len(tested) == 0 {
		return
	}
	profile := r.recorded("cover")
	if profile == "" && !report.Incomplete {
		why := "the test command wrote no coverage profile"
		if strings.Contains(r.resolved+r.recorded("args"), "-overlay") {
			why = "go would ignore the command's -overlay in the files that it measures"
		}
		report.Gaps = append(report.Gaps, diagnostic.Gap{
			What: "which changed Go code ran", Why: why, Remedy: "Name a plain `go test` command under tests.suites in the config.",
		})
		return
	}
	blocks := parseProfile(profile)
	report.Coverage = map[string]harness.Coverage{}
	for _, file := range r.Cover {
		found := blocks[r.importPath(path.Dir(file))+"/"+path.Base(file)]
		if coverage, measured := r.linesOf(file, found, report); measured {
			report.Coverage[file] = coverage
		}
	}
	if builder := r.programBuilder(tested); builder != "" {
		report.Caveats = append(report.Caveats, diagnostic.Gap{
			What: "whether the unrun Go code runs in a program that a test starts", Why: builder + " starts one that coverage does not reach",
		})
		maps.DeleteFunc(report.Coverage, func(file string, _ harness.Coverage) bool {
			return strings.Contains("\n"+r.text(file), "\npackage main")
		})
	}
}

// parseProfile returns whether each block ran, by file. A block appears once for each test binary.
func parseProfile(profile string) map[string]map[block]bool {
	files := map[string]map[block]bool{}
	for line := range strings.Lines(profile) {
		colon := strings.LastIndexByte(line, ':')
		var b block
		var statements, count int
		_, err := fmt.Sscanf(line[colon+1:], "%d.%d,%d.%d %d %d", &b.startLine, &b.startColumn, &b.endLine, &b.endColumn, &statements, &count)
		if colon < 0 || err != nil {
			continue
		}
		name := line[:colon]
		if files[name] == nil {
			files[name] = map[block]bool{}
		}
		files[name][b] = files[name][b] || count > 0
	}
	return files
}

// linesOf keeps the lines on which a statement starts. A line has run if any statement on it has.
func (r *testRun) linesOf(file string, blocks map[block]bool, report *harness.Report) (coverage harness.Coverage, measured bool) {
	positions := token.NewFileSet()
	source := r.text(file)
	syntax, err := parser.ParseFile(positions, file, source, parser.SkipObjectResolution)
	if err != nil || strings.Contains(source, "\n//line ") {
		return coverage, false
	}
	ran := map[int]bool{}
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.BlockStmt, *ast.EmptyStmt, *ast.CaseClause, *ast.CommClause:
		case ast.Stmt:
			at := positions.Position(node.Pos())
			for b, blockRan := range blocks {
				if b.holds(at) {
					ran[at.Line] = ran[at.Line] || blockRan
				}
			}
			if len(blocks) == 0 {
				ran[at.Line] = false
			}
		}
		return true
	})
	// The profile lacks a package that no test links. It also lacks one that the command's own options leave out.
	isUnlinked := r.isBuilt(file) && len(report.Broken) == 0 && !report.Incomplete &&
		!strings.Contains(r.resolved+r.recorded("args"), "-coverpkg")
	if len(blocks) == 0 && len(ran) > 0 && !isUnlinked {
		return coverage, false
	}
	for _, line := range slices.Sorted(maps.Keys(ran)) {
		if ran[line] {
			coverage.Ran = append(coverage.Ran, line)
		} else {
			coverage.Unrun = append(coverage.Unrun, line)
		}
	}
	return coverage, true
}

// programBuilder returns a test file that builds a program or starts its own binary again, or "".
func (r *testRun) programBuilder(tested []string) string {
	builds := regexp.MustCompile(`Command(Context)?\((\w+(\.Context\(\))?, *)?("go", *"(build|run|install)"|"make"|os\.Args\[0\])`)
	for _, dir := range tested {
		for _, file := range r.goFiles(dir, "_test.go") {
			if text := r.text(file); strings.Contains(text, `"os/exec"`) && builds.MatchString(text) && r.isBuilt(file) {
				return file
			}
		}
	}
	return ""
}
