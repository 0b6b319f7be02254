package evidence

import (
	"slices"

	"chainguard/internal/project"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
)

// maxStoredPaths bounds the list of disturbed files. That of by-products must be whole, or the rest would count as changes.
const maxStoredPaths = 50

// A sequence describes what a command line does before and after its first step that runs tests or a bound command.
type sequence struct {
	// writtenLater says for each file that a step names as written whether that was after the tests started.
	writtenLater map[string]bool

	// reports are the files that the tests' output went to.
	reports []string

	// prepared is set if an earlier step wrote, and anywhere if it may have written
	// unnamed files, as a formatter does. followed is the same for a later step.
	prepared, anywhere, followed bool

	// switches is set if a later git step puts other content in the tree.
	switches bool
}

func sequenceOf(e Execution, proves func(shell.Step) bool) sequence {
	s := sequence{writtenLater: map[string]bool{}}
	first := max(0, slices.IndexFunc(e.Script.Steps, proves))
	for i, step := range e.Script.Steps {
		reports := proves(step) || (i > first && len(step.Args) > 0 && step.Args[0] == "tee")
		for _, write := range step.Writes {
			if path, inside := project.Within(e.Tree.Root, write.Resolve()); inside && reports {
				s.reports = append(s.reports, path)
			} else if inside {
				s.writtenLater[path] = i > first || step.Background
			}
		}
		switch {
		case reports || step.Effect == shell.ReadOnly:
		case i < first && !step.Background:
			s.prepared = true
			s.anywhere = s.anywhere || step.Effect == shell.Unknown
		case step.RunsGit("stash", "checkout", "switch", "reset", "restore", "apply", "merge", "rebase", "revert", "cherry-pick"):
			s.followed = true
			s.switches = true
		default:
			s.followed = s.followed || (step.Effect == shell.Unknown && !step.RunsGit("commit"))
		}
	}
	return s
}

// sortChanges separates the code that changed during or after a run, so that the
// run proves nothing about it, from the files that the run itself left.
func (run *Run) sortChanges(e Execution, proves func(shell.Step) bool) {
	run.Stash = stashOf(e.Script, proves)
	s := sequenceOf(e, proves)
	run.ByProducts = s.reports
	for _, d := range e.Differences {
		_, written := s.writtenLater[d.Path]
		switch {
		case written || (s.anywhere && !s.followed):
		case !filekind.IsSource(d.Path) && !s.followed:
			run.ByProducts = append(run.ByProducts, d.Path)
		case filekind.IsCode(d.Path):
			run.Disturbed = append(run.Disturbed, d.Path)
		}
	}
	// A tree that was changed for the run and put back after it shows no difference.
	for path, later := range s.writtenLater {
		differs := slices.ContainsFunc(e.Differences, func(d worktree.Difference) bool { return d.Path == path })
		if later && filekind.IsCode(path) && (differs || (s.prepared && filekind.IsSource(path))) {
			run.Disturbed = append(run.Disturbed, path)
		}
	}
	if s.prepared && s.switches {
		run.Disturbed = append(run.Disturbed, wholeTree)
	}
	run.Disturbed = slices.DeleteFunc(run.Disturbed, func(path string) bool { return slices.Contains(s.reports, path) })
	run.Disturbed = run.Disturbed[:min(len(run.Disturbed), maxStoredPaths)]
}

// LeftBehind reports whether a file is the tests' own output and so nobody's
// change. One that git tracks, such as a rewritten golden file, is the task's.
func (run *Run) LeftBehind(e Execution, path string) bool {
	index := slices.IndexFunc(e.Differences, func(d worktree.Difference) bool { return d.Path == path })
	if run.Tests == nil || index < 0 || !slices.Contains(run.ByProducts, path) {
		return false
	}
	d := e.Differences[index]
	return d.Before == worktree.Absent || !d.WasClean || filekind.IsLock(path) || filekind.IsReport(path)
}
