package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
)

// hasJVMTests reports whether there is a test in any language that Maven or Gradle builds.
func hasJVMTests(root string) bool {
	return anyFile(root, func(rel string) bool {
		language := languages.For(rel)
		onJVM := language.Toolchain() == &languages.Java || language == &languages.Scala
		return (onJVM && language.IsTestFile(rel)) ||
			(strings.HasSuffix(rel, ".groovy") && strings.Contains(rel, "src/test/"))
	})
}

// wrapperOr returns the command for the project's wrapper script, or else the installed program.
func wrapperOr(root, wrapper, installed string) string {
	if textfile.Exists(filepath.Join(root, wrapper)) {
		return "./" + wrapper
	}
	return installed
}

// withoutLibraryFrames leaves the frames of a stack trace that may be the project's own.
func withoutLibraryFrames(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		frame, isFrame := strings.CutPrefix(strings.TrimSpace(line), "at ")
		return isFrame && startsWith("java.", "jdk.", "sun.", "kotlin.", "junit.", "org.junit.", "org.testng.", "org.assertj.",
			"org.hamcrest.", "org.mockito.", "org.springframework.")(strings.TrimPrefix(frame, "app//"))
	})
}

// ignoresFailures records that the build succeeds even if tests fail, so that only whole output or reports can show a pass.
func (r *run) ignoresFailures() {
	r.ProvenBySuccess = false
	r.keepsGoing = true
}

// buildReports says how to find the result of a build in its reports.
type buildReports struct {
	// successMark is in the line that the build ends with if it succeeds, unless it is quiet.
	successMark string

	// errorsOnStdout is set if a failed build always says so on standard output, so that a quiet one that says nothing succeeded.
	errorsOnStdout bool

	// stillValid, if set, reports whether a report from an earlier build holds for this one.
	stillValid func(g *group, path string) bool
}

// addBuildReports replaces a build's summary with its reports, which hold every module whatever was printed.
func (j judge) addBuildReports(g *group) {
	first := g.runs[0]
	tool := first.runner.buildReports
	var fresh, kept []string
	for _, path := range usualReports(first.Dir) {
		if tool.stillValid != nil && tool.stillValid(g, path) {
			kept = append(kept, path)
		} else {
			fresh = append(fresh, path)
		}
	}
	report := j.readReports(fresh)
	onlyKept := report.count == 0 && !g.summary.ran
	anyAge := j
	if !j.Started.IsZero() && !g.summary.isRed() && j.failureStatus(g) == 0 { // a failed build may not have reached them
		anyAge.Started = time.Unix(1, 0)
	}
	report.add(anyAge.readReports(kept))
	said := slices.ContainsFunc(g.lines, func(line string) bool { return strings.Contains(line, tool.successMark) })
	quiet := tool.errorsOnStdout && g.seen == whole && (slices.Contains(first.Args, "-q") || slices.Contains(first.Args, "--quiet"))
	succeeded := j.succeeded(first) || (j.finished(g) && g.seen != fragment && (said || quiet))
	switch {
	case report.isRed() && report.failed >= g.summary.failed:
		g.summary = report
	case g.summary.isRed() || g.mixed || j.failureStatus(g) != 0:
	case onlyKept && report.count > 0 && changedAfter(first.Dir, kept):
		g.runs[0].doubt = cmp.Or(first.doubt, reasonOldReports) // a disabled task leaves its reports as an up-to-date one does
	case report.count > 0 && !report.incomplete && len(g.runs) == 1 && succeeded:
		g.summary = report
		g.summary.final = true
	case !g.summary.ran && j.succeeded(first) && !j.ranNoTest(g, 0):
		g.runs[0].doubt = cmp.Or(first.doubt, "neither its output nor a report shows that a test ran")
	}
}

// changedAfter reports whether a source or build file is newer than all of the reports.
func changedAfter(dir string, reports []string) bool {
	var newest time.Time
	for _, path := range reports {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(newest) {
			newest = info.ModTime()
		}
	}
	return anyFile(dir, func(rel string) bool {
		if !words.ContainsAny("/"+rel, "/src/", ".gradle", "/gradle.properties") {
			return false
		}
		info, err := os.Stat(filepath.Join(dir, rel))
		return err == nil && info.ModTime().After(newest)
	})
}

// maxGroupingFolders is how many folders without a build file, such as libs in libs/core, may lie above a module.
const maxGroupingFolders = 2

// modulesIn lists the modules below a Maven or Gradle project, without their own modules.
func modulesIn(dir string, depth int) (modules []string) {
	const maxFolders = 100
	isModule := func(dir string) bool {
		return firstExisting(dir, "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") != "" ||
			textfile.IsDir(filepath.Join(dir, "build", "test-results")) // the root's build file may configure it
	}
	groups := depth > 0 && (depth < maxGroupingFolders || isModule(dir))
	for _, entry := range readSome(dir, maxFolders) {
		switch sub := filepath.Join(dir, entry.Name()); {
		case !entry.IsDir() || entry.Name()[0] == '.':
		case isModule(sub):
			modules = append(modules, sub)
		case groups && !listed("src build target node_modules", entry.Name()):
			modules = append(modules, modulesIn(sub, depth-1)...)
		}
	}
	return modules
}
