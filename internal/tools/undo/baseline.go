package undo

import (
	"fmt"
	"slices"
	"time"

	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

// fromBaselines returns a record for each of the task's changes that the journal lacks, because no hook saw it or
// its record has aged out. A baseline can stand in for a copy if redaction has not changed it.
func (p *Plan) fromBaselines(recorded []*journal.Record) ([]*journal.Record, error) {
	if p.task == nil {
		return nil, nil
	}
	if err := p.task.Load(p.session); err != nil {
		return nil, err
	}
	earliest := map[string]*journal.Record{}
	reached := map[key]bool{}
	for _, record := range slices.Backward(recorded) {
		for _, step := range record.Steps {
			earliest[step.Path] = record
			reached[key{string(step.Before.Version), step.Path}] = true
		}
	}
	agedOut := time.Since(p.task.Opened) > time.Duration(p.session.Project.Config.Undo.KeepDays)*24*time.Hour
	tree := p.session.Project.TreeAt(p.task.Worktree)
	var records []*journal.Record
	for _, c := range p.task.Changes {
		path := tree.Abs(c.Path)
		if c.Undone() || !p.covers(path) || reached[key{string(c.Origin), path}] {
			continue
		}
		if earliest[path] == nil {
			records = append(records, p.fromBaseline(tree, c))
		} else if agedOut {
			p.kept[path] = errNoCopy
		}
	}
	return records, nil
}

func (p *Plan) fromBaseline(tree worktree.Tree, c task.Change) *journal.Record {
	if baseline, ok := tree.Copy(c.Origin); ok {
		p.remember(baseline)
	}
	now, _ := copies.Look(tree.Abs(c.Path), 0)
	state := func(version worktree.Version) copies.File {
		if version == worktree.Absent {
			return copies.Absent()
		}
		return copies.File{Version: version, Mode: now.Mode}
	}
	step := journal.Step{Path: tree.Abs(c.Path), Before: state(c.Origin), After: state(c.Latest), NewFolders: -1, Author: journal.Doubtful}
	if c.Certain {
		step.Author = journal.Seen
	}
	return &journal.Record{Kind: journal.Changed, ID: fmt.Sprint(p.task.ID, "-", c.At.UnixMilli()), Steps: []journal.Step{step}}
}
