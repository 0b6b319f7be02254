package verify

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
)

// findLost reports the tests that ran on the base and do not now. oldTests is their run on the new source, if there was one.
func (r *suiteRun) findLost(edits testEdits, oldTests *results) bool {
	s := edits.dropped
	// If all the old tests ran on the new source and still run, no run on the base is needed to show that none is lost.
	if oldTests == nil || oldTests.Incomplete || len(oldTests.Broken) > 0 || len(r.gone(oldTests)) > 0 {
		s = scope{whole: s.whole || edits.replaced.whole, files: slices.Concat(s.files, edits.replaced.files)}
	}
	if s.isEmpty() || (r.commandEdit != nil && r.commandEdit.dropsRunner) {
		return false // another runner names the tests in another way, and the new command is reported
	}
	what := "whether any " + r.name() + " were lost"
	if r.now.Incomplete {
		r.gap(what, "the run stopped early", "Fix the failure that stops it.")
		return false
	}
	base, err := r.onBase(s, nil)
	if errors.Is(err, errNoResults) && !errors.Is(err, errCommandFailed) {
		return false // the files held no tests
	} else if err != nil {
		r.couldNotCheck(what, err)
		return false
	}
	if base.Incomplete || slices.ContainsFunc(base.all(id.isBuild), func(test id) bool { return r.now.status(test) != harness.Failed }) {
		r.couldNotCheck(what, errors.New("some tests on the base do not build, or do not run to their end"))
	}
	lost := filter(r.gone(base), func(test id) bool {
		// Related tests are chosen on each side anew. A name that the same test file does not give twice is made up as it runs.
		chosenAnew := r.Related && s.whole && r.change.file(test.path) == nil && !r.now.hasTestsIn(test.path)
		madeUp := oldTests != nil && !edits.dropped.whole && !oldTests.Incomplete && !oldTests.isBroken(test.path) &&
			oldTests.hasTestsIn(test.path) && oldTests.status(test) == ""
		return !chosenAnew && !madeUp
	})
	outermost := filter(lost, func(test id) bool {
		return !slices.ContainsFunc(test.parents(), func(parent id) bool { return slices.Contains(lost, parent) })
	})
	r.report(&r.result.LostTests, outermost, r.explainLost(outermost, oldTests))
	return len(lost) > 0
}

// findAllLost is for a suite that runs no test now.
func (r *suiteRun) findAllLost() {
	if r.harness != nil {
		r.now = newResults(&harness.Report{})
		r.findLost(testEdits{dropped: scope{whole: true}}, nil)
	}
}

// explainLost gives lost tests a message if there is more to say than that they are gone.
func (r *suiteRun) explainLost(lost []id, oldTests *results) *results {
	explained := &results{tests: map[id]harness.Test{}}
	for _, test := range lost {
		var facts []string
		if r.now.status(test) == harness.Skipped {
			facts = append(facts, "it is skipped now")
		}
		if oldTests != nil && oldTests.status(test) == harness.Failed && r.base.status(test) == harness.Passed {
			facts = append(facts, "it fails on the new source")
		}
		explained.tests[test] = harness.Test{Message: strings.Join(facts, ", and ")}
	}
	return explained
}

// gone returns the tests that ran in a run of the old tests, and that the present code skips or no longer has under any name.
func (r *suiteRun) gone(old *results) []id {
	renames := r.renames(old)
	return old.all(func(test id) bool {
		// A failing parent may not have reached its subtests.
		cutShort := slices.ContainsFunc(test.parents(), func(parent id) bool { return r.now.status(parent) == harness.Failed })
		return old.ran(test) && !r.now.ran(test) && !r.now.ran(renames[test]) && !r.now.isBroken(test.path) && !cutShort
	})
}

// renames maps old tests that no longer exist to the new tests that are the same under another name, or in another file.
func (r *suiteRun) renames(old *results) map[id]id {
	missing := old.all(func(test id) bool { return !test.isBuild() && r.now.status(test) == "" })
	if len(missing) == 0 {
		return nil
	}
	added := r.now.all(func(test id) bool {
		f := r.change.file(test.path)
		return !test.isBuild() && old.status(test) == "" && f != nil && (!f.old.Exists || old.hasTestsIn(f.path))
	})
	rewordings := r.rewordings()
	renames := map[id]id{}
	for _, before := range missing {
		i := slices.IndexFunc(added, func(now id) bool { return now.name == before.name })
		if i < 0 {
			i = slices.IndexFunc(added, func(now id) bool { return rewordings[rewording(now.path, before.name, now.name)] })
		}
		if i < 0 {
			i = slices.IndexFunc(added, func(now id) bool { return r.movedWithClass(before, now) })
		}
		if i >= 0 {
			renames[before] = added[i]
			added = slices.Delete(added, i, i+1)
		}
	}
	return renames
}

// movedWithClass reports whether two tests differ only in their class, and the file of the one gave way to that of the other.
// A Java class cannot be renamed in any other way.
func (r *suiteRun) movedWithClass(before, now id) bool {
	from, to := r.change.file(before.path), r.change.file(now.path)
	if from == nil || from.now.Exists || to.old.Exists {
		return false
	}
	member := func(test id) string {
		return strings.TrimLeftFunc(test.name, func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) })
	}
	return member(before) == member(now) && strings.IndexAny(member(now), ".:$") == 0
}

// rewordings returns the edits of single lines after which a file goes on as before. A new test whose first line
// overwrote that of an old one is not among them, because its own body follows.
func (r *suiteRun) rewordings() map[[3]string]bool {
	found := map[[3]string]bool{}
	for _, f := range r.change.files {
		if (!f.ofTests && !f.hasInlineTests()) || !f.now.Exists || textfile.IsBinary(f.now.Content) {
			continue
		}
		before, after := linesByFollower(f.earlier), linesByFollower(f.now.Content)
		for follower, olds := range before {
			for _, old := range filter(olds, func(line string) bool { return !slices.Contains(after[follower], line) }) {
				for _, now := range filter(after[follower], func(line string) bool { return !slices.Contains(olds, line) }) {
					found[rewording(f.path, old, now)] = true
				}
			}
		}
	}
	return found
}

// linesByFollower groups a text's lines by the two lines that come after each.
func linesByFollower(text []byte) map[string][]string {
	var lines []string
	for line := range strings.Lines(string(textfile.Decode(text))) {
		lines = append(lines, strings.TrimSpace(line))
	}
	lines = append(lines, "", "")
	groups := map[string][]string{}
	for i, line := range lines[:len(lines)-2] {
		follower := lines[i+1] + "\n" + lines[i+2]
		groups[follower] = append(groups[follower], line)
	}
	return groups
}

// rewording is what differs between two names, or between the lines that declare them. Go writes a name's spaces as underscores.
func rewording(path, before, after string) [3]string {
	before, after = strings.ReplaceAll(before, " ", "_"), strings.ReplaceAll(after, " ", "_")
	for before != "" && after != "" && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for before != "" && after != "" && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return [3]string{path, before, after}
}
