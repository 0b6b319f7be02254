package checkers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/process"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/linters"
	"chainguard/internal/project"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/replica"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/session"
)

const (
	maxRunTime = 10 * time.Minute
	maxOutput  = 64 << 20
)

// A baseline has the earlier content of changed files, and nil for a new one. A file that it lacks counts as unchanged.
type baseline map[string][]byte

// A runner runs checkers on one worktree. They share one copy of it, which is made when the first needs it.
type runner struct {
	session *session.Session
	tree    worktree.Tree
	area    *replica.Area
	copy    *replica.Copy
}

func newRunner(s *session.Session, tree worktree.Tree) *runner {
	return &runner{session: s, tree: tree}
}

func (r *runner) close() {
	if r.area != nil {
		r.area.Close()
	}
}

func (r *runner) openArea() (err error) {
	if r.area == nil {
		r.area, err = replica.Open(r.tree.Root)
	}
	return err
}

func (r *runner) makeCopy(ctx context.Context) error {
	if err := r.openArea(); err != nil || r.copy != nil {
		return err
	}
	listing, err := replica.List(ctx, r.tree.Root)
	if err != nil {
		return err
	}
	isBulk := func(e replica.Entry) bool {
		return e.Ignored != "" && !e.Info.IsDir() && e.Info.Size() > workspace.MaxFileSize
	}
	made, err := r.area.Copy(ctx, slices.DeleteFunc(listing.Entries, isBulk))
	if err != nil {
		return err
	}
	if err := made.LinkInstalled(ctx); err != nil {
		return err
	}
	r.copy = made
	return nil
}

// inCopy runs a checker on a copy in which its files are as in before, which may be nil.
func (r *runner) inCopy(ctx context.Context, c *linters.Checker, before baseline) ([]problem, error) {
	if err := r.makeCopy(ctx); err != nil {
		return nil, fmt.Errorf("a copy of the project could not be made: %w", err)
	}
	tree := r.copy
	r.copy = nil // until it is known to be like the user's tree again
	present := map[string]replica.File{}
	for _, file := range c.Files {
		now, err := replica.Read(r.tree.Abs(file))
		if content, known := before[file]; known && err == nil && now.Mode&os.ModeSymlink == 0 {
			present[file] = now
			if err := tree.Put(file, replica.File{Exists: content != nil, Content: content, Mode: now.Mode}); err != nil {
				return nil, err
			}
		}
	}
	problems, runErr := r.run(ctx, c, tree.Root)
	for file, now := range present {
		if err := tree.Put(file, now); err != nil {
			return nil, err
		}
	}
	if !c.MayWrite() {
		r.copy = tree
	}
	return problems, runErr
}

// cacheFor returns a folder for a checker's cache. Where the state cannot be written, it lasts only as long as the runner.
func (r *runner) cacheFor(c *linters.Checker, root string) (string, error) {
	side := "tree"
	if root != r.tree.Root {
		side = "copy"
	}
	dir := filepath.Join(folderOf(r.session, r.tree, c), side)
	if textfile.Write(filepath.Join(dir, ".writable"), nil, 0o600) == nil {
		return dir, nil
	}
	return r.temporaryFolder()
}

// temporaryFolder is removed with the runner or, after a kill, by the next one.
func (r *runner) temporaryFolder() (string, error) {
	if err := r.openArea(); err != nil {
		return "", err
	}
	return r.area.Folder()
}

func folderOf(s *session.Session, tree worktree.Tree, c *linters.Checker) string {
	return filepath.Join(s.Project.CacheDir(tree), "checkers", string(worktree.VersionOf([]byte(c.Title())))[:12])
}

// run returns a checker's problems in the tree at root.
func (r *runner) run(ctx context.Context, c *linters.Checker, root string) (problems []problem, err error) {
	job := linters.Job{Checker: c, Tree: root, Others: func() []string {
		files, _ := worktree.Files(ctx, r.tree.Root) // without them the changed files are still checked
		return files
	}}
	if !textfile.IsDir(job.Folder()) {
		return nil, nil
	}
	if job.Cache, err = r.cacheFor(c, root); err != nil {
		return nil, err
	}
	for _, file := range c.Files {
		if textfile.IsFile(filepath.Join(root, file)) {
			job.Paths = append(job.Paths, c.Below(file))
		}
	}
	sources := sources{root: root, redact: r.session.Project.Redact, lines: map[string][]string{}}
	// A file may be reported more than once, such as for each target that it is built for.
	seen := map[problem]bool{}
	for _, call := range job.Calls() {
		reported, err := r.call(ctx, job, call)
		if err != nil {
			return nil, err
		}
		for _, entry := range reported {
			path, inside := project.Within(root, project.Absolute(job.Folder(), entry.Path))
			if !inside || languages.InDependencyDir(path) {
				continue
			}
			entry.Path = path
			if p := sources.describe(entry); !seen[p] {
				seen[p] = true
				problems = append(problems, p)
			}
		}
	}
	return problems, nil
}

func (r *runner) call(ctx context.Context, job linters.Job, call linters.Call) ([]linters.Problem, error) {
	temporary, err := r.temporaryFolder() // a checker that is stopped leaves its files behind
	if err != nil {
		return nil, err
	}
	line, env := job.Line(call)
	env = append([]string{"TMPDIR=" + temporary}, env...)
	result, err := process.Run(ctx, process.Spec{
		Command: line, Dir: job.Folder(), Env: env, Unset: []string{"FORCE_COLOR", "CLICOLOR_FORCE"}, Timeout: maxRunTime, MaxOutput: maxOutput,
	})
	switch {
	case err != nil:
		return nil, err
	case result.TimedOut:
		return nil, fmt.Errorf("it was stopped after %s", maxRunTime)
	case strings.Contains(result.Output, " bytes truncated] ...\n"):
		return nil, errors.New("its report is too large")
	}
	reported, found := job.Read(result.Output, result.Exit)
	count := len(reported)
	reported = slices.DeleteFunc(reported, func(p linters.Problem) bool { return !textfile.IsFile(project.Absolute(job.Folder(), p.Path)) })
	if !found || (result.Exit != 0 && count > 0 && len(reported) == 0) {
		output := strings.ReplaceAll(result.Output, job.Tree+string(filepath.Separator), "")
		return nil, fmt.Errorf("exit status %d: %s", result.Exit, words.Line(r.session.Project.Redact(strings.TrimSpace(output)), 300))
	}
	return reported, nil
}
