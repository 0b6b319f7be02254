// Package undo takes files back to the start of a task, and brings back what an undo replaced or a call discarded.
// It changes only the working tree, never git's index or history.
package undo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// An Order says what to revert. It is also the tool's parameters.
type Order struct {
	Paths  []string `json:"paths"`
	DryRun bool     `json:"dry_run"`
	Redo   bool     `json:"redo"`
	Force  bool     `json:"force"`
	Task   string   `json:"task"`
}

// The reasons for which a file is kept as it is.
var (
	errOverlap  = errors.New("it has been edited since, in the same place")
	errDoubtful = errors.New("the user may have made its change; name the file to undo that too")
	errNoCopy   = errors.New("there is no copy of its earlier content")
	errUnread   = errors.New("it is too large to save first, or cannot be read")
	errLink     = errors.New("a folder on its path is now a link")
	errNotRun   = errors.New("it has changed since a call was about to discard it")
)

// A change is what will be done to one file.
type change struct {
	journal.Step

	// seen is set if the agent may not have made all of what is reverted, and risky if that is likely enough to ask.
	seen, risky bool

	// redoesWork is set if a redo brings back a change of the agent's.
	redoesWork bool
}

// A Plan is an order worked out against the files, with nothing changed yet.
type Plan struct {
	ctx     context.Context
	session *session.Session
	order   Order
	log     journal.Log
	task    *task.Task

	// named holds the order's paths, resolved.
	named []string

	changes []change
	kept    map[string]error

	// contents holds what is not in the store: files as they are now, merged texts and files from git.
	contents map[worktree.Version][]byte
}

// Prepare works out an order whose paths are relative to dir.
func Prepare(ctx context.Context, s *session.Session, dir string, order Order) (*Plan, error) {
	p := &Plan{ctx: ctx, session: s, order: order, log: journal.Of(s.Project),
		kept: map[string]error{}, contents: map[worktree.Version][]byte{}}
	for _, path := range order.Paths {
		path = project.Absolute(dir, path)
		p.named = append(p.named, filepath.Join(project.Resolve(filepath.Dir(path)), filepath.Base(path)))
		// The name of a link stands for its target too.
		if target := project.Resolve(path); textfile.Exists(target) {
			p.named = append(p.named, target)
		}
	}
	t, err := readTimeline(s)
	if err != nil {
		return nil, err
	}
	if err := p.checkNames(t); err != nil {
		return nil, err
	}
	if order.Redo {
		p.planRedo(t)
	} else if err := p.planUndo(t); err != nil {
		return nil, err
	}
	return p, ctx.Err()
}

// checkNames refuses a path that is most likely a typo.
func (p *Plan) checkNames(t *timeline) error {
	for _, named := range p.named {
		isBelow := func(step journal.Step) bool { return project.IsWithin(named, step.Path) }
		recorded := slices.ContainsFunc(t.records, func(record journal.Record) bool { return slices.ContainsFunc(record.Steps, isBelow) })
		if _, err := os.Lstat(named); !recorded && err != nil {
			return fmt.Errorf("nothing was changed: there is no file %s, and no record of one", p.name(named))
		}
	}
	return nil
}

func (p *Plan) covers(path string) bool {
	return len(p.named) == 0 || slices.ContainsFunc(p.named, func(named string) bool { return project.IsWithin(named, path) })
}

func (p *Plan) planUndo(t *timeline) error {
	w, err := t.work(p.session, p.order.Task)
	if err != nil {
		return err
	}
	p.task = w.task
	byPath := map[string][]entry{}
	unrecorded, err := p.fromBaselines(w.records)
	if err != nil {
		return err
	}
	for _, record := range append(unrecorded, w.records...) {
		for _, e := range t.entries(record) {
			if !e.Aside && p.covers(e.Path) {
				byPath[e.Path] = append(byPath[e.Path], e)
			}
		}
	}
	p.readFromGit(byPath)
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		p.planFile(byPath[path])
	}
	return nil
}

// planFile leaves a doubtful change alone, like any edit of the user's, unless the file is named and has no other.
func (p *Plan) planFile(entries []entry) {
	path := entries[0].Path
	sure := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Author == journal.Doubtful })
	if p.order.Force || (len(sure) == 0 && slices.Contains(p.named, path)) {
		p.revert(entries)
		return
	}
	result, _ := copies.Look(path, copies.Limit)
	if len(sure) > 0 {
		result = p.revert(sure)
	}
	if len(sure) < len(entries) && result != entries[0].Before && p.kept[path] == nil {
		p.kept[path] = errDoubtful
	}
}

// Requests returns what the user must approve before the agent may carry out the plan.
func (p *Plan) Requests() []approval.Request {
	var risky []string
	for _, c := range p.changes {
		if c.risky && !p.order.DryRun {
			risky = append(risky, p.name(c.Path))
		}
	}
	var requests []approval.Request
	for _, name := range risky {
		requests = append(requests, approval.Request{Kind: "undo", Subject: name, Question: fmt.Sprintf(
			"Let the agent undo changes that may be yours, in %s? `chainguard undo --redo` brings them back.",
			words.Line(words.Some(risky, 20, ", "), 1500))})
	}
	return requests
}

// Requests returns what an order needs. One that will be refused needs nothing.
func Requests(ctx context.Context, s *session.Session, dir string, order Order) []approval.Request {
	if order.DryRun || (!order.Force && (order.Redo || len(order.Paths) == 0)) {
		return nil
	}
	plan, err := Prepare(ctx, s, dir, order)
	if err != nil {
		return nil
	}
	return plan.Requests()
}

func (p *Plan) name(path string) string {
	if name, inside := project.Within(p.session.Project.Tree.Root, path); inside {
		return name
	}
	return filepath.ToSlash(path)
}
