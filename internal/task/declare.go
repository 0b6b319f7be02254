package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/project/mode"
	"chainguard/internal/project/scope"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// DefaultMode is the mode of a task that names none.
const DefaultMode = mode.Programming

const maxDescription = 1000

// A Declaration sets or revises a scope. It is also the parameters of set_scope.
type Declaration struct {
	Description string      `json:"description" need:"true" doc:"The task; with add_modules, the reason"`
	Mode        string      `json:"mode" oneof:"programming content devops research generic"`
	Modules     []string    `json:"modules" doc:"Folders, files or globs to change"`
	Criteria    []Criterion `json:"acceptance_criteria" items:"string"`
	Checklist   []Criterion `json:"checklist"`
	AddModules  []string    `json:"add_modules" doc:"Widen the open task"`
	Resume      string      `json:"resume" doc:"Id of an unfinished task to take up"`
	Card        string      `json:"card" doc:"Kanban card id"`
}

// A Revision is the result of applying a declaration to the stored task, but not yet stored.
type Revision struct {
	Scope

	// Amendments is what the receipt will say about it.
	Amendments []string

	// Widened holds the added modules, if adding them is all that the declaration does.
	Widened []string

	// Requests is what the user must approve first.
	Requests []approval.Request

	current, resumed *Task
}

// Revise computes the effect of a declaration by the agent or by the user. It stores nothing.
func Revise(s *session.Session, declaration Declaration, byUser bool) (*Revision, error) {
	tasks, err := AllOpen(s)
	if err != nil {
		return nil, err
	}
	r := &Revision{current: In(tasks, s.Project.Tree.Root)}
	before, err := r.startingPoint(s, declaration.Resume)
	if err != nil {
		return nil, err
	}
	if r.Scope, err = revised(s, before, declaration, byUser); err != nil {
		return nil, err
	}
	if r.Description == "" {
		return nil, errors.New("there is no task to widen yet; give a description and modules")
	}
	if r.Bound == nil {
		r.Bound = BoundAfterClose(s)
	}
	by := ""
	switch beyond := scope.Beyond(r.Bound, r.Modules); {
	case byUser:
		r.Bound = r.Modules
		by = " by the user"
	case len(beyond) > 0:
		r.Requests = []approval.Request{{Kind: "scope", Subject: strings.Join(r.Modules, "\n"), Question: fmt.Sprintf(
			"Widen the scope that you set (%s) to include %s?", strings.Join(r.Bound, ", "), strings.Join(beyond, ", "))}}
		r.Bound = slices.Concat(r.Bound, beyond)
		by = " with the user's approval"
	}
	if before.Description != "" {
		r.Amendments = amendments(before, r.Scope, declaration, by)
	}
	if len(r.Amendments) == 1 && before.Description == r.Description && r.resumed == nil && declaration.Card == "" && slices.Equal(before.Criteria, r.Criteria) {
		r.Widened = scope.Beyond(before.Modules, r.Modules)
	}
	return r, nil
}

// startingPoint is the scope that the declaration changes.
func (r *Revision) startingPoint(s *session.Session, resume string) (Scope, error) {
	if resume != "" {
		found, err := Find(s, resume)
		switch {
		case err != nil:
			return Scope{}, err
		case found.State != Open || !found.Explicit():
			return Scope{}, fmt.Errorf("task %s cannot be resumed: only an unfinished task with a declared scope can", found.ID)
		case found.Worktree != s.Project.Tree.Root:
			return Scope{}, fmt.Errorf("task %s belongs to the worktree %s; resume it there", found.ID, found.Worktree)
		case r.current != nil && r.current.ID == found.ID:
		case r.current.Explicit():
			return Scope{}, fmt.Errorf("this session is on task %s; finish that before resuming another", r.current.ID)
		default:
			r.resumed = found
			return found.Scope, nil
		}
	}
	if r.current == nil {
		return Scope{}, nil
	}
	return r.current.Scope, nil
}

// revised keeps what a declaration leaves out if it is about the same task,
// and replaces everything if it is about another.
func revised(s *session.Session, before Scope, d Declaration, byUser bool) (Scope, error) {
	description := words.Line(s.Project.Redact(d.Description), maxDescription)
	amending := before.Description != "" && (d.Resume != "" || len(d.AddModules) > 0)
	after := before
	if !amending && description != "" {
		if description != before.Description {
			after = Scope{Bound: before.Bound, Snapshot: before.Snapshot}
		}
		after.Description = description
	}
	after.Mode = cmp.Or(d.Mode, after.Mode, s.Project.Config.Modes.Default, DefaultMode)
	modules, err := scope.Normalise(s.Project.Tree.Root, s.Project.Start, slices.Concat(d.Modules, d.AddModules))
	if err != nil {
		return after, err
	}
	switch {
	case d.Modules != nil, before.Description == "" && modules != nil:
		after.Modules = modules
	case len(after.Modules) > 0:
		after.Modules = slices.Concat(after.Modules, scope.Beyond(after.Modules, append(modules, after.Modules...)))
	case !byUser:
		after.Modules = after.Bound
	}
	if after.Description == "" && len(after.Modules) > 0 {
		after.Description = "Work in " + words.Some(after.Modules, 5, ", ")
	}
	if d.Criteria != nil || d.Checklist != nil {
		after.Criteria, err = cleanCriteria(s, slices.Concat(d.Criteria, d.Checklist))
	}
	return after, err
}

func amendments(before, after Scope, d Declaration, by string) []string {
	var lines []string
	if before.Description != after.Description {
		lines = append(lines, fmt.Sprintf("task replaced%s; it was: %s", by, before.Description))
	}
	if beyond := scope.Beyond(before.Modules, after.Modules); len(beyond) > 0 {
		line := fmt.Sprintf("scope widened%s from %s to include %s", by, words.Some(before.Modules, 10, ", "), words.Some(beyond, 10, ", "))
		if len(d.AddModules) > 0 && d.Description != "" && d.Description != before.Description {
			line += ": " + d.Description
		}
		lines = append(lines, line)
	} else if !slices.Equal(before.Modules, after.Modules) {
		lines = append(lines, fmt.Sprintf("scope narrowed%s to %s", by, words.Some(after.Modules, 10, ", ")))
	}
	if before.Mode != after.Mode {
		lines = append(lines, fmt.Sprintf("mode changed from %s to %s", before.Mode, after.Mode))
	}
	return append(lines, criteriaAmendments(before.Criteria, after.Criteria)...)
}

// Apply stores the revision. The changes and findings so far stay with the task.
func (r *Revision) Apply(s *session.Session) error {
	ref := Ref{s.ID, s.Project.Tree.Root}
	var ops []session.Op
	if r.resumed != nil {
		ops = takeOver(s, r.resumed, r.current)
	}
	ops = append(ops, ref.Touch(), ref.SetScope(r.Scope),
		history.Add(s, history.Scoped, strings.Join(r.Modules, " "), r.Description))
	for _, amendment := range r.Amendments {
		ops = append(ops, ref.Add(Amendment, amendment))
	}
	return s.Write(append(ops, r.switchMode(s, ref)...)...)
}

// takeOver gives a resumed task to the session, and merges the session's implicit task into it.
func takeOver(s *session.Session, resumed, implicit *Task) []session.Op {
	var ops []session.Op
	if implicit != nil {
		for _, statement := range []string{
			`INSERT INTO changes SELECT ?1, path, origin, latest, certain, at, detail FROM changes WHERE task = ?2
				ON CONFLICT DO UPDATE SET latest = excluded.latest, at = excluded.at, detail = excluded.detail`,
			"UPDATE OR IGNORE entries SET task = ?1 WHERE task = ?2",
			"UPDATE runs SET task = ?1 WHERE task = ?2",
			"UPDATE events SET task = ?1 WHERE task = ?2",
			"DELETE FROM changes WHERE task = ?2",
			"DELETE FROM entries WHERE task = ?2",
			"DELETE FROM tasks WHERE id = ?2",
		} {
			ops = append(ops, statedb.Do(statement, resumed.ID, implicit.ID))
		}
	}
	return append(ops, statedb.Do("UPDATE tasks SET session = ? WHERE id = ?", s.ID, resumed.ID))
}
