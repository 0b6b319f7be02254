// Package driver runs the checks, and separates the problems that a task introduced from those that were there before.
package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/redact"
	"chainguard/internal/check"
	"chainguard/internal/check/conflict"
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
	ws      *workspace.Workspace
	checks  []*check.Check

	mode       mode.Mode
	symbolMode string
	waivedIn   map[string]int
}

// New returns a Driver that works until ctx ends, with the settings of a task. t may be nil.
func New(ctx context.Context, s *session.Session, tree worktree.Tree, t *task.Task) *Driver {
	symbolMode := SymbolMode(s, t)
	return &Driver{
		session:    s,
		ws:         newWorkspace(ctx, s, tree),
		checks:     fileChecks(s.Project, symbolMode),
		mode:       task.ModeOf(s, t),
		symbolMode: symbolMode,
	}
}

// Context carries the driver's deadline.
func (d *Driver) Context() context.Context { return d.ws.Context }

// Close releases the driver's caches and passes the checks' notices on to the session.
func (d *Driver) Close() { closeWorkspace(d.session, d.ws) }

func newWorkspace(ctx context.Context, s *session.Session, tree worktree.Tree) *workspace.Workspace {
	return &workspace.Workspace{
		Context:        ctx,
		Root:           tree.Root,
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
	Settled bool
}

// Introduced returns the problems that a step introduced. With an error, it
// returns those that were found so far.
func (d *Driver) Introduced(step Step) ([]diagnostic.Finding, error) {
	if conflicts, err := d.conflicts(step); len(conflicts) > 0 {
		return redacted(d.session, conflicts), err // the other checks could only guess
	}
	if isConflict := func(f diagnostic.Finding) bool { return f.Kind == conflict.Kind }; slices.ContainsFunc(step.Own, isConflict) {
		step.Own = slices.DeleteFunc(slices.Clone(step.Own), isConflict)
		step.Settled = false
	}
	var findings []diagnostic.Finding
	var errs []error
	for _, c := range d.checksFor(step.Path) {
		own := slices.DeleteFunc(slices.Clone(step.Own), func(f diagnostic.Finding) bool { return f.Check != c.Name })
		if c.Local && step.Settled {
			findings = append(findings, own...)
			continue
		}
		// A syntax tree takes some 200 times the file's size, so a large one is left to the finish.
		if !c.Local && d.session.InHook && max(len(step.After), len(step.Before)) > d.session.Project.Config.Checks.HookLimitKB<<10 {
			continue
		}
		found, err := d.runInMode(c, step, own)
		if err != nil {
			// They are kept, but this file or another may have fixed them since.
			for i := range own {
				own[i].Certain = false
			}
			found = own
			errs = append(errs, fmt.Errorf("the %s check could not run: %w", c.Name, err))
		}
		findings = append(findings, found...)
		// In a file that does not parse, the other checks could only guess.
		if c.Local && slices.ContainsFunc(found, func(f diagnostic.Finding) bool { return f.Certain }) {
			break
		}
	}
	return redacted(d.session, findings), errors.Join(errs...)
}

// conflicts applies in every mode and to every kind of text.
func (d *Driver) conflicts(step Step) ([]diagnostic.Finding, error) {
	if !step.Merged || conflict.Marked(step.Before) || Ignores(d.session, step.Path) {
		return nil, nil
	}
	return conflict.Check.Run(&check.Pass{Workspace: d.ws, Path: step.Path, Content: step.After})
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
	if err := d.ws.Context.Err(); err != nil {
		return nil, err
	}
	pass := &check.Pass{Workspace: d.ws, Path: step.Path, Content: step.After}
	if step.After != nil {
		if findings, err = c.Run(pass); errors.Is(err, check.ErrCannotTell) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if findings, err = d.withoutOld(c, step, findings, own); err != nil {
			return nil, err
		}
	}
	if c.RunChange == nil || step.Before == nil || (step.After == nil && !step.Deleted) {
		return findings, nil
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
	old, err := c.Run(&check.Pass{Workspace: d.ws, Path: step.Path, Content: step.Before})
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
