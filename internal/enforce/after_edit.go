package enforce

import (
	"errors"

	"chainguard/internal/enforce/track"
	"chainguard/internal/evidence"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// afterEdit records and checks the change that an edit made.
func (h *handler) afterEdit() error {
	s := h.session
	record := s.Calls.Get(h.callID())
	if record == nil {
		record = h.newRecord()
	}
	defer s.Calls.End(record)
	path := project.Resolve(h.editedPath())
	tree, relative, inside := s.Project.Locate(path)
	switch {
	case s.Project.IsScratch(path) || (!inside && h.event.Result.Failed):
		return nil
	case !inside:
		return track.NoteElsewhere(s, path)
	}
	h.journalEdit(record, path)
	after, _ := tree.Read(relative)
	before, recorded := record.Files[path]
	if !h.event.Result.Failed && (!recorded || before == after) {
		before = h.reportedOriginal(tree, relative)
	} else if !recorded {
		return nil
	}
	unchangedSinceRecord := recorded && record.Files[path] == after
	if before == after || (before == worktree.Unknown && unchangedSinceRecord) {
		return nil
	}
	change := track.Observation{Tree: tree, Path: relative, Before: before, After: after, Made: true, Certain: true}
	report, err := track.Record(h.ctx, s, record, []track.Observation{change})
	h.report(report)
	reminder, countErr := evidence.CountEdit(s, task.In(h.openTasks(), s.Project.Tree.Root))
	h.decision.Inform(reminder)
	return errors.Join(err, countErr)
}

// reportedOriginal returns the version that the client says an edit replaced. It is used
// when the hook before the call did not see that version.
func (h *handler) reportedOriginal(tree worktree.Tree, path string) worktree.Version {
	result := h.event.Result
	if result.Created {
		return worktree.Absent
	}
	if result.Original == nil {
		return worktree.Unknown
	}
	original, reported := result.Original()
	if !reported {
		return worktree.Unknown
	}
	content := []byte(original)
	version := worktree.VersionOf(content)
	tree.Keep(path, version, content)
	return version
}

// report tells the model about problems in what it changed.
func (h *handler) report(report track.Report) {
	// Under these settings, the hook before the call has already said all there is to say.
	config := h.session.Project.Config
	if config.ObserveOnly || (config.Scope.Outside == "warn" && !config.Scope.Required) {
		report.Outside = nil
	}
	if config.ObserveOnly {
		report.Protected = nil
	}
	h.decision.Inform(report.Text())
}
