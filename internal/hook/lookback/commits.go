package lookback

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/breach"
	"chainguard/internal/rules/jsregexp"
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
func inCommits(ctx context.Context, p *project.Project, rule rules.Rule) (firings []CommitFiring, tried int) {
	// Without git or a commit there is nothing to try.
	log, _ := p.Tree.Ask(ctx, "log", "--first-parent", "-m", "--min-parents=1", "--no-show-signature", "-n", recentCommits,
		"-z", "--name-status", "--no-renames", "--format=%x01%H %cI %s", "--")
	for _, entry := range strings.Split(log, "\x01")[1:] {
		records := strings.Split(entry, "\x00")
		header := strings.SplitN(records[0], " ", 3)
		if len(header) < 3 || len(records) > 2*maxFilesPerCommit {
			continue
		}
		files := commitFiles(ctx, p.Tree, header[0], records[1:])
		var firing CommitFiring
		fires := mayFire(ctx, p.Tree, header[0], rule.Spec(), files)
		if fires {
			firing, fires = firstPlace(ctx, p, rule, files)
		}
		if ctx.Err() != nil {
			break
		}
		if tried++; fires {
			firing.At, _ = time.Parse(time.RFC3339, header[1]) // git's own format
			firing.Commit, firing.Subject = header[0][:10], words.Line(p.Redact(header[2]), 100)
			firings = append(firings, firing)
		}
	}
	return firings, tried
}

// mayFire spares reading the files of a commit whose added lines cannot match.
func mayFire(ctx context.Context, tree worktree.Tree, commit string, spec breach.Spec, files []breach.File) bool {
	if !slices.ContainsFunc(files, func(file breach.File) bool { return spec.Covers(file.Path) }) {
		return false
	} else if len(spec.Forbid) == 0 {
		return true
	}
	patch, _ := tree.Ask(ctx, "diff-tree", "-r", "-U0", "--no-renames", commit+"^", commit) // a clone may lack some content
	var added strings.Builder
	for line := range strings.Lines(patch) {
		if line[0] == '+' {
			added.WriteString(line[1:])
		}
	}
	return patch == "" || jsregexp.NewHaystack(added.String()).Passes(jsregexp.FilterOf(spec.Forbid...))
}

func firstPlace(ctx context.Context, p *project.Project, rule rules.Rule, files []breach.File) (CommitFiring, bool) {
	spec := rule.Spec()
	if n := slices.IndexFunc(files, func(file breach.File) bool { return spec.Covers(file.Path) }); n >= 0 && rule.MustPass != "" {
		return CommitFiring{Path: files[n].Path}, true
	}
	// A file that cannot be judged is not a firing.
	if lines, _ := spec.AddedLines(ctx, files, strings.Clone); len(lines) > 0 {
		return CommitFiring{Path: lines[0].Path, Line: lines[0].Number, Text: lines[0].Excerpt(p.Redact)}, true
	}
	if paths := spec.Unaccompanied(files); len(paths) > 0 {
		return CommitFiring{Path: paths[0]}, true
	}
	return CommitFiring{}, false
}

// commitFiles reads records that give a status and then a path. The contents are fetched together, on first use.
func commitFiles(ctx context.Context, tree worktree.Tree, commit string, records []string) (files []breach.File) {
	var paths []string
	contentIn := func(commit string) func() map[string][]byte {
		return sync.OnceValue(func() map[string][]byte {
			contents, _ := tree.ContentIn(ctx, commit, paths...) // what is missing is not judged
			maps.DeleteFunc(contents, func(_ string, content []byte) bool { return !worktree.Checkable(content) })
			return contents
		})
	}
	before, after := contentIn(commit+"^"), contentIn(commit)
	for pair := range slices.Chunk(records, 2) {
		if len(pair) < 2 {
			break
		}
		status, path := strings.TrimSpace(pair[0]), pair[1]
		paths = append(paths, path)
		files = append(files, breach.File{Path: path, Judged: true, Read: func() breach.Content {
			return breach.Content{Before: before()[path], After: after()[path], Created: status == "A", Deleted: status == "D"}
		}})
	}
	return files
}
