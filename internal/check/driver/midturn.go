package driver

import (
	"context"
	"fmt"

	"chainguard/internal/check"
	"chainguard/internal/check/syntax"
	"chainguard/internal/project/workspace"
	"chainguard/internal/task"
)

// How much may be checked while a tool call waits, in bytes of source.
const (
	// allowance is for looking up names: the changed files, and the other files that have no outline yet.
	allowance = 64 << 10

	// syntaxAllowance is for the syntax of the changed files. Each counts as at least minFileCost.
	syntaxAllowance = 192 << 10
	minFileCost     = 2 << 10
)

// ErrLater says that a file was left for the end of the turn. It counts as a deadline.
var ErrLater = fmt.Errorf("left for the end of the turn: %w", context.DeadlineExceeded)

// InMidTurn bounds the driver's work, because a tool call waits for it, and returns the driver.
// With afterEdit it also leaves out the searches for what the next edits are likely to settle.
func (d *Driver) InMidTurn(afterEdit bool) *Driver {
	if d.session.InHook {
		d.ws.Allowance = workspace.NewAllowance(allowance)
		d.ws.AfterEdit = afterEdit
	}
	return d
}

// Depth says how far the last call of [Driver.Introduced] got.
func (d *Driver) Depth() task.Depth { return d.depth }

func (d *Driver) hookLimit() int { return d.session.Project.Config.Checks.HookLimitKB << 10 }

// admit reports whether there is room for another file. There always is for the first.
func (d *Driver) admit(step Step) bool {
	if d.ws.Allowance == nil {
		return true
	}
	d.isFirst = d.admitted == 0
	d.admitted += max(len(step.After), minFileCost)
	return d.isFirst || d.admitted <= syntaxAllowance
}

// affordsNames reports whether the checks that need a file's model may run.
func (d *Driver) affordsNames(step Step) bool {
	if d.isFirst {
		d.ws.Allowance.Spend(len(step.After))
		return true
	}
	return d.ws.Allowance.Afford(len(step.After))
}

// screens reports whether the exact parser can wait for the end of the turn. A file
// that is too large to be parsed for its names anyway is quicker to give to that parser.
func (d *Driver) screens(c *check.Check, step Step) bool {
	return d.ws.Allowance != nil && c == &syntax.Check && d.looksAt(c, step.Path) && len(step.After) <= d.hookLimit() &&
		syntax.SeemsValid(d.ws.Context, step.Path, step.After)
}
