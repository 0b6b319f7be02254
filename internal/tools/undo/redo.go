package undo

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/worktree"
)

// planRedo brings back what the latest undo replaced or the latest call discarded. With paths, it does that for each of
// them. The user's work comes first, so that it is not buried under the agent's removal of a temporary file.
func (p *Plan) planRedo(t *timeline) {
	if p.redoLatest(t, func(e entry) bool { return e.record.Kind == journal.Undone || e.Loss == journal.UsersWork }) {
		return
	}
	// What the agent discarded of its own before an undo or a redo is of no more interest.
	var last journal.Record
	for _, record := range t.records {
		if record.Kind == journal.Completed && len(p.named) == 0 {
			last = record
		}
	}
	p.redoLatest(t, func(e entry) bool { return e.Loss == journal.AgentsWork && e.record.At.After(last.At) })
}

func (p *Plan) redoLatest(t *timeline, wanted func(entry) bool) (found bool) {
	root := p.session.Project.Tree.Root
	planned := map[string]bool{}
	for i := len(t.records) - 1; i >= 0; i-- {
		record := &t.records[i]
		entries := slices.DeleteFunc(t.entries(record), func(e entry) bool {
			return !p.covers(e.Path) || planned[e.Path] || (e.Loss == "" && record.Kind != journal.Undone)
		})
		if (record.Root != root && record.Home != root) || !slices.ContainsFunc(entries, wanted) {
			continue
		}
		// An undo that was killed is part of the one that finished its work.
		if found && len(p.named) == 0 && (record.Kind != journal.Undone || t.completed[record.ID]) {
			break
		}
		for _, e := range entries {
			if !planned[e.Path] && p.redo(e) {
				planned[e.Path] = true
				found = true
			}
		}
	}
	return found
}

// redo reports whether it has planned a change or found a conflict.
func (p *Plan) redo(e entry) bool {
	if e.record.Kind == journal.Announced && !p.tookPlace(&e) {
		return false
	}
	earlier := p.kept[e.Path]
	if errors.Is(earlier, errNotRun) {
		delete(p.kept, e.Path)
	}
	agentsWork := e.record.Kind == journal.Undone && e.Author != journal.Doubtful
	e.Author = ""
	count := len(p.changes)
	p.revert([]entry{e})
	if len(p.changes) == count {
		return p.kept[e.Path] != nil
	}
	p.changes[count].redoesWork = agentsWork
	return true
}

// tookPlace looks for signs that an announced discard has happened although no hook said so, and completes its step.
func (p *Plan) tookPlace(e *entry) bool {
	dir := existingFolder(e.Path)
	if e.Stash != "" {
		stashes, _ := worktree.Git(p.ctx, dir, "stash", "list", "--format=%H").Output() // outside git it is gone too
		return !strings.Contains(string(stashes), e.Stash)
	}
	e.After, _ = copies.Look(e.Path, copies.Limit)
	if !e.After.Exists() || e.After == e.Before {
		return true
	}
	object, _ := worktree.Git(p.ctx, dir, "hash-object", "--", filepath.Base(e.Path)).Output() // then it is not the expected one
	if e.Expected != "" && strings.TrimSpace(string(object)) == e.Expected {
		return true
	}
	if p.order.Force && len(p.named) > 0 {
		e.After = copies.Absent() // a conflict, so that what is replaced can be brought back in turn
		return true
	}
	if e.Loss == journal.UsersWork && p.kept[e.Path] == nil {
		p.kept[e.Path] = errNotRun
	}
	return false
}
