package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check/syntax"
	"chainguard/internal/project"
	"chainguard/internal/project/mode"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// A Result is what a survey found.
type Result struct {
	Findings []diagnostic.Finding `json:"findings"`
	Checked  int                  `json:"checked"`

	// Skipped names files that are binary or too large, and Errors checks that broke.
	Skipped []string `json:"skipped,omitempty"`
	Errors  []string `json:"errors,omitempty"`
}

// Survey checks files and folders, by default the whole worktree. With a
// revision it reports only the problems that are new since then.
func Survey(ctx context.Context, s *session.Session, targets []string, revision string) (Result, error) {
	result := Result{Findings: []diagnostic.Finding{}}
	paths, before, err := surveyed(ctx, s, targets, revision)
	if err != nil {
		return result, err
	}
	current, _ := task.Current(s) // without it the default mode applies
	// An explicit request checks code in every mode.
	d := New(ctx, s, s.Project.Tree, nil).In(mode.Mode{Code: true, Configuration: task.ModeOf(s, current).Configuration})
	defer d.Close()
	for _, path := range paths {
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		if d.Concerns(path) {
			result.add(d, s.Project.Tree, path, before[path])
		}
	}
	return result, nil
}

func (r *Result) add(d *Driver, tree worktree.Tree, path string, before []byte) {
	step := Step{Path: path, BeforeKnown: true}
	if worktree.Checkable(before) {
		step.Before = before
	}
	var err error
	switch step.After, err = textfile.ReadRaw(tree.Abs(path), workspace.MaxFileSize); {
	case errors.Is(err, os.ErrNotExist):
		step.Deleted = true
	case errors.Is(err, textfile.ErrNotRegular):
		return
	case errors.Is(err, textfile.ErrTooLarge) || (err == nil && textfile.IsBinary(step.After)):
		r.Skipped = append(r.Skipped, path)
		return
	case err != nil:
		r.Errors = append(r.Errors, err.Error())
		return
	case syntax.PastLimits(path, step.After):
		r.Skipped = append(r.Skipped, path) // though the other checks may still find something
	default:
		r.Checked++
	}
	findings, err := d.Introduced(step)
	if err != nil {
		r.Errors = append(r.Errors, path+": "+err.Error())
	}
	for _, finding := range findings {
		// A removed definition is found from both ends.
		if !slices.ContainsFunc(r.Findings, func(f diagnostic.Finding) bool { return f.Key() == finding.Key() && f.Line == finding.Line }) {
			r.Findings = append(r.Findings, finding)
		}
	}
}

// surveyed returns the files to check and, with a revision, their content in it.
func surveyed(
	ctx context.Context, s *session.Session, targets []string, revision string,
) (paths []string, before map[string][]byte, err error) {
	var files, folders []string
	for _, target := range targets {
		absolute := project.Resolve(project.Absolute(s.Project.Start, target))
		path, inside := project.Within(s.Project.Tree.Root, absolute)
		switch info, err := os.Stat(absolute); {
		case err != nil:
			return nil, nil, fmt.Errorf("cannot check %s: %w", target, errors.Unwrap(err))
		case !inside:
			return nil, nil, fmt.Errorf("%s is outside the project %s; run the command in its folder", target, s.Project.Tree.Root)
		case info.IsDir():
			folders = append(folders, path+"/")
		default:
			files = append(files, path)
		}
	}
	switch {
	case revision != "":
		paths, before, err = s.Project.Tree.ChangedSince(ctx, revision)
	case len(targets) == 0 || len(folders) > 0:
		paths, err = worktree.Files(ctx, s.Project.Tree.Root)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return len(targets) > 0 && !slices.Contains(files, path) &&
			!slices.ContainsFunc(folders, func(folder string) bool { return folder == "./" || strings.HasPrefix(path, folder) })
	})
	if revision == "" {
		paths = append(paths, files...) // a named file is checked even if it is ignored
	}
	slices.Sort(paths)
	return slices.Compact(paths), before, err
}
