package lookback

import (
	"context"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/instinct"
)

const (
	recentCommits = "100"

	// maxFilesPerCommit leaves out a commit that imports or reformats a whole tree.
	maxFilesPerCommit = 1000
)

// A CommitFiring is a past commit that a rule would have fired on, and the first place in it.
type CommitFiring struct {
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	Subject string    `json:"subject"`
	Path    string    `json:"path"`
	Line    int       `json:"line,omitempty"`
	Text    string    `json:"text,omitempty"`
}

// inCommits judges the latest commits of the branch, newest first. A merge counts
// as one change, as its pull request did. The commits judged before ctx ends are returned.
func inCommits(ctx context.Context, p *project.Project, rule rules.Rule) (firings []CommitFiring, tried int, err error) {
	log, err := p.Tree.Ask(ctx, "log", "--first-parent", "--min-parents=1", "--no-show-signature", "-n", recentCommits, "--format=%H %cI %s", "--")
	if err != nil {
		return nil, 0, nil // there is no commit yet, or no git
	}
	for line := range strings.Lines(log) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		files, err := commitFiles(ctx, p.Tree, fields[0], rule.Spec())
		if ctx.Err() != nil {
			break
		} else if err != nil {
			return firings, tried, err
		} else if len(files) > maxFilesPerCommit {
			continue
		}
		tried++
		if firing, fires := firstPlace(ctx, p, rule, files); fires {
			firing.At, _ = time.Parse(time.RFC3339, fields[1]) // git's own format
			firing.Commit, firing.Subject = fields[0][:10], words.Line(p.Redact(fields[2]), 100)
			firings = append(firings, firing)
		}
	}
	return firings, tried, nil
}

func firstPlace(ctx context.Context, p *project.Project, rule rules.Rule, files []breach.File) (CommitFiring, bool) {
	spec := rule.Spec()
	// A file that cannot be judged is not a firing.
	if lines, _ := spec.AddedLines(ctx, files, strings.Clone); len(lines) > 0 {
		return CommitFiring{Path: lines[0].Path, Line: lines[0].Number, Text: lines[0].Excerpt(p.Redact)}, true
	}
	if paths := spec.Unaccompanied(files); len(paths) > 0 {
		return CommitFiring{Path: paths[0]}, true
	}
	if due := spec.Concerned(files); rule.Kind() == instinct.MustPass && len(due) > 0 {
		return CommitFiring{Path: due[0].Path}, true
	}
	return CommitFiring{}, false
}

// commitFiles returns nothing for a commit that does not concern the rule.
func commitFiles(ctx context.Context, tree worktree.Tree, commit string, spec breach.Spec) (files []breach.File, err error) {
	listing, err := tree.Ask(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", commit+"^", commit)
	paths := strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
	if err != nil || !slices.ContainsFunc(paths, spec.Covers) {
		return nil, err
	} else if len(paths) > maxFilesPerCommit {
		return make([]breach.File, len(paths)), nil
	}
	before, err := tree.ContentIn(ctx, commit+"^", paths...)
	if err != nil {
		return nil, err
	}
	after, err := tree.ContentIn(ctx, commit, paths...)
	for _, path := range paths {
		old, existed := before[path]
		now, exists := after[path]
		content := breach.Content{Before: old, Created: !existed, Deleted: !exists}
		if worktree.Checkable(now) {
			content.After = now
		}
		files = append(files, breach.File{Path: path, Judged: true, Read: func() breach.Content { return content }})
	}
	return files, err
}
