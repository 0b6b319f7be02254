// Package jvm holds the harnesses for Maven and Gradle. Both read the JUnit XML that the build writes into a copy.
package jvm

import (
	"context"
	"embed"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/lang/runner"
)

//go:embed init.gradle Lines.java
var injected embed.FS

// A build runs the job's command with a Java agent, if one is given, and says how it ended.
type build func(ctx context.Context, job *harness.Job, agent string) (*harness.Report, error)

func harnessOf(name string, start build, plainEnv func(*harness.Job) []string) harness.Harness {
	run := func(ctx context.Context, job *harness.Job) (*harness.Report, error) {
		if err := reports.Inject(job, injected); err != nil {
			return nil, err
		}
		tool := findJaCoCo(job)
		report, err := runClean(ctx, job, start, tool.agentOption(job))
		// A parent POM or a plugin may bring a JaCoCo of its own, and a JVM cannot start with two.
		if err == nil && tool.agentOption(job) != "" && strings.Contains(report.Process.Output, "$JaCoCo") {
			tool.agent = ""
			report, err = runClean(ctx, job, start, "")
		}
		if err != nil {
			return nil, err
		}
		if report.Process.Exit != 0 {
			reports.AddCompileErrors(job, report, name, job.Dir, report.Process.Output)
		}
		addTests(job, report)
		return report, tool.addCoverage(ctx, job, report)
	}
	return harness.Harness{Runner: name, Run: run, NeedsCopy: true, PlainEnv: plainEnv}
}

// runClean first removes what an earlier build left in the copy, so that no report or class of another version counts for this one.
func runClean(ctx context.Context, job *harness.Job, start build, agent string) (*harness.Report, error) {
	if !job.InCopy() {
		return nil, errors.New("a JVM build must run in a copy")
	}
	marksOutput := func(rel string) bool { return isReport(rel) || isJaCoCoData(rel) || path.Base(rel) == "pom.xml" }
	for _, file := range reports.Files(job.Root, marksOutput) {
		if path.Base(file) == "pom.xml" {
			file = path.Join(path.Dir(file), "target")
		}
		if strings.Contains("/"+file, "/src/") { // a test's fixture
			continue
		}
		if err := os.RemoveAll(filepath.Join(job.Root, file)); err != nil {
			return nil, err
		}
	}
	return start(ctx, job, agent)
}

func isReport(rel string) bool {
	isFixture := words.ContainsAny("/"+rel, "/src/", "/test-classes/", "/classes/", "/resources/", "/junitreports/")
	return strings.HasPrefix(path.Base(rel), "TEST-") && path.Ext(rel) == ".xml" && !isFixture
}

func isSource(rel string) bool {
	return slices.Contains([]string{".java", ".kt", ".groovy", ".scala"}, path.Ext(rel))
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// testClasses returns the classes to run, or nil for all. Only in Java does a file's name say what class it holds.
func testClasses(job *harness.Job) []string {
	return reports.Classes(job, func(file string) string {
		if path.Ext(file) == ".java" && isUnitTestName(stem(file)) {
			return stem(file)
		}
		return ""
	})
}

func isUnitTestName(class string) bool {
	return strings.HasSuffix(class, "Test") || strings.HasSuffix(class, "Tests")
}

func addTests(job *harness.Job, report *harness.Report) {
	sources := map[string][]string{}
	for _, file := range reports.Files(job.Root, isSource) {
		sources[stem(file)] = append(sources[stem(file)], file)
	}
	for _, file := range reports.Files(job.Root, isReport) {
		module := moduleOf(file)
		reports.AddJUnit(job, report, filepath.Join(job.Root, file), func(c runner.JUnitCase) (string, string) {
			outer, _, _ := strings.Cut(c.Class, "$")
			at := strings.LastIndexByte(outer, '.') + 1
			name := strings.TrimSuffix(c.Name, "()")
			if source := sourceOf(sources[outer[at:]], module, strings.ReplaceAll(outer[:at], ".", "/")); source != "" {
				return source, strings.TrimSuffix(c.Class[at:]+"."+name, ".")
			}
			return path.Clean(module), strings.TrimSuffix(c.Class+"."+name, ".")
		})
	}
	reports.MakeNamesStable(job, report.Tests)
}

// moduleOf returns the folder, with a closing slash, above the build folder that holds a report. It is "" for the root.
func moduleOf(report string) string {
	report = "/" + report
	end := max(strings.LastIndex(report, "/target/"), strings.LastIndex(report, "/build/"), 0)
	return report[1 : end+1]
}

// sourceOf chooses among the files with a class's name: first by its package, which Kotlin's folders need not follow, then by its module.
func sourceOf(files []string, module, packageDir string) (best string) {
	bestScore := 0
	for _, file := range files {
		score := 0
		if strings.HasSuffix("/"+path.Dir(file)+"/", "/"+packageDir) {
			score += 2
		}
		if strings.HasPrefix(file, module+"src/") {
			score++
		}
		if score > bestScore {
			best, bestScore = file, score
		}
	}
	return best
}
