package undo

import (
	"errors"
	"path/filepath"
	"slices"

	"chainguard/internal/base/merge"
	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/worktree"
)

// revert plans to take one file back through its steps, which are in order, and returns the state that it will have.
func (p *Plan) revert(entries []entry) copies.File {
	path := entries[0].Path
	now := copies.Absent()
	content := []byte(nil)
	if !p.removesLinkAbove(path) {
		now, content = copies.Look(path, copies.Limit)
	}
	c := change{Step: journal.Step{Path: path, Before: now, NewFolders: entries[0].NewFolders}}
	if !now.Exists() {
		c.NewFolders = journal.MissingFolders(path)
	}
	p.contents[now.Version] = content
	for _, e := range entries {
		c.Reverts = append(c.Reverts, e.record.ID)
		c.seen = c.seen || e.Author == journal.Seen || e.Author == journal.Doubtful
		if e.Author == journal.Doubtful {
			c.Author = journal.Doubtful
			c.risky = true
		}
	}
	var err error
	c.After, err = p.reverted(now, entries)
	if p.order.Force && errors.Is(err, errOverlap) {
		c.After, err = entries[0].Before, nil
		c.Loss = journal.UsersWork
		c.risky = true
	}
	if err == nil && c.After != now {
		err = p.canWrite(c)
	}
	if err != nil {
		p.kept[path] = err
		return now
	}
	if c.After != now {
		p.changes = append(p.changes, c)
	}
	return c.After
}

func (p *Plan) canWrite(c change) error {
	if c.Before.Unread() {
		return errUnread
	}
	if isBehindLink(c.Path) && !p.removesLinkAbove(c.Path) {
		return errLink
	}
	_, err := p.content(c.After)
	return err
}

func isBehindLink(path string) bool {
	parent := filepath.Dir(path)
	return project.Resolve(parent) != parent
}

// removesLinkAbove reports whether the plan removes a link that has taken the place of a folder on a path.
func (p *Plan) removesLinkAbove(path string) bool {
	return slices.ContainsFunc(p.changes, func(c change) bool {
		return c.Before.IsLink() && !c.After.Exists() && project.IsWithin(c.Path, path)
	})
}

// reverted applies the steps backwards. What lies between two of them is somebody else's edit, and stays.
func (p *Plan) reverted(state copies.File, entries []entry) (copies.File, error) {
	if state == entries[0].Before {
		return state, nil
	}
	for i := len(entries) - 1; i >= 0; i-- {
		after := entries[i].After
		if after.Unread() && i == len(entries)-1 && after.Unchanged(entries[i].Path) {
			after = state
		}
		// An unbroken run of steps is one step, which needs no copies from its middle.
		for i > 0 && entries[i-1].After == entries[i].Before {
			i--
		}
		var err error
		if state, err = p.revertOne(state, entries[i].Before, after); err != nil {
			return state, err
		}
	}
	return state, nil
}

func (p *Plan) revertOne(state, before, after copies.File) (copies.File, error) {
	result := state
	if state.Mode == after.Mode || !state.Exists() || !before.Exists() {
		result.Mode = before.Mode
	}
	isText := func(file copies.File) bool { return file.Exists() && !file.IsLink() }
	switch {
	case before.Version == worktree.Unknown:
		return state, errNoCopy
	case state == before, before == after, !state.Exists() && before.Version == after.Version:
		return state, nil
	case state.Version == after.Version:
		result.Version = before.Version
	case state.Version == before.Version || before.Version == after.Version:
	case !isText(state) || !isText(before) || !isText(after):
		return state, errOverlap
	default:
		var err error
		if result.Version, err = p.merge(after, state, before); err != nil {
			return state, err
		}
	}
	return result, nil
}

func (p *Plan) merge(base, ours, theirs copies.File) (worktree.Version, error) {
	other, err := p.content(theirs)
	if err != nil {
		return "", err
	}
	common, baseErr := p.content(base)
	present, oursErr := p.content(ours)
	merged, clean := merge.Lines(common, present, other)
	if baseErr != nil || oursErr != nil || !clean {
		return "", errOverlap
	}
	return p.remember(merged), nil
}

func (p *Plan) remember(content []byte) worktree.Version {
	version := worktree.VersionOf(content)
	p.contents[version] = content
	return version
}

func (p *Plan) content(file copies.File) ([]byte, error) {
	if content, known := p.contents[file.Version]; known && !file.Unread() {
		return content, nil
	}
	content, err := p.log.Store.Read(file.Version)
	if err != nil {
		return nil, errNoCopy
	}
	return content, nil
}
