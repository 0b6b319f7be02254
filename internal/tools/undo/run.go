package undo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
	"chainguard/internal/enforce/track"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

var errSaved = errors.New("it was saved just now; run the command again")

// Run carries out an order whose paths are relative to dir, once approve has accepted what the user must approve.
func Run(ctx context.Context, s *session.Session, dir string, order Order, approve func([]approval.Request) error) (Result, error) {
	if !order.DryRun {
		const wait = 30 * time.Second
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		unlock, err := textfile.Lock(waiting, journal.Of(s.Project).LockPath())
		if err != nil {
			return Result{}, fmt.Errorf("nothing was changed: cannot lock the journal; is another undo running? %w", err)
		}
		defer unlock()
	}
	p, err := Prepare(ctx, s, dir, order)
	if err != nil {
		return Result{}, err
	}
	if err := approve(p.Requests()); err != nil {
		return Result{}, err
	}
	if order.DryRun || len(p.changes) == 0 {
		return p.result(), nil
	}
	record, err := p.announce()
	if err != nil {
		return Result{}, fmt.Errorf("nothing was changed, because what would be replaced cannot be saved first: %w", err)
	}
	completed := journal.Record{Kind: journal.Completed, ID: record.ID, Steps: p.apply()}
	completed.At = time.Now()
	if err := errors.Join(p.log.Append(completed), p.updateTask()); err != nil {
		s.Warn("the files were changed, but that was not recorded in full: " + err.Error())
	}
	return p.result(), nil
}

// announce stores both sides of each change, and then the record of them. From here on a kill loses nothing.
func (p *Plan) announce() (journal.Record, error) {
	root := p.session.Project.Tree.Root
	record := journal.Record{Kind: journal.Undone, ID: rand.Text()[:12], At: time.Now(), Session: p.session.ID, Root: root, Home: root}
	if p.order.Redo {
		record.Kind = journal.Redone
	}
	for _, c := range p.changes {
		for _, file := range []copies.File{c.Before, c.After} {
			content, err := p.content(file)
			if err == nil && file.Exists() {
				err = p.log.Store.Add(file.Version, content)
			}
			if err != nil {
				return record, err
			}
		}
		record.Steps = append(record.Steps, c.Step)
	}
	return record, errors.Join(os.Chtimes(p.log.LockPath(), record.At, record.At), p.log.Append(record))
}

// apply changes the files, and returns the steps that failed. Removals come first, since a folder may have taken a file's place.
func (p *Plan) apply() (failed []journal.Step) {
	for _, writes := range []bool{false, true} {
		if writes {
			p.removeNewFolders()
		}
		for _, c := range p.changes {
			if c.After.Exists() != writes {
				continue
			}
			if err := p.put(c); err != nil {
				p.kept[c.Path] = err
				failed = append(failed, journal.Step{Path: c.Path})
			}
		}
	}
	p.changes = slices.DeleteFunc(p.changes, func(c change) bool {
		return slices.ContainsFunc(failed, func(step journal.Step) bool { return step.Path == c.Path })
	})
	return failed
}

// put replaces a file in one step, so that a kill or a full disk leaves either its old content or the new.
func (p *Plan) put(c change) error {
	content, err := p.content(c.After)
	switch {
	case err != nil:
		return err
	case isBehindLink(c.Path):
		return errLink
	case !c.Before.Unchanged(c.Path):
		return errSaved
	case !c.After.Exists():
		return os.Remove(c.Path)
	case c.Before.Version == c.After.Version && !c.Before.IsLink() && !c.After.IsLink():
		return os.Chmod(c.Path, c.After.Mode)
	}
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o777); err != nil {
		return err
	}
	if info, err := os.Lstat(c.Path); err == nil && info.IsDir() {
		_ = os.Remove(c.Path) // if it is not empty, the rename reports that
	}
	// The name is fixed, so that the next run removes what a killed one has left.
	temp := filepath.Join(filepath.Dir(c.Path), ".chainguard-undo"+textfile.TempSuffix)
	_ = os.Remove(temp)
	defer os.Remove(temp)
	if err := create(temp, c.After, content); err != nil {
		return err
	}
	if !c.Before.Unchanged(c.Path) {
		return errSaved
	}
	return platform.Rename(temp, c.Path)
}

func create(path string, file copies.File, content []byte) error {
	if file.IsLink() {
		return os.Symlink(string(content), path)
	}
	mode := file.Mode
	if mode == 0 {
		mode = fs.FileMode(0o644)
	}
	return errors.Join(os.WriteFile(path, content, 0o600), os.Chmod(path, mode))
}

// removeNewFolders removes the folders that came with the removed files, if they are empty now.
func (p *Plan) removeNewFolders() {
	project := p.session.Project
	for _, c := range p.changes {
		dir := filepath.Dir(c.Path)
		for left := c.NewFolders; left != 0 && !c.After.Exists() && dir != project.Tree.Root && dir != project.Start; left-- {
			if info, err := os.Lstat(dir); err == nil && (!info.IsDir() || os.Remove(dir) != nil) {
				break
			}
			dir = filepath.Dir(dir)
		}
	}
}

// updateTask makes the open tasks agree with the files: what was undone is no longer their change, and what was redone is again.
func (p *Plan) updateTask() error {
	s := *p.session
	if p.task != nil {
		s.ID = p.task.Session
	}
	t, err := task.Current(&s)
	if t == nil || (p.task != nil && t.ID != p.task.ID) {
		return err
	}
	s.ID = t.Session
	tree := s.Project.Tree
	var ops []session.Op
	var redone []track.Observation
	for _, c := range p.changes {
		name := p.name(c.Path)
		known := t.Change(&s, name)
		switch {
		case known == nil:
		case !p.order.Redo || c.After.Version == known.Origin:
			ops = append(ops, t.Ref().Record(task.Change{Path: name, Origin: known.Origin, Latest: known.Origin, Base: known.Origin,
				Certain: true, At: time.Now()}))
		case c.redoesWork:
			before, _ := p.content(c.Before) // it was stored before the file was touched
			tree.Keep(name, c.Before.Version, before)
			redone = append(redone, track.Observation{Tree: tree, Path: name, Before: c.Before.Version,
				After: c.After.Version, Certain: true})
		}
	}
	_, err = track.Record(p.ctx, &s, nil, redone)
	return errors.Join(err, s.Write(ops...))
}
