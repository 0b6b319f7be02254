package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

const gradleValueOptions = `-x --exclude-task -p --project-dir -P --project-prop -D --system-prop -g --gradle-user-home -I --init-script
	-b --build-file -c --settings-file --console --warning-mode --max-workers --include-build --project-cache-dir --priority --task`

func gradle() *runner {
	return &runner{
		name:          "gradle",
		language:      &languages.Java,
		commands:      []string{"gradle", "gradlew"},
		detect:        detectGradle,
		configFiles:   none,
		valueOptions:  gradleValueOptions,
		filterOptions: "--tests",
		filterFlags:   "-Dtest.single",
		noRunOptions:  "-m --dry-run --test-dry-run --task-graph -v --stop --status",
		translate:     translateGradle,
		adjust:        adjustGradle,
		parse:         parseGradle,
		startErrors: []string{
			"Unknown command-line option", "' not found in ", "Cannot locate tasks that match", "does not contain a Gradle build",
			"Could not resolve all ", "JAVA_HOME is not set", "JAVA_HOME is set to an invalid", "org.gradle.wrapper.GradleWrapperMain",
			"SDK location not found", "Cannot find a Java installation",
		},
		failureSamples:     []string{"BUILD FAILED in 2s"},
		buildReports:       &buildReports{successMark: "BUILD SUCCESSFUL in ", stillValid: isUpToDateReport},
		perPackage:         true,
		singleDashOnly:     true,
		findsByManifest:    true,
		passesWithoutTests: true,
	}
}

func detectGradle(p *projectDir) Suite {
	source := firstExisting(p.root, "build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle")
	if source == "" || !hasJVMTests(p.root) {
		return Suite{}
	}
	task := "test"
	if strings.Contains(readText(p.root, source), "multiplatform") {
		task = "check" // such a build has a test task for each platform, and none named test
	}
	return Suite{wrapperOr(p.root, "gradlew", "gradle") + " " + task, source}
}

// splitTask splits ":app:test" into its project and its name.
func splitTask(task string) (project, name string) {
	at := strings.LastIndexByte(task, ':')
	return task[:at+1], task[at+1:]
}

// isTestTask tells integrationTest from the tasks that only compile or lint its source, such as checkstyleTest.
func isTestTask(name string) bool {
	const chores = `assemble bundle check clean codenarc compile convert copy create dependencies detekt dex extract forbiddenApis format
		generate install jacoco javaPre kapt ksp ktlint license link lint map merge package parse pmd pre process run spot transform uninstall`
	return name == "test" ||
		((strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests")) && !startsWith(strings.Fields(chores)...)(name))
}

func runsAllTests(name string) bool { return listed("test check build buildNeeded allTests", name) }

// testTasks returns the tasks among the arguments that run tests and are not excluded.
func testTasks(args []shell.Argument) []string {
	excluded := func(name string) bool {
		return slices.ContainsFunc(args, func(arg shell.Argument) bool {
			return (arg.Is("-x --exclude-task") && arg.Value == name) || arg.Option == "-x"+name
		})
	}
	return slices.DeleteFunc(shell.Operands(args), func(task string) bool {
		_, name := splitTask(task)
		if runsAllTests(name) {
			return excluded(task) || excluded("test") || (name != "test" && excluded("check"))
		}
		return !isTestTask(name) || excluded(task)
	})
}

func translateGradle(_ string, words []string) ([]string, bool) {
	return words, len(testTasks(shell.Syntax{NoClusters: true}.WithValues(gradleValueOptions, "--tests").Parse(words))) > 0
}

// adjustGradle replaces the tasks with the folders of their projects.
func adjustGradle(r *run, args []shell.Argument) []shell.Argument {
	r.moveTo(args, "-p --project-dir")
	if strings.Contains(readText(r.Dir, "build.gradle")+readText(r.Dir, "build.gradle.kts"), "ignoreFailures") {
		r.ignoresFailures()
	}
	tasks := testTasks(args)
	args = slices.DeleteFunc(args, func(arg shell.Argument) bool { return arg.Option == "" })
	for _, arg := range args {
		if _, name := splitTask(arg.Value); arg.Is("-x --exclude-task") && (isTestTask(name) || runsAllTests(name)) {
			r.limits = append(r.limits, arg.String())
		}
	}
	everything := slices.ContainsFunc(tasks, runsAllTests)
	for _, task := range tasks {
		project, name := splitTask(task)
		folder := strings.ReplaceAll(strings.Trim(project, ":"), ":", "/")
		switch {
		case everything && !runsAllTests(name):
			r.variants = append(r.variants, task)
		case everything:
		case runsAllTests(name) && folder != "" && textfile.IsDir(from(r.Dir, folder)):
			args = append(args, shell.Argument{Value: folder})
		case runsAllTests(name):
			r.limits = append(r.limits, task)
		default: // a plain test task does not run these either
			r.limits = append(r.limits, task)
			r.variants = append(r.variants, task)
		}
	}
	return args
}

// parseGradle goes by the states of the test tasks, because Gradle prints counts only after a failure.
func parseGradle(lines []string) summary {
	var s summary
	states := map[string]string{}
	for i, line := range lines {
		text := strings.TrimSpace(line)
		task, isTask := strings.CutPrefix(text, "> Task ")
		switch _, what, _ := leadingCount(text); {
		case isTask:
			task, state, _ := strings.Cut(task, " ")
			if _, name := splitTask(task); isTestTask(name) {
				states[task] = state
			}
		case startsWith("test completed, ", "tests completed, ")(what):
			counts := numbersBefore(text)
			s.add(summary{passed: max(0, counts.sum("test", "tests")-counts.sum("failed", "skipped")),
				failed: counts["failed"], skipped: counts["skipped"], ran: true})
		case strings.Contains(text, " > ") && strings.HasSuffix(text, " FAILED"):
			details := withoutLibraryFrames(block(lines, i, func(next string) bool { return next == "" }))
			if len(details) > 0 { // its short form is "AssertionError at CalcTest.java:5"
				message, _, _ := strings.Cut(details[0], " at ")
				details = append([]string{message}, details...)
			}
			s.fail(strings.TrimSuffix(text, " FAILED"), details)
			s.broken = "a test failed"
		case strings.Contains(text, " > ") && strings.HasSuffix(text, " PASSED"):
			s.passes = append(s.passes, strings.TrimSuffix(text, " PASSED"))
		default:
			s.readGradleBuild(text)
		}
	}
	if s.failedAsEmpty && s.failed == 0 {
		return summary{count: 1, failedAsEmpty: true}
	}
	s.ran = s.ran || anyTestTaskRan(states)
	s.incomplete = len(states) == 0
	return s
}

func (s *summary) readGradleBuild(text string) {
	switch {
	case strings.HasPrefix(text, "BUILD SUCCESSFUL in "):
		s.count++
	case strings.HasPrefix(text, "BUILD FAILED in "):
		s.count++
		if s.broken == "" {
			s.broken = "the build failed"
		}
	case strings.Contains(text, "There were failing tests. See the "):
		s.broken = "a test failed"
	case words.ContainsAny(text, "> No tests found for given includes", "did not discover any tests to execute"):
		s.failedAsEmpty = true
	case strings.Contains(text, ".java:") && strings.Contains(text, ": error: "), strings.HasPrefix(text, "e: file://"):
		s.broken = "the code does not compile"
		s.fail("error", []string{strings.Replace(text, ": error: ", " ", 1)})
	}
}

// anyTestTaskRan counts a task that is up to date or from the cache: its inputs are those of a run that succeeded.
func anyTestTaskRan(states map[string]string) bool {
	for task, state := range states {
		project, name := splitTask(task)
		// On Android and in a multiplatform build these only group other test tasks.
		_, android := states[project+"testDebugUnitTest"]
		if name != "allTests" && (name != "test" || !android) && state != "NO-SOURCE" && state != "SKIPPED" {
			return true
		}
	}
	return false
}

// isUpToDateReport reports whether a file in MODULE/build/test-results/TASK is that of a task which the build asked for.
// Gradle does not run a task again whose inputs are unchanged, even if it was told to ignore its failures.
func isUpToDateReport(g *group, path string) bool {
	r := g.runs[0]
	rel, _ := within(r.Dir, filepath.Dir(path))
	module, name, ok := strings.Cut("/"+filepath.ToSlash(rel), "/build/test-results/")
	if !ok {
		return false
	}
	heading := "> Task " + strings.ReplaceAll(module, "/", ":") + ":" + name + " "
	for _, line := range g.lines {
		if state, ok := strings.CutPrefix(line, heading); ok {
			return state == "UP-TO-DATE" || state == "FROM-CACHE"
		}
	}
	// Its line was not printed or not seen, so go by the command.
	hidden := g.seen != whole || !slices.ContainsFunc(g.lines, startsWith("> Task "))
	inProject := len(r.operands) == 0 || slices.Contains(r.operands, strings.TrimPrefix(module, "/"))
	return hidden && inProject && name == "test" && len(r.limits) == 0
}
