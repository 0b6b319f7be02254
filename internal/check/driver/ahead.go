package driver

import (
	"context"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/check/symbol"
	"chainguard/internal/check/syntax"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

// An early is the syntax check of one file, done in the background. The other fields are valid once done is closed.
type early struct {
	path string
	done chan struct{}

	// version is Unknown if the check did not finish.
	version  worktree.Version
	findings []diagnostic.Finding
}

// CheckSyntaxAhead starts checking the syntax of files in the background, in this order and on all processors.
// [Driver.Introduced] uses the results even after the deadline, so slower checks cannot crowd out a syntax error.
func (d *Driver) CheckSyntaxAhead(paths []string) {
	var queue []*early
	for _, path := range paths {
		if slices.Contains(d.checksFor(path), &syntax.Check) && d.looksAt(&syntax.Check, path) && d.early[path] == nil {
			d.early[path] = &early{path: path, done: make(chan struct{})}
			queue = append(queue, d.early[path])
		}
	}
	var next atomic.Int64
	for range min(len(queue), runtime.GOMAXPROCS(0)) {
		// A workspace is not safe for concurrent use. Each keeps one interpreter running for all its files.
		ws := newWorkspace(d.aheadContext, d.session, d.tree)
		d.ahead.Go(func() {
			defer func() { _ = ws.Close() }() // it holds only caches
			for i := int(next.Add(1)) - 1; i < len(queue); i = int(next.Add(1)) - 1 {
				queue[i].run(ws, d.tree)
			}
		})
	}
}

func (e *early) run(ws *workspace.Workspace, files worktree.Tree) {
	defer close(e.done)
	defer func() { debuglog.Panic("checking syntax ahead", recover()) }()
	if ws.Context.Err() != nil {
		return
	}
	if version, content := files.Read(e.path); content != nil {
		if findings, err := syntax.Check.Run(&check.Pass{Workspace: ws, Path: e.path, Content: content}); err == nil {
			e.version = version
			e.findings = findings
		}
	}
}

// DoesNotParse waits for a file that was given to [Driver.CheckSyntaxAhead], and reports whether it has a syntax error.
func (d *Driver) DoesNotParse(path string) bool {
	result := d.early[path]
	if result == nil {
		return false
	}
	<-result.done
	return len(result.findings) > 0
}

// runOrReuse is c.Run, unless that was done ahead.
func (d *Driver) runOrReuse(c *check.Check, pass *check.Pass) ([]diagnostic.Finding, error) {
	if result := d.early[pass.Path]; result != nil && c == &syntax.Check {
		if <-result.done; result.version == worktree.VersionOf(pass.Content) {
			return slices.Clone(result.findings), nil
		}
	}
	if err := d.ws.Context.Err(); err != nil {
		return nil, err
	}
	return c.Run(pass)
}

// ParseAhead starts parsing files in the background, as many as can be kept until the checks read them.
func (d *Driver) ParseAhead(paths []string) {
	if !d.mode.Code || !d.session.InHook {
		return
	}
	tree.KeepMore()
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return parsers.For(path) == nil || !slices.ContainsFunc(d.checksFor(path), func(c *check.Check) bool { return !c.Local })
	})
	room := tree.MaxKept / 2
	if d.ws.Allowance != nil {
		room = allowance
	}
	if len(paths) > 0 {
		d.ahead.Go(func() { parseFiles(d.aheadContext, d.tree, paths, d.hookLimit(), room) })
	}
}

func parseFiles(ctx context.Context, files worktree.Tree, paths []string, maxSize, room int) {
	defer func() { debuglog.Panic("parsing ahead", recover()) }()
	for i := 0; i < len(paths) && room > 0 && ctx.Err() == nil; i++ {
		if text, err := textfile.Read(files.Abs(paths[i]), int64(maxSize)); err == nil {
			_, _ = parsers.For(paths[i]).Tree(ctx, paths[i], string(text)) // the check meets the same error
			room -= len(text)
		}
	}
}

// FinishIndexes is a round of background work: it completes the indexes that hooks had no time for.
func FinishIndexes(ctx context.Context, s *session.Session) error {
	const roundTime = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, roundTime)
	defer cancel()
	ws := newWorkspace(ctx, s, s.Project.Tree)
	worked, err := symbol.FinishIndexes(ws)
	_ = ws.Close() // it holds only caches
	if worked {
		debug.FreeOSMemory()
	}
	return err
}
