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

const (
	mavenValueOptions = `-D --define -P --activate-profiles -f --file -pl --projects -s --settings -gs --global-settings -t --toolchains
		-T --threads -l --log-file -b --builder --color`

	// These goals run Surefire only, those run Failsafe without judging it, and the last ones run and judge both.
	unitGoals       = "test prepare-package package pre-integration-test surefire:test"
	unverifiedGoals = "integration-test post-integration-test failsafe:integration-test"
	verifiedGoals   = "verify install deploy failsafe:verify"
)

func maven() *runner {
	return &runner{
		name:          "maven",
		language:      &languages.Java,
		commands:      []string{"mvn", "mvnw", "mvnd"},
		detect:        detectMaven,
		configFiles:   none,
		valueOptions:  mavenValueOptions,
		filterOptions: "-rf --resume-from",
		filterFlags:   "-N --non-recursive -r --resume",
		noRunOptions:  "-v",
		translate:     translateMaven,
		adjust:        adjustMaven,
		parse:         parseMaven,
		startErrors: []string{
			"there is no POM in this directory", "Unknown lifecycle phase", "Unable to parse command line options",
			"Could not find the selected project in the reactor", "Could not resolve dependencies", "dependencies could not be resolved",
			"Non-resolvable parent POM", "JAVA_HOME environment variable is not defined",
		},
		failureSamples:     []string{"[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0", "[INFO] BUILD FAILURE"},
		buildReports:       &buildReports{successMark: "BUILD SUCCESS", errorsOnStdout: true},
		perPackage:         true,
		singleDashOnly:     true,
		findsByManifest:    true,
		passesWithoutTests: true,
	}
}

func detectMaven(p *projectDir) Suite {
	if !textfile.Exists(p.root, "pom.xml") || !hasJVMTests(p.root) {
		return Suite{}
	}
	program := wrapperOr(p.root, "mvnw", "mvn")
	if usesFailsafe(p.root) {
		return Suite{program + " verify", "pom.xml"}
	}
	return Suite{program + " test", "pom.xml"}
}

func usesFailsafe(dir string) bool {
	return strings.Contains(readText(dir, "pom.xml"), "maven-failsafe-plugin")
}

func translateMaven(_ string, words []string) ([]string, bool) {
	args := shell.Syntax{NoClusters: true}.WithValues(mavenValueOptions).Parse(words)
	skips := slices.ContainsFunc(args, func(arg shell.Argument) bool {
		name, value := mavenProperty(arg)
		return listed("skipTests maven.test.skip maven.test.skip.exec", name) && value != "false"
	})
	return words, !skips && hasGoal(args, unitGoals+" "+unverifiedGoals+" "+verifiedGoals)
}

func hasGoal(args []shell.Argument, goals string) bool {
	return slices.ContainsFunc(shell.Operands(args), func(goal string) bool { return listed(goals, goal) })
}

// mavenProperty returns the property that an argument sets with -Dname=value or -D name=value, if any.
func mavenProperty(arg shell.Argument) (name, value string) {
	if arg.Is("-D --define") {
		name, value, _ = strings.Cut(arg.Value, "=")
	} else if attached, ok := strings.CutPrefix(arg.Option, "-D"); ok {
		return attached, arg.Value
	}
	return name, value
}

func adjustMaven(r *run, args []shell.Argument) []shell.Argument {
	r.moveTo(args, "-f --file")
	if filepath.Ext(r.Dir) == ".xml" {
		r.Dir = filepath.Dir(r.Dir)
	}
	args = slices.Concat(r.runner.parseArguments(optionsFromEnv(r.Env, "MAVEN_ARGS")), args)
	if usesFailsafe(r.Dir) && hasGoal(args, unverifiedGoals+" "+verifiedGoals) {
		r.variants = append(r.variants, "integration tests")
	}
	if !hasGoal(args, "test prepare-package package pre-integration-test integration-test verify install deploy") {
		r.prebuilt = r.Dir // a plugin's goal alone compiles nothing
	}
	settings := readText(r.Dir, "pom.xml") + readText(r.Dir, ".mvn/maven.config")
	if words.ContainsAny(settings, "<testFailureIgnore>true", "failure.ignore>true", "-Dmaven.test.failure.ignore", "--fail-never") ||
		(hasGoal(args, unverifiedGoals) && !hasGoal(args, verifiedGoals)) {
		r.ignoresFailures()
	}
	var kept []shell.Argument
	for _, arg := range args {
		kept = append(kept, r.mavenArgument(arg)...)
	}
	return kept
}

// mavenArgument applies one argument to the run, and returns what is left of it. Goals are dropped, and modules become operands.
func (r *run) mavenArgument(arg shell.Argument) (left []shell.Argument) {
	const filters = `test it.test groups excludedGroups includeTags excludeTags includeJUnit5Engines excludeJUnit5Engines suites
		skipITs skipUTs skipUnitTests surefire.suiteXmlFiles suiteXmlFile`
	switch name, value := mavenProperty(arg); {
	case arg.Option == "":
	case arg.Is("-fn --fail-never"), name == "maven.test.failure.ignore" && value != "false":
		r.ignoresFailures()
	case listed(filters, name) || words.ContainsAny(name, "fire.include", "fire.exclude", "safe.include", "safe.exclude", "cucumber.f"):
		if value != "false" {
			r.limits = append(r.limits, strings.TrimSuffix("-D"+name+"="+value, "="))
		}
	case arg.Is("--activate-profiles") || strings.HasPrefix(arg.Option, "-P"):
		attached := strings.TrimPrefix(strings.TrimPrefix(arg.Option, "--activate-profiles"), "-P")
		r.addVariant(shell.Argument{Option: "-P", Value: attached + arg.Value})
	case arg.Is("-pl --projects"):
		for module := range strings.SplitSeq(arg.Value, ",") {
			if path := from(r.Dir, module); path != r.Dir && textfile.IsDir(path) {
				left = append(left, shell.Argument{Value: module})
			} else {
				r.limits = append(r.limits, "-pl "+module)
			}
		}
	default:
		left = append(left, arg)
	}
	return left
}

func parseMaven(lines []string) summary {
	var s, classes, recap summary
	failedBuild := false
	for i, line := range lines {
		level, text := mavenLine(line)
		switch counts := strings.HasPrefix(text, "Tests run: ") && strings.Contains(text, ", Errors: "); {
		case counts && strings.Contains(text, "Time elapsed"):
			classes.recordMaven(text)
		case counts:
			s.recordMaven(text)
			classes = summary{} // a total replaces them: a test may have passed when it was run again
		case strings.Contains(text, " Time elapsed") && strings.Contains(text, "<<< "):
			name, _, _ := strings.Cut(text, " Time elapsed")
			s.fail(surefireName(name), withoutLibraryFrames(block(lines, i, startsWith("[", "Results"))))
		case text == "No tests to run." || text == "Tests are skipped.":
			s.record(0, 0, 0)
		case level != "ERROR" && text != "BUILD FAILURE":
		case words.ContainsAny(text, "No tests matching pattern", "No tests were executed!", "No tests to run!"):
			s.record(0, 0, 0)
			s.failedAsEmpty = true
		case strings.HasPrefix(text, "COMPILATION ERROR"):
			s.broken = "the code does not compile"
		case startsWith("BUILD FAILURE", "Failed to execute goal ", "There are test failures", "[Help 1] ")(text):
			failedBuild = true
		default:
			recap.failMaven(text)
		}
	}
	s.failed += classes.failed
	if len(s.failures) == 0 && (failedBuild || s.isRed()) { // otherwise such lines are a test's own log
		s.failures = recap.failures
	}
	if failedBuild && s.broken == "" && !s.failedAsEmpty {
		s.broken = "the build failed"
	}
	return s
}

// mavenLine splits "[INFO] text". Surefire 2 prints its own lines without a level.
func mavenLine(line string) (level, text string) {
	for _, level := range []string{"INFO", "WARNING", "WARN", "ERROR"} {
		if _, text, ok := strings.Cut(line, "["+level+"] "); ok {
			return level, strings.TrimSpace(text)
		}
	}
	return "", strings.TrimSpace(line)
}

func (s *summary) recordMaven(text string) {
	counts := numbersAfter(text)
	failed := counts.sum("failures", "errors")
	s.record(max(0, counts["run"]-failed-counts["skipped"]), failed, counts["skipped"])
}

// failMaven reads "File.java:[3,53] message" from the compiler, or "CalcTest.wrong:5 message" from the closing list.
func (s *summary) failMaven(text string) {
	place, message, _ := strings.Cut(text, " ")
	if file, position, ok := strings.Cut(text, ".java:["); ok && len(s.failures) < maxFailures {
		position, message, _ = strings.Cut(position, "] ")
		s.failures = append(s.failures, Failure{"error", file + ".java", numbersAfter("line " + position)["line"], message})
	} else if name, number, _ := strings.Cut(place, ":"); isNumber(number) && strings.Contains(name, ".") {
		s.fail(name, []string{message})
	}
}

// surefireName turns "a.CalcTest.wrong --" and "wrong(a.CalcTest)" into a.CalcTest.wrong, as the reports have it.
func surefireName(text string) string {
	name := strings.Trim(text, " -")
	if method, class, _ := strings.Cut(name, "("); !strings.Contains(method, ".") && strings.HasSuffix(class, ")") {
		return strings.TrimSuffix(class, ")") + "." + method
	}
	return name
}
