package verify

import (
	"errors"
	"slices"

	"chainguard/internal/lang/harness"
)

// sortFailures reports each failure of the present code as flaky, old, new or none of these.
// It returns whether the change must answer for any.
func (r *suiteRun) sortFailures() bool {
	r.flaky = r.now.with(harness.Flaky)
	orderMatters := r.findFlaky()
	failing := filter(r.now.with(harness.Failed), func(test id) bool { return !slices.Contains(r.flaky, test) })
	r.report(&r.result.Flaky, innermost(r.flaky), r.now)
	if failing = innermost(failing); len(failing) == 0 {
		return false
	}
	fresh, old, cause := r.compareWithBase(failing, orderMatters)
	other := filter(failing, func(test id) bool { return !slices.Contains(fresh, test) && !slices.Contains(old, test) })
	if len(other) > 0 {
		r.couldNotCheck("whether the failures in "+some(pathsOf(other))+" are new", cause)
	}
	fresh = append(fresh, r.newlyFailingParents(old, fresh)...)
	r.oldFailures = old
	r.report(&r.result.NewFailures, fresh, r.now)
	r.report(&r.result.OldFailures, old, r.now)
	r.report(&r.result.OtherFailures, other, r.now)
	return len(fresh)+len(other) > 0
}

// newlyFailingParents returns the tests that seem to fail only through an old failure of a subtest, but have a new error of their own.
// One that passed on the base is no parent at all: the subtests "GET /a" and "GET /a/b" only look that way.
func (r *suiteRun) newlyFailingParents(old, fresh []id) []id {
	if r.base == nil {
		return nil
	}
	return filter(r.now.with(harness.Failed), func(test id) bool {
		isChild := func(other id) bool { return slices.Contains(other.parents(), test) }
		ownError := r.base.status(test) != harness.Failed || (r.now.tests[test].Message != "" && r.base.tests[test].Message == "")
		return ownError && (r.base.status(test) != "" || len(test.parents()) > 0) && !slices.Contains(r.flaky, test) &&
			slices.ContainsFunc(old, isChild) && !slices.ContainsFunc(fresh, isChild)
	})
}

// findFlaky reruns the failures on the same code. One that passes alone may still fail because of a test before it, so
// it is flaky only if it also passes in a whole run. It returns whether any failure shows only among the other tests.
func (r *suiteRun) findFlaky() (orderMatters bool) {
	failed := r.now.with(harness.Failed)
	if len(failed) == 0 || r.now.Process.TimedOut {
		return false
	}
	alone, err := r.again("the failures again", scope{tests: failed})
	if err != nil {
		return false
	}
	r.alone = alone
	doubtful := filter(failed, func(test id) bool { return alone.status(test) == harness.Passed || alone.status(test) == harness.Flaky })
	const wholeRuns = 2
	for i := 0; i < wholeRuns && len(doubtful) > 0; i++ {
		whole, err := r.again("all tests again", scope{whole: true})
		if err != nil {
			break
		}
		passes := func(test id) bool { return whole.status(test) == harness.Passed || whole.status(test) == harness.Flaky }
		r.flaky = append(r.flaky, filter(doubtful, passes)...)
		doubtful = slices.DeleteFunc(doubtful, passes)
		// A crash in the first run may have hidden tests.
		for test, result := range whole.tests {
			if _, seen := r.now.tests[test]; !seen && !test.isBuild() {
				r.now.tests[test] = result
			}
		}
		r.now.Incomplete = r.now.Incomplete && whole.Incomplete
	}
	return len(doubtful) > 0
}

// compareWithBase finds the failures that are new and those that are old. The error says why any are neither.
func (r *suiteRun) compareWithBase(failing []id, orderMatters bool) (fresh, old []id, cause error) {
	if len(r.change.files) == 0 {
		return nil, failing, nil
	}
	isAdded := func(test id) bool {
		f := r.change.file(test.path)
		return f != nil && !f.old.Exists
	}
	s := r.scopeOnBase(slices.DeleteFunc(slices.Clone(failing), isAdded), slices.ContainsFunc(failing, r.isEdited))
	if s.whole = orderMatters; s.isEmpty() {
		return failing, nil, nil
	}
	base, err := r.onBase(s, slices.DeleteFunc(slices.Clone(failing), r.isEdited))
	if err != nil {
		// A package without tests that builds on the base reports nothing there.
		builds := errors.Is(err, errNoResults) && !errors.Is(err, errCommandFailed)
		return filter(failing, func(test id) bool { return isAdded(test) || (builds && test.isBuild()) }), nil, err
	}
	formerly := map[id]id{}
	for before, now := range r.renames(base) {
		formerly[now] = before
	}
	var unsure []id
	for _, test := range failing {
		before, renamed := formerly[test]
		if !renamed {
			before = test
		}
		switch status := base.status(before); {
		case status == harness.Failed:
			if exact, err := r.compareErrors(test, base.tests[before].Message); err != nil {
				cause = err
			} else if exact {
				old = append(old, test)
			} else {
				base.tests[test] = base.tests[before]
				unsure = append(unsure, test)
			}
		case status == harness.Flaky:
			cause = errors.New("they are flaky on the base")
		case status != "" || isAdded(test):
			fresh = append(fresh, test)
		case base.isBroken(test.path):
			cause = errors.New("they do not build or load on the base")
		case base.Incomplete:
			cause = errors.New("the run on the base stopped before it reached them")
		default:
			fresh = append(fresh, test)
		}
	}
	confirmed, err := r.confirmOld(base, old, unsure)
	if err != nil {
		cause = err
	}
	return fresh, confirmed, cause
}

func (r *suiteRun) isEdited(test id) bool {
	return slices.ContainsFunc(r.change.files, func(f *file) bool {
		return holds(test.path, f.path) && (f.ofTests || f.mayEditInlineTests())
	})
}

// scopeOnBase selects the failing tests. If some are in changed files, which may have had them under other names, it selects by file.
func (r *suiteRun) scopeOnBase(tests []id, someEdited bool) scope {
	if !someEdited {
		return scope{tests: tests}
	}
	files := append(pathsOf(tests), r.change.paths(func(f *file) bool { return f.old.Exists && r.isTestFile(f) })...)
	slices.Sort(files)
	return scope{files: slices.Compact(files)}
}

// onBase runs the old tests on the old source, unless an earlier run has covered them. It tries to get a result for each of expected.
func (r *suiteRun) onBase(s scope, expected []id) (*results, error) {
	if r.base != nil && !s.whole {
		s.files = filter(s.files, func(name string) bool { return !slices.Contains(r.baseScope.files, name) })
	}
	if r.base != nil && (r.baseScope.whole || s.isEmpty()) {
		return r.base, nil
	}
	found, err := r.eachInCopy(onBase, expected, s)
	if err != nil {
		return nil, err
	}
	if r.base == nil {
		r.base = found
	} else {
		r.base.add(found)
	}
	r.baseScope = scope{whole: s.whole, files: slices.Concat(r.baseScope.files, s.files)}
	return r.base, nil
}

// confirmOld returns the failures on the base that are the base's own. Those with the same error as now could come from a run
// that used the present code. Those with another value could come from something that the copy lacks.
func (r *suiteRun) confirmOld(base *results, same, different []id) ([]id, error) {
	if len(same)+len(different) == 0 {
		return nil, nil
	}
	if err := r.trust(base, slices.Concat(same, different)); err != nil {
		return nil, err
	}
	if len(different) == 0 {
		return same, nil
	}
	control, err := r.eachInCopy(asNow, different, scope{tests: different})
	if err != nil {
		return same, err
	}
	own := filter(different, func(test id) bool {
		return control.status(test) == harness.Failed && r.distance(control.tests[test].Message, base.tests[test].Message) > r.noise(test)
	})
	for _, test := range own {
		result := r.now.tests[test]
		result.Message = "(with another value on the base) " + result.Message
		r.now.tests[test] = result
	}
	if len(own) < len(different) {
		err = errUnfaithful
	}
	return slices.SortedFunc(slices.Values(slices.Concat(same, own)), id.compare), err
}
