// Package driver runs the checks, and separates the problems that a task introduced from those that were there before.
package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/redact"
	"chainguard/internal/check"
	"chainguard/internal/project/mode"
	"chainguard/internal/project/scope"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// A Driver checks files of one worktree. It must be closed.
type Driver struct {
	session *session.Session
	tree    worktree.Tree
	ws      *workspace.Workspace
	checks  []*check.Check

	mode       mode.Mode
	symbolMode string
	waivedIn   map[string]int

	// The work in the background. See ahead.go.
	early        map[string]*early
	ahead        sync.WaitGroup
	aheadContext context.Context
	stopAhead    context.CancelFunc

	// What was checked in mid-turn. See midturn.go.
	admitted int
	isFirst  bool
	depth    task.Depth
}

// New returns a Driver that works until ctx ends, with the settings of a task. t may be nil.
func New(ctx context.Context, s *session.Session, tree worktree.Tree, t *task.Task) *Driver {
	symbolMode := SymbolMode(s, t)
	aheadContext, stopAhead := context.WithCancel(ctx)
	return &Driver{
		tree:         tree,
		session:      s,
		ws:           newWorkspace(ctx, s, tree),
		checks:       fileChecks(s.Project, symbolMode),
		mode:         task.ModeOf(s, t),
		symbolMode:   symbolMode,
		early:        map[string]*early{},
		aheadContext: aheadContext,
		stopAhead:    stopAhead,
	}
}

// Context carries the driver's deadline.
func (d *Driver) Context() context.Context { return d.ws.Context }

// Close releases the driver's caches and passes the checks' notices on to the session.
func (d *Driver) Close() {
	d.stopAhead()
	d.ahead.Wait()
	closeWorkspace(d.session, d.ws)
}

func newWorkspace(ctx context.Context, s *session.Session, tree worktree.Tree) *workspace.Workspace {
	return &workspace.Workspace{
		Context:        ctx,
		Root:           tree.Root,
		InHook:         s.InHook,
		StateDir:       s.Project.Tree.StateDir,
		CacheDir:       s.Project.CacheDir(tree),
		SharedCacheDir: s.Project.SharedCacheDir(),
	}
}

func closeWorkspace(s *session.Session, ws *workspace.Workspace) {
	_ = ws.Close() // it holds only caches
	for _, notice := range ws.Notices {
		s.Warn(notice)
	}
}

// Ignores reports whether the config excludes a path from all checks.
func Ignores(s *session.Session, path string) bool {
	return scope.MatchListed(s.Project.Config.Checks.Ignore, path)
}

func withoutIgnored(s *session.Session, findings []diagnostic.Finding) []diagnostic.Finding {
	return slices.DeleteFunc(findings, func(f diagnostic.Finding) bool { return Ignores(s, f.Path) })
}

func (d *Driver) checksFor(path string) []*check.Check {
	if Ignores(d.session, path) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.checks), func(c *check.Check) bool { return !c.Applies(path) })
}

// Concerns reports whether any check would look at a path.
func (d *Driver) Concerns(path string) bool {
	return slices.ContainsFunc(d.checksFor(path), func(c *check.Check) bool { return d.looksAt(c, path) })
}

// A Step is a file before and after a change. Nil content is a file that does
// not exist, or cannot be checked.
type Step struct {
	Path          string
	Before, After []byte
	BeforeKnown   bool
	Deleted       bool

	// Merged is set if a merge changed the file, so that conflict markers may be left in it.
	Merged bool

	// Own are the problems already known to be the task's. They remain the task's even if Before has them.
	Own []diagnostic.Finding

	// Settled is set if Own was found in exactly this After, so local checks need not run again.
	// Screened is set if the exact parser has still to see it.
	Settled, Screened bool
}

// Introduced returns the problems that a step introduced. With an error, it
// returns those that were found so far.
func (d *Driver) Introduced(step Step) ([]diagnostic.Finding, error) {
	d.depth = task.Depth{}
	conflicts := d.conflicts(step)
	if slices.ContainsFunc(conflicts, isCertain) {
		return redacted(d.session, conflicts), nil // the other checks could only guess
	}
	if slices.ContainsFunc(step.Own, isConflict) {
		step.Own = slices.DeleteFunc(slices.Clone(step.Own), isConflict)
		step.Settled = false
	}
	if !d.admit(step) {
		return step.Own, ErrLater
	}
	var findings []diagnostic.Finding
	var errs []error
	affordsNames := sync.OnceValue(func() bool { return d.affordsNames(step) })
	for _, c := range d.checksFor(step.Path) {
		own := slices.DeleteFunc(slices.Clone(step.Own), func(f diagnostic.Finding) bool { return f.Check != c.Name })
		found, err := d.runOrPostpone(c, step, own, affordsNames)
		if err != nil {
			found = withUnconfirmed(nil, own)
			errs = append(errs, fmt.Errorf("the %s check could not run: %w", c.Name, err))
		}
		findings = append(findings, found...)
		// In a file that does not parse, the other checks could only guess.
		if c.Local && slices.ContainsFunc(found, isCertain) {
			break
		}
	}
	return redacted(d.session, withConflicts(findings, conflicts)), errors.Join(errs...)
}

// runOrPostpone runs one check, unless its result is known or it has to wait.
func (d *Driver) runOrPostpone(c *check.Check, step Step, own []diagnostic.Finding, affordsNames func() bool) ([]diagnostic.Finding, error) {
	switch {
	case c.Local && step.Settled && (!step.Screened || d.ws.Allowance != nil):
		d.depth.Screened = step.Screened
		return own, nil
	case len(own) == 0 && d.screens(c, step):
		d.depth.Screened = true
		return nil, nil
	case c.Local:
		return d.runInMode(c, step, own)
	case d.session.InHook && max(len(step.After), len(step.Before)) > d.hookLimit():
		return nil, nil // a syntax tree takes some 200 times the file's size, so a large one is left to the finish
	case !affordsNames():
		d.depth.Partial = true
		return withUnconfirmed(nil, own), nil
	}
	refusals := d.ws.Allowance.Refusals()
	found, err := d.runInMode(c, step, own)
	if d.ws.Allowance.Refusals() > refusals {
		d.depth.Partial = true
		found = withUnconfirmed(found, own)
	}
	return found, err
}

// withUnconfirmed adds the earlier findings that could not be checked again. They are not
// certain, since this file or another may have fixed them.
func withUnconfirmed(found, earlier []diagnostic.Finding) []diagnostic.Finding {
	confirmed := slices.Clip(found)
	for _, finding := range earlier {
		if !Has(confirmed, finding) {
			finding.Certain = false
			found = append(found, finding)
		}
	}
	return found
}

// redacted removes secrets from findings, in place. A finding must have the same id before and after it is stored.
func redacted(s *session.Session, findings []diagnostic.Finding) []diagnostic.Finding {
	for i := range findings {
		findings[i].Message, findings[i].Excerpt = s.Project.Redact(findings[i].Message), s.Project.Redact(findings[i].Excerpt)
		if redact.SecretFile(findings[i].Path) {
			findings[i].Excerpt = ""
		}
	}
	return findings
}

func (d *Driver) run(c *check.Check, step Step, own []diagnostic.Finding) (findings []diagnostic.Finding, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debuglog.Panic("running the "+c.Name+" check", cause)
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	pass := &check.Pass{Workspace: d.ws, Path: step.Path, Content: step.After, Earlier: step.Before}
	if step.After != nil {
		if findings, err = d.runOrReuse(c, pass); errors.Is(err, check.ErrCannotTell) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		d.depth.StaleSchema = d.depth.StaleSchema || pass.StaleSchema
		if findings, err = d.withoutOld(c, step, findings, own); err != nil {
			return nil, err
		}
	}
	if c.RunChange == nil || step.Before == nil || (step.After == nil && !step.Deleted) {
		return findings, nil
	}
	if err := d.ws.Context.Err(); err != nil {
		return nil, err
	}
	caused, err := c.RunChange(pass, step.Before)
	return append(findings, caused...), err
}

// withoutOld drops the findings that the baseline has too. Without a baseline
// none is certain.
func (d *Driver) withoutOld(c *check.Check, step Step, findings, own []diagnostic.Finding) ([]diagnostic.Finding, error) {
	// A finding that is more certain than when it was last seen must be compared with the baseline again.
	needsBaseline := func(f diagnostic.Finding) bool {
		return !slices.ContainsFunc(own, func(known diagnostic.Finding) bool {
			return known.Key() == f.Key() && (known.Certain || !f.Certain)
		})
	}
	if !step.BeforeKnown {
		for i, finding := range findings {
			findings[i].Certain = finding.Certain && !needsBaseline(finding)
		}
		return findings, nil
	}
	if step.Before == nil || !slices.ContainsFunc(findings, needsBaseline) {
		return findings, nil
	}
	baseline := &check.Pass{Workspace: d.ws, Path: step.Path, Content: step.Before}
	for _, finding := range findings {
		baseline.Names = append(baseline.Names, finding.Name)
	}
	refusals := d.ws.Allowance.Refusals()
	old, err := c.Run(baseline)
	if d.ws.Allowance.Refusals() > refusals {
		old = findings // they may be old
	}
	if errors.Is(err, check.ErrCannotTell) {
		step.BeforeKnown = false
		return d.withoutOld(c, step, findings, own)
	}
	return slices.DeleteFunc(findings, func(f diagnostic.Finding) bool { return !Has(own, f) && Has(old, f) }), err
}

// Has reports whether findings contains the same problem, on any line.
func Has(findings []diagnostic.Finding, finding diagnostic.Finding) bool {
	return slices.ContainsFunc(findings, func(f diagnostic.Finding) bool { return f.Key() == finding.Key() })
}
