package report

import (
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"chainguard/internal/base/linediff"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/verification"
)

const (
	maxTasksWithDiff = 5
	maxDiffFiles     = 20
	maxFileLines     = 200
	maxLineLength    = 300
)

// A fileDiff is what a task did to one file, as it was verified.
type fileDiff struct {
	Path  string
	Lines []diffLine

	// Unrun counts the blocks that no test ran, and Omitted the lines past the limit.
	Unrun, Omitted int

	// Missing says why there are no lines.
	Missing string
}

// A diffLine has a Kind of "added", "removed", "same" or "gap". Number is its line in the verified file, or 0.
type diffLine struct {
	Kind, Text string
	Number     int
	Unrun      bool
}

// diffOf returns the changed code of a loaded task, starting with the files that have unrun lines, and how many files it left out.
func diffOf(ctx context.Context, tree worktree.Tree, t *task.Task, verified *task.Verified) (files []fileDiff, omitted int) {
	spans := map[string][]verification.Span{}
	for _, span := range verified.Unrun {
		spans[span.Path] = append(spans[span.Path], span)
	}
	changes := slices.DeleteFunc(slices.Clone(t.Changes), func(change task.Change) bool {
		tested, known := verified.Versions[change.Path]
		return !known || tested == change.Origin
	})
	slices.SortStableFunc(changes, func(a, b task.Change) int { return min(len(spans[b.Path]), 1) - min(len(spans[a.Path]), 1) })
	for _, change := range changes[:min(len(changes), maxDiffFiles)] {
		file := fileDiff{Path: change.Path, Unrun: len(spans[change.Path])}
		var before, after string
		if before, after, file.Missing = textsOf(ctx, tree, change, verified.Versions[change.Path]); file.Missing == "" {
			file.fill(before, after, spans[change.Path])
		}
		files = append(files, file)
	}
	return files, len(changes) - len(files)
}

// textsOf returns both versions redacted, which keeps their line numbers, or else why they cannot be shown.
func textsOf(ctx context.Context, tree worktree.Tree, change task.Change, tested worktree.Version) (before, after, missing string) {
	old, kept := tree.Copy(change.Origin)
	if !kept {
		old, kept = tree.Recover(ctx, change.Path, change.Origin)
	}
	version, content := tree.Read(change.Path)
	after = string(textfile.Decode(content))
	switch {
	case redact.SecretFile(change.Path) || redact.SecretContent(change.Path, after):
		return "", "", "It may hold secrets."
	case version != tested:
		return "", "", "It has changed since it was verified."
	case !kept || (content == nil && version != worktree.Absent):
		return "", "", "It is binary or too large, or its earlier version is no longer stored."
	}
	return string(textfile.Decode(old)), tree.Redactor.Text(after), ""
}

func (f *fileDiff) fill(before, after string, unrun []verification.Span) {
	diff, err := udiff.ToUnifiedDiff("", "", before, linediff.Edits(before, after), udiff.DefaultContextLines)
	if err != nil {
		f.Missing = err.Error()
		return
	}
	kinds := map[udiff.OpKind]string{udiff.Insert: "added", udiff.Delete: "removed", udiff.Equal: "same"}
	for i, hunk := range diff.Hunks {
		if i > 0 {
			f.Lines = append(f.Lines, diffLine{Kind: "gap"})
		}
		number := hunk.ToLine
		for _, line := range hunk.Lines {
			shown := diffLine{Kind: kinds[line.Kind], Text: words.Clip(strings.TrimRight(line.Content, "\r\n"), maxLineLength)}
			if line.Kind != udiff.Delete {
				shown.Number = number
				shown.Unrun = slices.ContainsFunc(unrun, func(s verification.Span) bool { return s.StartLine <= number && number <= s.EndLine })
				number++
			}
			f.Lines = append(f.Lines, shown)
		}
	}
	// In a long diff, the lines that no test ran matter most.
	first := slices.IndexFunc(f.Lines, func(line diffLine) bool { return line.Unrun })
	start := max(0, min(first-maxFileLines/10, len(f.Lines)-maxFileLines))
	f.Omitted = max(0, len(f.Lines)-maxFileLines)
	f.Lines = f.Lines[start:min(len(f.Lines), start+maxFileLines)]
}
