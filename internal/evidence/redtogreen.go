package evidence

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"chainguard/internal/lang/runner"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// TurnedGreen lists the tests that failed, and passed after the task changed nothing but tests.
// It leaves out tests that the task wrote, because repairing those is normal work.
func (a *Assessor) TurnedGreen() []task.TurnedGreen {
	changedTests := slices.ContainsFunc(a.changes, func(c task.Change) bool { return filekind.IsTest(c.Path) })
	if !changedTests || len(a.attempts) == 0 {
		return nil
	}
	t := a.timeline()
	var found []task.TurnedGreen
	for i, red := range t.all {
		for _, name := range red.failedTests() {
			green, passed := t.nextPass(i, name)
			if !passed || slices.ContainsFunc(found, func(f task.TurnedGreen) bool { return f.Name == name }) {
				continue
			}
			if files := t.testsChangedBetween(red.run, green.run); len(files) > 0 && t.isOldTest(name, files) {
				found = append(found, task.TurnedGreen{Name: name, Files: files})
			}
		}
	}
	// A Go test fails with each of its subtests, which say more.
	return slices.DeleteFunc(slices.Clone(found), func(parent task.TurnedGreen) bool {
		return slices.ContainsFunc(found, func(child task.TurnedGreen) bool { return strings.HasPrefix(child.Name, parent.Name+"/") })
	})
}

// FailedTests returns the names of the tests that failed in any of a task's runs.
func FailedTests(s *session.Session, t *task.Task) (names []string) {
	stored, _ := task.Runs(s, t) // runs that cannot be read show no failure
	for _, row := range stored {
		var run Run
		if !bytes.Contains(row.Detail, []byte(`"failures"`)) || json.Unmarshal(row.Detail, &run) != nil || run.Tests == nil {
			continue
		}
		for _, part := range run.Tests.Each() {
			for _, failure := range part.Failures {
				names = append(names, failure.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// nextPass returns the first of the later attempts that ran a failed test, if that is the task's own and the test passed in it.
func (t *timeline) nextPass(failed int, name string) (attempt, bool) {
	red := t.all[failed]
	for _, at := range slices.Backward(t.all[:failed]) {
		if outcome := t.outcome(at, red, name); outcome != "" {
			maybeSkipped := at.Skipped > red.Skipped && at.Tests[name] != runner.Passed
			return at, outcome == runner.Passed && !maybeSkipped && slices.Contains(t.runs, at.run)
		}
	}
	return attempt{}, false
}

// testsChangedBetween returns the test files that the task changed between two runs, or nil if anything else changed.
// A change that has been taken back no longer counts.
func (t *timeline) testsChangedBetween(red, green *Run) []string {
	before, after := t.stateAt(red), t.stateAt(green)
	if before == nil || after == nil {
		return nil
	}
	for key, installed := range red.Installed {
		if later, known := green.Installed[key]; known && later != installed {
			return nil
		}
	}
	either := maps.Clone(before)
	maps.Copy(either, after)
	var files []string
	for _, file := range slices.Sorted(maps.Keys(either)) {
		if before[file] == after[file] {
			continue
		} else if !filekind.IsTest(file) {
			return nil
		}
		_, stillDiffers := before[file]
		isOwn := func(c task.Change) bool { return c.Path == file && c.Certain && t.version(file) != c.Origin }
		if stillDiffers && slices.ContainsFunc(t.changes, isOwn) {
			files = append(files, file)
		}
	}
	return files
}

// isOldTest reports whether a test was there before the task and still is. edited are the files that made it pass.
func (t *timeline) isOldTest(name string, edited []string) bool {
	titles := titlesOf(name)
	editedOldFile := false
	for _, change := range t.changes {
		if !filekind.IsTest(change.Path) {
			continue
		}
		before, known := t.tree.Copy(change.Origin)
		if !known {
			return false
		}
		editedOldFile = editedOldFile || (change.Origin != worktree.Absent && slices.Contains(edited, change.Path))
		_, now := t.tree.Read(change.Path)
		for _, title := range titles {
			if was, is := hasTitle(before, title), hasTitle(now, title); was != is {
				return false
			} else if was {
				break
			}
		}
	}
	return editedOldFile
}

// titlesOf returns the texts by which a test may be declared in its file, longest first.
// Runners put the file, the class or the groups before the title, and the parameters after it.
func titlesOf(name string) []string {
	if strings.HasPrefix(name, "Test") && !strings.ContainsAny(name, " .:") { // Go, where a subtest's spaces are printed as underscores
		top, _, _ := strings.Cut(name, "/")
		sub := name[strings.LastIndex(name, "/")+1:]
		return []string{strings.ReplaceAll(sub, "_", " "), sub, top}
	}
	for _, separator := range []string{"::", " > ", " › "} {
		if at := strings.LastIndex(name, separator); at >= 0 {
			name = name[at+len(separator):]
		}
	}
	titles := []string{name}
	for _, suffix := range []string{"[", "(", " with data set"} {
		name, _, _ = strings.Cut(name, suffix)
	}
	for name = strings.TrimSpace(name); name != ""; {
		titles = append(titles, name)
		next := strings.IndexAny(name, " .#")
		if next < 0 || strings.Count(name, " ") == 1 {
			break // the last word of a sentence could be anywhere
		}
		name = name[next+1:]
	}
	return titles
}

// hasTitle does not find "test_total" in "test_total_with_tax".
func hasTitle(content []byte, title string) bool {
	isWord := func(b byte) bool { return b == '_' || (b >= '0' && b <= '9') || (b|0x20 >= 'a' && b|0x20 <= 'z') }
	for start := 0; title != ""; start++ {
		at := bytes.Index(content[start:], []byte(title))
		if at < 0 {
			break
		}
		start += at
		end := start + len(title)
		if (start == 0 || !isWord(content[start-1])) && (end == len(content) || !isWord(content[end])) {
			return true
		}
	}
	return false
}
