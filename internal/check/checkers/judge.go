package checkers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/linters"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// A record is an outcome, with what spares the next run of the same task work.
type record struct {
	Outcome

	// Report identifies all the problems that the outcome was drawn from, and Old counts by id those that were there before the task.
	Report worktree.Version `json:"report,omitempty"`
	Old    map[string]int   `json:"old,omitempty"`

	Task string `json:"task"`

	// Input identifies the task's files, and Versions has the files of the findings, which the user may fix by hand.
	Input    worktree.Version            `json:"input"`
	Versions map[string]worktree.Version `json:"versions,omitempty"`
}

// judge runs a checker. With a baseline it keeps only what is new since then. last is the task's previous record, if any.
func (r *runner) judge(ctx context.Context, c *linters.Checker, before baseline, last record) record {
	now, err := r.present(ctx, c)
	if err != nil {
		return record{Outcome: outcomeOf(c, task.CheckerIncomplete, "could not run: "+err.Error()), Old: last.Old}
	}
	judged := record{Report: worktree.VersionOf(fmt.Append(nil, now)), Old: last.Old}
	var added []problem
	switch {
	case before == nil:
		added = now
	case judged.Report == last.Report:
		return last
	case !last.hasAll(now):
		added, judged.Old = r.introduced(ctx, c, now, before)
	}
	judged.Outcome = r.outcome(c, added, before != nil)
	if i := slices.IndexFunc(now, func(p problem) bool { return p.Halts && !slices.Contains(added, p) }); i >= 0 && !judged.hasErrors() {
		judged.Result = task.CheckerIncomplete
		judged.Note = fmt.Sprintf("stops at an older error, in %s:%d", now[i].Path, now[i].Line)
	}
	return judged
}

func (r *runner) present(ctx context.Context, c *linters.Checker) ([]problem, error) {
	if c.MayWrite() {
		return r.inCopy(ctx, c, nil)
	}
	return r.run(ctx, c, r.tree.Root)
}

// hasAll reports whether all the problems are already known to be old.
func (rec record) hasAll(problems []problem) bool {
	count := countByID(problems)
	return !slices.ContainsFunc(problems, func(p problem) bool { return count[p.id()] > rec.Old[p.id()] })
}

func countByID(problems []problem) map[string]int {
	count := map[string]int{}
	for _, p := range problems {
		count[p.id()]++
	}
	return count
}

func (o Outcome) hasErrors() bool {
	return slices.ContainsFunc(o.Findings, func(f diagnostic.Finding) bool { return f.Certain })
}

// introduced returns the problems that the code did not have before, and counts the others.
func (r *runner) introduced(ctx context.Context, c *linters.Checker, now []problem, before baseline) ([]problem, map[string]int) {
	earlier, err := r.inCopy(ctx, c, before)
	added, gone := subtract(now, earlier)
	old := countByID(without(now, added, problem.id))

	// A baseline that could not be checked, or only up to an error that has been fixed since, may have had any problem.
	if err != nil || slices.ContainsFunc(gone, func(p problem) bool { return p.Halts }) {
		return r.onNewLines(added, before), old
	}
	// The copy may hide a problem from the checker, such as by lacking a file. If so, it also hides it in the present code.
	isInOldFile := func(p problem) bool { return p.Level == linters.Error && !before.isNew(p.Path) }
	if c.MayWrite() || !slices.ContainsFunc(added, isInOldFile) {
		return added, old
	}
	copied, _ := r.inCopy(ctx, c, nil) // a failure confirms nothing
	for i, p := range added {
		isSame := func(other problem) bool { return other.Path == p.Path && other.Line == p.Line && other.Code == p.Code }
		if isInOldFile(p) && !slices.ContainsFunc(copied, isSame) {
			added[i].Level = linters.Doubtful
		}
	}
	return added, old
}

func (b baseline) isNew(file string) bool {
	content, known := b[file]
	return known && content == nil
}

// onNewLines returns the problems on lines that the change wrote.
// An edited line may have had its problem, so only a new file's are certain.
func (r *runner) onNewLines(problems []problem, before baseline) (kept []problem) {
	if len(problems) == 0 {
		return nil
	}
	oldLines := map[string]bool{}
	for _, content := range before {
		for line := range strings.Lines(r.session.Project.Redact(string(textfile.Decode(content)))) {
			oldLines[strings.TrimSpace(line)] = true
		}
	}
	for _, p := range problems {
		if _, changed := before[p.Path]; changed && !oldLines[p.source] {
			if !before.isNew(p.Path) {
				p.Level = min(p.Level, linters.Doubtful)
			}
			kept = append(kept, p)
		}
	}
	return kept
}

func (r *runner) outcome(c *linters.Checker, problems []problem, compared bool) Outcome {
	outcome := outcomeOf(c, task.CheckerRan, "")
	for _, p := range problems {
		if !isIgnored(r.session, p.Path) {
			outcome.Findings = append(outcome.Findings, diagnostic.Finding{
				Check: c.Name, Path: p.Path, Line: max(p.Line, 1), Column: p.Column, Name: p.gist, Kind: p.Code,
				Within:  words.Line(p.source, 160), // many messages name nothing, and each broken call must be told
				Message: p.Text + " (" + strings.TrimSpace(c.Name+" "+p.Code) + ")",
				Certain: p.Level == linters.Error && !c.Blind, Style: p.Level == linters.Style,
			})
		}
	}
	noun := "problem"
	if compared {
		noun = "new problem"
	}
	if outcome.Note = words.Count(len(outcome.Findings), noun); len(outcome.Findings) == 0 {
		outcome.Note = "no " + noun + "s"
	}
	return outcome
}
