package undo

import (
	"slices"
	"time"

	"chainguard/internal/enforce/keep"
	"chainguard/internal/project/journal"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// An entry is a step with its record.
type entry struct {
	journal.Step
	record *journal.Record
}

type key struct{ id, path string }

// A timeline is the journal, with what has been reverted worked out.
type timeline struct {
	records []journal.Record

	// completed holds the undos and redos that were not killed.
	completed map[string]bool

	// void holds the steps that have been reverted, and those that were never carried out.
	void map[key]bool
}

func readTimeline(s *session.Session) (*timeline, error) {
	records, err := journal.Of(s.Project).Records()
	if err != nil {
		return nil, err
	}
	t := &timeline{records: append(records, keep.Unreported(s)...), completed: map[string]bool{}, void: map[key]bool{}}
	slices.SortStableFunc(t.records, func(a, b journal.Record) int { return a.At.Compare(b.At) })
	ran := map[key]bool{}
	for _, record := range slices.Backward(t.records) {
		t.completed[record.ID] = t.completed[record.ID] || record.Kind == journal.Completed
		for _, step := range record.Steps {
			own := key{record.ID, step.Path}
			switch {
			case record.Kind == journal.Completed:
				t.void[own] = true
			case record.Kind == journal.Changed && record.Call != "":
				ran[key{record.Call, step.Path}] = true
			case record.Kind == journal.Announced && step.Stash == "" && ran[key{record.Call, step.Path}]:
				t.void[own] = true
			case len(step.Reverts) > 0 && !t.void[own] && (t.completed[record.ID] || step.After.Unchanged(step.Path)):
				for _, id := range step.Reverts {
					t.void[key{id, step.Path}] = true
				}
			}
		}
	}
	return t, nil
}

// entries returns the steps of a record that still hold.
func (t *timeline) entries(record *journal.Record) []entry {
	var entries []entry
	for _, step := range record.Steps {
		if !t.void[key{record.ID, step.Path}] {
			entries = append(entries, entry{step, record})
		}
	}
	return entries
}

// A work is the changes of one task, or those of a session that never opened one.
type work struct {
	task    *task.Task
	records []*journal.Record
}

// work returns the changes of the task with an id, or else of the one last worked on in the session's worktree.
func (t *timeline) work(s *session.Session, id string) (work, error) {
	const all = -1
	everyone := *s
	everyone.ID = ""
	tasks, err := task.Recent(&everyone, all)
	if err != nil {
		return work{}, err
	}
	if id != "" {
		chosen, err := task.Find(s, id)
		if err != nil {
			return work{}, err
		}
		return t.workOf(tasks, chosen, chosen.Worktree, ""), nil
	}
	root := s.Project.Tree.Root
	latest := lastWorkedOn(tasks, root, s.ID)
	for _, record := range slices.Backward(t.records) {
		if record.Kind != journal.Changed || record.Root != root || (s.ID != "" && record.Session != s.ID) {
			continue
		}
		if latest == nil || record.At.After(latest.Opened) {
			return t.workOf(tasks, taskOf(tasks, record), root, record.Session), nil
		}
		break
	}
	if latest == nil {
		return work{}, nil
	}
	return t.workOf(tasks, latest, root, latest.Session), nil
}

// lastWorkedOn picks from tasks, which are newest first. A session that has none, as
// after /clear, gets the worktree's last task unless another session may still be working on it.
func lastWorkedOn(tasks []*task.Task, root, sessionID string) *task.Task {
	here := slices.DeleteFunc(slices.Clone(tasks), func(t *task.Task) bool { return t.Worktree != root })
	if i := slices.IndexFunc(here, func(t *task.Task) bool { return sessionID == "" || t.Session == sessionID }); i >= 0 {
		return here[i]
	}
	if len(here) > 0 && here[0].State != task.Open {
		return here[0]
	}
	return nil
}

func (t *timeline) workOf(tasks []*task.Task, chosen *task.Task, root, sessionID string) work {
	w := work{task: chosen}
	for i, record := range t.records {
		if record.Kind != journal.Changed || record.Root != root {
			continue
		}
		owner := taskOf(tasks, record)
		if (chosen == nil && owner == nil && record.Session == sessionID) || (chosen != nil && owner != nil && owner.ID == chosen.ID) {
			w.records = append(w.records, &t.records[i])
		}
	}
	return w
}

// taskOf returns a record's task. A call that came before any was open belongs to the session's next one.
func taskOf(tasks []*task.Task, record journal.Record) (next *task.Task) {
	for _, t := range tasks {
		if t.ID == record.Task {
			return t
		}
		lasted := t.State == task.Open || !t.Updated.Before(record.At.Truncate(time.Millisecond))
		if t.Session == record.Session && t.Worktree == record.Root && lasted && (next == nil || t.Opened.Before(next.Opened)) {
			next = t
		}
	}
	return next
}
