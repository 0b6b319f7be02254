package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/suites"
	"chainguard/internal/project/replica"
)

// Past these numbers a run is not narrowed further, so that its command line stays short.
const (
	maxNamedTests = 50
	maxNamedFiles = 100
)

// A suiteRun is the verification of the suites that one command runs.
type suiteRun struct {
	*verifier
	suites  []*suites.Suite
	command suites.Command

	// harness is nil for a runner that gives only pass or fail. hasSteps is set if the command may start it more than once.
	harness  *harness.Harness
	hasSteps bool

	// commandEdit is set if the base runs the tests in another way.
	commandEdit *commandEdit

	// removed is set for a suite that only the base has.
	removed bool

	// now is the first run of the present code. It is nil if no test reported a result.
	now *results

	// alone is the run of only its failures, if there was one.
	alone *results

	// coverageLacks names the tests, if any, whose lines that run did not record.
	coverageLacks string

	// oldFailures and flaky are the failures in now that the change does not answer for.
	oldFailures, flaky []id

	// base holds all runs on the base so far, and baseScope what they covered.
	base      *results
	baseScope scope

	// copy is made when it is first needed, and holds the files of arranged.
	copy     *replica.Copy
	arranged *mix

	// isolation is the outcome of the proof that runs use the copy, once proofTried is set.
	proofTried bool
	isolation  error

	// lacking has, for each file that was searched, a path in it that the copy lacks, or "".
	lacking map[string]string

	// caches has the harness's folder for each tree.
	caches map[string]string
}

// A scope is the tests that a run asks for: the whole suite, some files, or some tests.
type scope struct {
	whole bool
	files []string
	tests []id
}

func (s scope) isEmpty() bool { return !s.whole && len(s.files)+len(s.tests) == 0 }

func (r *suiteRun) newJob(root, step string, s scope) (*harness.Job, error) {
	job := &harness.Job{Root: root, Origin: r.tree.Root, Command: r.command.Text, Dir: cmp.Or(r.command.From, "."), Timeout: r.Timeout}
	if job.InCopy() {
		job.Env = r.trustInCopy(root)
	}
	if len(s.tests) > maxNamedTests || slices.ContainsFunc(s.tests, id.isBuild) {
		s = scope{files: pathsOf(s.tests)}
	}
	switch {
	case s.whole && r.Related:
		job.RelatedTo = r.change.paths(r.reads)
	case !s.whole && len(s.files) <= maxNamedFiles:
		job.Files = s.files
		for _, test := range s.tests {
			job.Tests = append(job.Tests, harness.Test{Path: test.path, Name: test.name})
		}
	}
	if r.Progress != nil && step != "" {
		step = r.name() + ": " + step
		r.Progress(step, 0)
		job.Progress = func(elapsed time.Duration, _ string) { r.Progress(step, elapsed) }
	}
	var err error
	if r.caches[root] == "" {
		if r.caches[root], err = r.area.Folder(); err != nil {
			return nil, err
		}
	}
	job.Cache = r.caches[root]
	job.Scratch, err = r.area.Folder()
	return job, err
}

// presentRoot returns the tree in which the present code runs.
func (r *suiteRun) presentRoot() (string, error) {
	if r.harness == nil || !r.harness.NeedsCopy {
		return r.tree.Root, nil
	}
	if err := r.arrangeCopy(asNow); err != nil {
		return "", err
	}
	return r.copy.Root, nil
}

// again reruns tests on the present code, in the same place as the first run, and without coverage.
func (r *suiteRun) again(step string, s scope) (*results, error) {
	root, err := r.presentRoot()
	if err != nil {
		return nil, err
	}
	return r.runIn(root, step, s, r.command)
}

// inCopy runs tests on a mix of old and new files.
func (r *suiteRun) inCopy(m mix, s scope) (*results, error) {
	if err := r.arrangeCopy(m); err != nil {
		return nil, err
	}
	command := r.command
	if edit := r.commandEdit; m.oldSource && edit != nil && edit.old != nil && !edit.dropsRunner {
		command = *edit.old
	}
	found, err := r.runIn(r.copy.Root, m.step(), s, command)
	if found != nil && found.Isolation == harness.Leaked {
		if len(found.Gaps) > 0 {
			return nil, leakError(found.Gaps[len(found.Gaps)-1])
		}
		return nil, errLeaked
	}
	return found, err
}

// eachInCopy gets a result for each of the tests if it can: a crash, or a name that cannot be selected, hides others in the same run.
func (r *suiteRun) eachInCopy(m mix, tests []id, first scope) (*results, error) {
	found, err := r.inCopy(m, first)
	if len(first.tests) > 0 && (errors.Is(err, errNoResults) || (err == nil && !found.Incomplete && len(found.missing(tests)) > 0)) {
		found, err = r.inCopy(m, scope{files: pathsOf(tests)})
	}
	if err != nil {
		return nil, err
	}
	const maxRounds = 4
	for range maxRounds {
		missing := found.missing(tests)
		if !found.Incomplete || len(missing) == 0 {
			break
		}
		rest, err := r.inCopy(m, scope{tests: missing})
		if err != nil {
			break
		}
		found.add(rest)
		if found.Incomplete = rest.Incomplete; len(found.missing(tests)) == len(missing) {
			break
		}
	}
	return found, nil
}

func (r *results) missing(tests []id) []id {
	return filter(tests, func(test id) bool { return r.status(test) == "" && !r.isBroken(test.path) })
}

var (
	errNoResults     = errors.New("the run reported no test")
	errCommandFailed = fmt.Errorf("%w, and failed", errNoResults)
)

// runIn returns an error unless the run ended by itself and reported something.
func (r *suiteRun) runIn(root, step string, s scope, command suites.Command) (*results, error) {
	job, err := r.newJob(root, step, s)
	if err != nil {
		return nil, err
	}
	job.Command = command.Text
	job.Dir = cmp.Or(command.From, ".")
	report, err := r.harness.Run(r.ctx, job)
	switch {
	case err != nil:
		return nil, err
	case report.Process.TimedOut:
		return nil, errors.New(r.timedOut())
	case len(report.Tests)+len(report.Broken) > 0:
		return newResults(report), nil
	case report.Process.Exit != 0:
		return newResults(report), fmt.Errorf("%w%s", errCommandFailed, r.lastWords(report))
	}
	return newResults(report), errNoResults
}

func (v *verifier) timedOut() string { return "the run was stopped after " + v.Timeout.String() }

// lastWords quotes the end of a failed command's output, as a clause to append.
func (v *verifier) lastWords(report *harness.Report) string {
	lines := strings.Split(strings.TrimSpace(v.session.Project.Redact(report.Process.Output)), "\n")
	lines = filter(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		isStackFrame := strings.HasPrefix(line, "at ")
		return line != "" && !isStackFrame && !strings.HasPrefix(line, `{"`)
	})
	if report.Process.Exit == 0 || len(lines) == 0 {
		return ""
	}
	return ": " + words.Line(strings.Join(lines[max(0, len(lines)-2):], " "), 200)
}
