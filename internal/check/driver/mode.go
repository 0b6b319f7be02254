package driver

import (
	"slices"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/redact"
	"chainguard/internal/check"
	"chainguard/internal/check/syntax"
	"chainguard/internal/project/mode"
	"chainguard/internal/project/worktree"
)

// In makes the driver work in a mode other than its task's, and returns it.
func (d *Driver) In(m mode.Mode) *Driver {
	d.mode = m
	return d
}

// looksAt reports whether the task's mode asks for a check of a path.
func (d *Driver) looksAt(c *check.Check, path string) bool {
	switch c {
	case &syntax.Settings:
		return d.mode.Configuration
	case &syntax.Check:
		return d.mode.Code || (d.mode.Configuration && syntax.IsConfiguration(path))
	}
	return d.mode.Code
}

// runInMode runs a check that the mode asks for. Any other check only re-examines what it
// found under an earlier mode, so that switching modes clears no finding.
func (d *Driver) runInMode(c *check.Check, step Step, own []diagnostic.Finding) ([]diagnostic.Finding, error) {
	if d.looksAt(c, step.Path) {
		return d.run(c, step, own)
	}
	if len(own) == 0 {
		return nil, nil
	}
	found, err := d.run(c, step, own)
	return slices.DeleteFunc(found, func(f diagnostic.Finding) bool { return !Has(own, f) }), err
}

// KeepStandIn gives a secret file that parses an empty baseline. No copy of such
// a file is kept, and without a baseline no problem in it could be certain.
func KeepStandIn(tree worktree.Tree, path string, version worktree.Version, content []byte) {
	if content == nil || !redact.SecretFile(path) || !syntax.Settings.Applies(path) {
		return
	}
	if findings, err := syntax.Settings.Run(&check.Pass{Path: path, Content: content}); err == nil && len(findings) == 0 {
		tree.Keep("stand-in", version, []byte{})
	}
}
