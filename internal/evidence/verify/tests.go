package verify

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"chainguard/internal/lang/harness"
	"chainguard/internal/project/filekind"
	"chainguard/internal/task/verification"
)

// testEdits are the runs that a change to the tests calls for.
type testEdits struct {
	// written holds the added and edited tests, and replaced their old versions with the deleted ones.
	written, replaced scope

	// dropped is where tests may have been lost for other reasons: a new command, or an edit to source that has tests in it.
	dropped scope
}

// isTestFile reports whether a changed file holds, or held, tests of this suite.
func (r *suiteRun) isTestFile(f *file) bool {
	if !f.ofTests || !filekind.IsSource(f.path) {
		return false
	}
	isOwn := r.owns(f) && isNamedAsTest(f.path) && path.Ext(f.path) != ".snap"
	for test := range r.now.tests {
		if test.path == f.path || (isOwn && holds(test.path, f.path)) {
			return true
		}
	}
	// A runner may run a file that it is given even if the suite leaves it out. Go does not.
	return isOwn && (!f.now.Exists || path.Ext(f.path) == ".go")
}

func (r *suiteRun) readTestEdits() (e testEdits) {
	var support []*file
	for _, f := range r.change.files {
		switch {
		case r.isTestFile(f):
			if len(f.changedLines()) > 0 {
				e.written.files = append(e.written.files, f.path)
			}
			if f.old.Exists {
				e.replaced.files = append(e.replaced.files, f.path)
			}
		case !r.owns(f):
		case f.hasInlineTests() && f.old.Exists:
			e.addInline(f)
		case !f.ofTests:
			e.dropped.whole = e.dropped.whole || f.mayChooseTests()
		default:
			support = append(support, f)
		}
	}
	e.dropped.whole = e.dropped.whole || r.commandEdit != nil
	hasWritten := len(e.written.files) > 0
	for _, f := range support {
		r.addSupport(&e, f, hasWritten)
	}
	for _, s := range []*scope{&e.written, &e.replaced} {
		slices.Sort(s.files)
		s.files = slices.Compact(s.files)
	}
	return e
}

// addSupport adds the tests that a changed helper, fixture or config may bear on.
func (r *suiteRun) addSupport(e *testEdits, f *file, hasWritten bool) {
	isSource := filekind.IsSource(f.path) && path.Ext(f.path) != ".snap" && !isBelowData(f.path)
	switch {
	case isSource && isNamedAsTest(f.path):
		if f.now.Exists && !r.now.Incomplete {
			r.gap("the tests in "+f.path, "`"+r.command.Line()+"` reported none from that file", "Run them yourself, or add them to the suite.")
		}
		e.replaced.whole = e.replaced.whole || f.old.Exists
	case configuresTests(f.path), isSource && !f.now.Exists:
		e.replaced.whole = true
	case f.old.Exists || !hasWritten:
		near := r.testFilesNear(f.path)
		if !hasWritten && !isSource {
			e.written.files = append(e.written.files, near...) // a new case or expected output
		}
		e.replaced.files = append(e.replaced.files, filter(near, func(name string) bool {
			return r.change.file(name) == nil || r.change.file(name).old.Exists
		})...)
	}
}

func isBelowData(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if slices.Contains([]string{"testdata", "fixtures", "__fixtures__"}, path.Base(dir)) {
			return true
		}
	}
	return false
}

// testFilesNear returns a snapshot's own test file, or else those in the nearest folder that has any.
func (r *suiteRun) testFilesNear(name string) []string {
	files := pathsOf(r.now.all(func(test id) bool { return !test.isBuild() }))
	if own := filter(files, func(test string) bool { return path.Base(test)+".snap" == path.Base(name) }); len(own) > 0 {
		return own
	}
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if near := filter(files, func(test string) bool { return test == dir || isBelow(dir, test) }); len(near) > 0 || dir == "." {
			return near
		}
	}
}

// A trial is what the runs on mixed files suggest. It counts once the same tests pass in the copy on the present code.
type trial struct {
	// fixed fail on the old source, and unbuilt do not build there.
	fixed, unbuilt []id
	without        *results

	// bent pass now, and their old versions fail.
	bent     []id
	oldTests *results
}

// compareTests answers the questions about added, edited and lost tests. It returns whether any were lost.
func (r *suiteRun) compareTests() (lost bool) {
	if r.now.Process.TimedOut {
		return false
	}
	edits := r.readTestEdits()
	var t trial
	r.tryWithoutChange(&t, edits.written)
	r.tryOldTests(&t, edits.replaced)
	r.confirm(&t)
	return r.findLost(edits, t.oldTests)
}

func (r *suiteRun) withoutChangeFailed(cause error) {
	r.withoutChangeUnknown = true
	r.couldNotCheck("whether the changed "+r.name()+" fail without the change", cause)
}

func (r *suiteRun) tryWithoutChange(t *trial, written scope) {
	if inline := r.change.paths(func(f *file) bool { return r.owns(f) && f.hasInseparableTests() }); len(inline) > 0 {
		r.withoutChangeUnknown = true
		r.gap("the tests inside "+some(inline)+" on the old source", "they are in the same file as the source", "")
	}
	isWritten := func(test id) bool {
		return slices.ContainsFunc(written.files, func(name string) bool { return holds(test.path, name) })
	}
	if skipped := r.addedAndSkipped(); len(skipped) > 0 {
		r.withoutChangeUnknown = true
		r.gap("the new tests "+some(skipped), "they were skipped", "Remove the skip, or provide what they need.")
	}
	passing := filter(r.now.with(harness.Passed), isWritten)
	if len(passing) == 0 || !slices.ContainsFunc(r.change.files, func(f *file) bool { return !f.ofTests && r.reads(f) }) {
		return
	}
	found, err := r.eachInCopy(withoutChange, passing, written)
	if err != nil {
		r.withoutChangeFailed(err)
		return
	}
	t.without = found
	t.fixed = filter(passing, func(test id) bool { return found.status(test) == harness.Failed })
	t.unbuilt = filter(passing, func(test id) bool { return found.status(test) == "" && found.isBroken(test.path) })
	if len(t.fixed)+len(t.unbuilt) > 0 {
		return
	}
	failsThere := func(test id) bool { return isWritten(test) && !slices.Contains(r.oldFailures, test) }
	if slices.ContainsFunc(innermost(found.with(harness.Failed)), failsThere) {
		r.withoutChangeUnknown = true // it fails on both sides, which is reported as a failure
	} else if slices.ContainsFunc(passing, func(test id) bool { return found.status(test) != harness.Passed }) {
		r.withoutChangeFailed(errors.New("some were skipped or had no result on the old source"))
	} else if err := r.trust(found, passing); err != nil {
		r.withoutChangeFailed(err)
	} else if r.result.WithoutChange == "" {
		r.result.WithoutChange = verification.AllPass
	}
}

// addedAndSkipped names the skipped tests whose own name, without its group and parameters, is new in their file.
func (r *suiteRun) addedAndSkipped() (names []string) {
	for _, test := range r.now.with(harness.Skipped) {
		name, _, _ := strings.Cut(test.name, "[")
		name = strings.TrimSpace(name[strings.LastIndexAny(name, ":./>")+1:])
		f := r.change.file(test.path)
		if f != nil && bytes.Contains(f.now.Content, []byte(name)) && !bytes.Contains(f.earlier, []byte(name)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (r *suiteRun) tryOldTests(t *trial, replaced scope) {
	if replaced.isEmpty() {
		return
	}
	what := "whether expectations changed in the " + r.name()
	expected := filter(r.now.with(harness.Passed), func(test id) bool { return slices.Contains(replaced.files, test.path) })
	found, err := r.eachInCopy(oldTestsOnNew, expected, replaced)
	if errors.Is(err, errNoResults) && len(expected) == 0 && !replaced.whole {
		return // the run on the base shows whether the files held any
	} else if err != nil {
		r.couldNotCheck(what, err)
		return
	}
	t.oldTests = found
	renames := r.renames(found)
	for _, test := range found.with(harness.Failed) {
		now, renamed := renames[test]
		if !renamed {
			now = test
		}
		if !test.isBuild() && r.now.status(now) == harness.Passed && !slices.Contains(r.flaky, now) {
			found.tests[now] = found.tests[test]
			t.bent = append(t.bent, now)
			if now.name != test.name {
				found.formerly[now] = test.name
			}
		}
	}
	if unbuilt := found.all(func(test id) bool { return test.isBuild() && r.now.status(test) == harness.Passed }); len(unbuilt) > 0 {
		r.gap(what, "the old tests in "+some(pathsOf(unbuilt))+" do not build or load in a copy with the new source", "Review their edits.")
	}
}

// confirm reports what the trial found, if it is not the copy itself that makes those tests fail.
func (r *suiteRun) confirm(t *trial) {
	// One test of a file shows that the file builds.
	samples := slices.CompactFunc(slices.Clone(t.unbuilt), func(a, b id) bool { return a.path == b.path })
	tests := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(t.fixed, t.bent, samples)), id.compare))
	if len(tests) == 0 {
		return
	}
	control, err := r.eachInCopy(asNow, tests, scope{tests: tests})
	passes := func(test id) bool { return err == nil && control.status(test) == harness.Passed }
	if err == nil && len(filter(tests, passes)) < len(tests) {
		control, err = r.eachInCopy(asNow, tests, scope{files: pathsOf(tests)}) // a test may need those before it
	}
	cause := err
	if cause == nil {
		cause = errUnfaithful
	}
	fixed, bent, unbuilt := filter(t.fixed, passes), filter(t.bent, passes), filter(samples, passes)
	if len(fixed)+len(unbuilt) < len(t.fixed)+len(samples) {
		r.withoutChangeFailed(cause)
	}
	if len(bent) < len(t.bent) {
		r.couldNotCheck("whether expectations changed in the "+r.name(), cause)
	}
	r.report(&r.result.Fixed, innermost(fixed), t.without)
	r.report(&r.result.ChangedExpectations, innermost(bent), t.oldTests)
	r.result.Unbuilt = append(r.result.Unbuilt, pathsOf(unbuilt)...)
	switch {
	case len(fixed) > 0:
		r.result.WithoutChange = verification.SomeFail
	case len(unbuilt) > 0 && r.result.WithoutChange != verification.SomeFail:
		r.result.WithoutChange = verification.DoesNotBuild
	}
}
