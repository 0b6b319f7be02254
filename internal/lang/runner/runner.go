// Package runner knows test runners: which command tests a project, whether a
// command line runs tests, and what its output and exit status prove. It keeps
// no state and runs nothing.
//
// To add a runner, write a file with one [runner] value, list it in [runners], and
// put its captured output under testdata/captured. The tests name what is missing.
package runner

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

// runners lists every runner. Detection tries them in this order. PHP comes before
// JavaScript because a package.json beside a composer.json is usually for the assets.
func runners() []*runner {
	table.once.Do(func() { table.all = newRunners() })
	return table.all
}

// table is built on first use, and never changed.
var table struct {
	once sync.Once
	all  []*runner
}

func newRunners() []*runner {
	return []*runner{
		pest(),
		phpunit(),
		jest(),
		vitest(),
		mocha(),
		nodeTest(),
		ava(),
		bunTest(),
		denoTest(),
		playwright(),
		cypress(),
		goTest(),
		cargoTest(),
		pytest(),
		unittest(),
		dotnetTest(),
		maven(),
		gradle(),
		rspec(),
		minitest(),
		ctest(),
	}
}

// A runner is all that is known about one test runner. Its lists are separated by spaces.
type runner struct {
	name     string
	language *languages.Language

	// commands start the runner. Each has the form that [shell.Step.Runs] takes, and
	// may end with an option that must be among the arguments, as in "node --test".
	commands []string

	// detect returns the command that runs a project's tests with this runner, or a zero Suite.
	// It is asked only if the project has no test script.
	detect func(p *projectDir) Suite

	// configFiles are the files that only it reads, as lower-case patterns for [languages.Match].
	configFiles string

	valueOptions  string // options that take a value and leave no test out
	filterOptions string // options that take a value and leave tests out
	noRunOptions  string // options with which no test runs

	parse func(lines []string) summary

	// startErrors are texts that it prints when it cannot start.
	startErrors []string

	// The fields below are optional.

	filterFlags    string // options without a value that leave tests out
	configOptions  string // options that name a configuration file
	variantOptions string // options that add tests or compile other code; also in valueOptions if they take a value
	settingOptions string // likewise, options that may change the result of the same tests
	singleDashOnly bool   // -race is one option, not a cluster

	// translate returns the runner's own arguments for those given to program, or false if no test runs.
	translate func(program string, args []string) ([]string, bool)

	// adjust rewrites parsed arguments that have a special meaning.
	adjust func(r *run, args []shell.Argument) []shell.Argument

	// pathsOnly is set if every operand is a path, so that any other word must be
	// the value of a plugin's option.
	pathsOnly bool

	// operandsMatchAnywhere is set if a path that does not start with "./" selects every test whose path contains it.
	operandsMatchAnywhere bool

	// findsByManifest is set if it finds tests through manifests, not by the names of files.
	findsByManifest bool

	// failureSamples are examples of lines that report a failure separately from the line
	// that reports a pass. A filter that drops one of them can hide failures.
	failureSamples []string

	// perPackage is set if it prints a summary for each package and no total.
	perPackage bool

	// printsOneSummary reports whether a run of such a runner has only one package, so that its last lines hold the whole result.
	printsOneSummary func(r run) bool

	// buildReports is set for a build tool that always writes JUnit XML, and whose output may not show that a test ran.
	buildReports *buildReports

	// coverage is set if it can fail for low coverage.
	coverage *coverageGate

	// inBrowser is set if it runs end-to-end tests, which do not replace a project's other tests.
	inBrowser bool

	// passesWithoutTests is set if it exits 0 and prints no summary where there is nothing to test.
	passesWithoutTests bool

	// alsoPrintsAs names the runners in whose format it may print.
	alsoPrintsAs string

	// usageStatus and noTestsStatus are its exit statuses for a bad command line and for
	// finding no test. They are 0 if it has no such status.
	usageStatus, noTestsStatus int

	// focus says how it reports the tests that ".only" excludes.
	focus focus
}

// none fills a required list that is empty on purpose.
const none = " "

type focus int

const (
	noFocus       focus = iota // it has no ".only"
	focusSkips                 // they are counted as skipped
	focusIsSilent              // the summary does not mention them
)

// runnerFor returns the runner that a step starts and the runner's arguments, or nil.
func runnerFor(step shell.Step) (*runner, []string) {
	program := step.Program()
	for _, t := range runners() {
		args, ok := t.startedBy(program, step)
		if ok && t.translate != nil {
			args, ok = t.translate(program, args)
		}
		if ok {
			return t, args
		}
	}
	return nil, nil
}

func (t *runner) startedBy(program string, step shell.Step) (args []string, ok bool) {
	for _, command := range t.commands {
		if !strings.HasPrefix(command, program) {
			continue
		}
		command, option, needsOption := strings.Cut(command, " -")
		if args, ok := step.Runs(command); ok && (!needsOption || slices.Contains(args, "-"+option)) {
			return args, true
		}
	}
	return nil, false
}

func runnerNamed(name string) *runner {
	for _, t := range runners() {
		if t.name == name {
			return t
		}
	}
	return nil
}

// IsConfigFile reports whether a file of this lower-case name configures a test runner and nothing else.
func IsConfigFile(name string) bool {
	return slices.ContainsFunc(runners(), func(t *runner) bool {
		return slices.ContainsFunc(strings.Fields(t.configFiles), func(pattern string) bool { return languages.Match(pattern, name) })
	})
}

// MentionedIn reports whether text, such as a line of a CI file, holds a command that starts a test runner.
func MentionedIn(text string) bool {
	const maxWords = 8
	fields := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;&|()[]{}"',:`, r) })
	for i := range fields {
		step := shell.Step{Args: fields[i:min(len(fields), i+maxWords)]}
		if startsRunner(step) {
			return true
		}
	}
	return false
}
