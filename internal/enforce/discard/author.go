package discard

import (
	"bytes"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
)

// madeSteps returns the changes that the agent certainly made to a file, oldest first, under its earlier names too.
func (f *finder) madeSteps(path string) []journal.Step {
	if f.history != nil {
		return f.history[path]
	}
	records, err := f.log.About(path)
	isMove := func(step journal.Step) bool { return step.From != "" && step.Path == path }
	hasMove := func(record journal.Record) bool { return slices.ContainsFunc(record.Steps, isMove) }
	if len(f.threats) <= 1 && !slices.ContainsFunc(records, hasMove) {
		f.note(err)
		return histories(records)[path]
	}
	records, err = f.log.Records()
	f.note(err)
	f.history = histories(records)
	return f.history[path]
}

func histories(records []journal.Record) map[string][]journal.Step {
	history := map[string][]journal.Step{}
	for _, record := range records {
		// A move takes the source's history from before the call, which removed it.
		moved := map[string][]journal.Step{}
		for _, step := range record.Steps {
			if step.From != "" {
				moved[step.Path] = slices.Clone(history[step.From])
			} else if record.Kind == journal.Changed && step.Author == journal.Made && step.After.Exists() {
				history[step.Path] = append(history[step.Path], step)
			}
		}
		for path, steps := range moved {
			history[path] = steps
		}
	}
	return history
}

// An origin is the content that the agent's latest unbroken run of changes to a file started from.
type origin struct {
	file    copies.File
	earlier []journal.Step

	// own is set if the run started from no file or from a committed one.
	own bool

	// replaced is set if the run has already discarded work of the user's.
	replaced bool
}

// originOf follows the agent's changes back from a state, until isSafe accepts one.
func (f *finder) originOf(path string, now copies.File, isSafe func(copies.File) bool) origin {
	o := origin{file: now, earlier: f.madeSteps(path)}
	var passed []copies.File
	for {
		// An undo or a stash may have brought back an earlier version, so any step may be the one that led here.
		index := len(o.earlier) - 1
		for index >= 0 && !leadsTo(o.earlier[index], o.file) {
			index--
		}
		if index < 0 {
			// The oldest state is the likeliest to be committed, and each costs a read.
			slices.Reverse(passed)
			o.own = slices.ContainsFunc(passed, isSafe)
			return o
		}
		step := o.earlier[index]
		o = origin{file: step.Before, earlier: o.earlier[:index], replaced: o.replaced || step.Loss == journal.UsersWork}
		if !step.Before.Exists() || step.Blob != "" {
			return origin{own: true}
		}
		passed = append(passed, step.Before)
	}
}

func leadsTo(step journal.Step, file copies.File) bool {
	return step.After.Version == file.Version || (step.After.Unread() && step.After.Unchanged(step.Path))
}

// isUsers reports whether a threat would destroy something that is neither in git nor the agent's own.
func (f *finder) isUsers(t threat, now copies.File, content []byte) bool {
	if t.replacement == nil && len(f.madeSteps(t.path)) == 0 {
		return true
	}
	base := linesOf(f.objectContent(t, t.base))
	isBase := func(file copies.File) bool {
		earlier, err := f.log.Store.Read(file.Version)
		return err == nil && t.base != "" && slices.Equal(linesOf(earlier), base)
	}
	o := f.originOf(t.path, now, isBase)
	if o.own {
		return false
	}
	original := content
	var err error
	if o.file != now {
		original, err = f.log.Store.Read(o.file.Version)
	}
	if err != nil || now.Unread() {
		return true
	}
	added, removed := f.agentsLines(o.earlier)
	theirs := without(without(linesOf(original), base), added)
	if o.replaced || t.replacement != nil {
		theirs = without(theirs, without(theirs, linesOf(content))) // those that are still there
	}
	if t.replacement != nil {
		return len(without(theirs, linesOf(t.replacement()))) > 0
	}
	if o.replaced {
		return len(theirs) > 0
	}
	// Deleting, reordering or indenting lines is work too.
	return len(theirs) > 0 || len(o.earlier) == 0 || len(without(without(base, linesOf(original)), removed)) > 0
}

// agentsLines returns the lines that steps added and removed.
func (f *finder) agentsLines(steps []journal.Step) (added, removed []string) {
	for _, step := range steps {
		after, afterErr := f.log.Store.Read(step.After.Version)
		before, beforeErr := f.log.Store.Read(step.Before.Version)
		if afterErr == nil && (beforeErr == nil || step.Blob != "") {
			added = append(added, without(linesOf(after), linesOf(before))...)
			removed = append(removed, without(linesOf(before), linesOf(after))...)
		}
	}
	return added, removed
}

// linesOf returns the lines that are not blank, without the space around them.
func linesOf(content []byte) []string {
	var lines []string
	for line := range bytes.Lines(textfile.Decode(content)) {
		if text := strings.TrimSpace(string(line)); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}

func without(lines, others []string) []string {
	present := make(map[string]bool, len(others))
	for _, line := range others {
		present[line] = true
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return present[line] })
}
