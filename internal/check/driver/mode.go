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

// In makes the inspector work in a mode other than its task's, and returns it.
func (in *Driver) In(m mode.Mode) *Driver {
	in.mode = m
	return in
}

// looksAt reports whether the task's mode asks for a check of a path.
func (in *Driver) looksAt(c *check.Check, path string) bool {
	switch c {
	case &syntax.Settings:
		return in.mode.Configuration
	case &syntax.Check:
		return in.mode.Code || in.mode.Configuration && syntax.IsConfiguration(path)
	}
	return in.mode.Code
}

// runInMode is run for a check that the mode asks for. Any other only follows
// up what it found under an earlier mode, so that a change of mode lifts nothing.
func (in *Driver) runInMode(c *check.Check, step Step, own []diagnostic.Finding) ([]diagnostic.Finding, error) {
	if in.looksAt(c, step.Path) {
		return in.run(c, step, own)
	}
	if len(own) == 0 {
		return nil, nil
	}
	found, err := in.run(c, step, own)
	return slices.DeleteFunc(found, func(f diagnostic.Finding) bool { return !Has(own, f) }), err
}

// KeepStandIn gives a secret file that parses an empty baseline. No copy of such
// a file is kept, and without a baseline no fault in it could be certain.
func KeepStandIn(tree worktree.Tree, path string, version worktree.Version, content []byte) {
	if content == nil || !redact.SecretFile(path) || !syntax.Settings.Applies(path) {
		return
	}
	if findings, err := syntax.Settings.Run(&check.Pass{Path: path, Content: content}); err == nil && len(findings) == 0 {
		tree.Keep("stand-in", version, []byte{})
	}
}
