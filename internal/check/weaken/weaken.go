// Package weaken compares files before and after a task, and finds what makes a
// passing run prove less: tests deleted, skipped or emptied, a changed way of
// running them, and silenced checkers. It keeps no state and reads no file.
package weaken

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/worktree"
)

// A Kind is one way to weaken the checks.
type Kind string

// The kinds of finding.
const (
	Deleted     Kind = "deleted"
	Skipped     Kind = "skipped"
	Narrowed    Kind = "narrowed"
	Assertions  Kind = "assertions"
	Runner      Kind = "runner"
	Suppression Kind = "suppression"
)

// A File is one changed file. A side on which it does not exist is nil.
type File struct {
	Path          string
	Before, After []byte
}

// A Finding groups the cases of one kind in one file.
type Finding struct {
	Kind Kind
	Path string

	// Line is that of the first case in the present file, or 0.
	Line int

	// Subjects name the cases, in words that later edits do not change.
	Subjects []string

	// Listed is set for what is only shown to the reviewer, because it cannot be told from ordinary upkeep.
	Listed bool
}

// Key identifies a finding. It changes only when the cases change.
func (f Finding) Key() string {
	return string(f.Kind) + "\x00" + f.Path + "\x00" + strings.Join(slices.Sorted(slices.Values(f.Subjects)), "\x00")
}

func (f Finding) String() string {
	place, count := f.Path, len(f.Subjects)
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	if f.Listed && f.Kind == Suppression {
		return place + ": " + words.Some(f.Subjects, 4, "; ")
	}
	what := map[Kind]string{
		Deleted:     words.Count(count, "test") + " deleted",
		Skipped:     words.Count(count, "test") + " newly skipped",
		Narrowed:    "the run is narrowed to " + words.Count(count, "test"),
		Assertions:  "assertions weakened in " + words.Count(count, "test"),
		Runner:      "the way checks run changed",
		Suppression: words.Count(count, "new suppression"),
	}[f.Kind]
	if f.Listed && f.Kind == Assertions {
		what = "assertions changed in " + words.Count(count, "test")
	}
	return place + ": " + what + ": " + words.Some(slices.Compact(slices.Clone(f.Subjects)), 4, "; ")
}

// A report gathers cases into findings.
type report []Finding

func (r *report) add(kind Kind, file string, line int, subject string, listed bool) {
	subject = words.Line(subject, 200)
	if i := slices.IndexFunc(*r, func(f Finding) bool { return f.Kind == kind && f.Path == file && f.Listed == listed }); i >= 0 {
		(*r)[i].Subjects = append((*r)[i].Subjects, subject)
		return
	}
	*r = append(*r, Finding{Kind: kind, Path: file, Line: line, Subjects: []string{subject}, Listed: listed})
}

// A revision is a File as clean text.
type revision struct{ path, before, after string }

// Compare returns what a change weakens. It is [Examine] without what is only listed.
func Compare(ctx context.Context, files []File, commands []string, secrets ...string) ([]Finding, error) {
	found, err := Examine(ctx, files, commands, secrets...)
	return slices.DeleteFunc(found, func(f Finding) bool { return f.Listed }), err
}

// Examine looks at all of a task's files together, so that a test does not count as deleted if it moved or its
// code went with it. commands are the task's test commands. No finding quotes one of the secrets.
func Examine(ctx context.Context, files []File, commands []string, secrets ...string) ([]Finding, error) {
	var revisions []revision
	gone := &removals{ctx: ctx}
	for _, file := range files {
		r := revision{file.Path, clean(file.Before), clean(file.After)}
		if isExempt(r) {
			continue
		}
		gone.add(r)
		if !mayContainTests(r) && !mayConfigure(r.path, commands) && !suppressionsMayDiffer(r) {
			continue
		}
		// A stored baseline is redacted, so the other side must be too.
		known := redact.Known(secrets)
		r.before = redact.Text(known.Hide(r.before))
		r.after = redact.Text(known.Hide(r.after))
		revisions = append(revisions, r)
	}
	var found report
	if err := compareTests(ctx, revisions, gone, &found); err != nil {
		return nil, err
	}
	newTools := slices.ContainsFunc(files, func(f File) bool { return filekind.IsLock(f.Path) })
	compareSettings(revisions, commands, newTools, &found)
	if err := compareSuppressions(ctx, revisions, &found); err != nil {
		return nil, err
	}
	found.settleDoubts()
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Path, b.Path) })
	return found, nil
}

func clean(content []byte) string {
	return string(bytes.ReplaceAll(textfile.Decode(content), []byte("\r\n"), []byte("\n")))
}

// isExempt reports whether a file is third-party, generated or test data.
func isExempt(r revision) bool {
	for folder := range strings.SplitSeq(path.Dir(r.path), "/") {
		if slices.Contains([]string{"third_party", "testdata", "fixtures", "__fixtures__", "dist"}, folder) {
			return true
		}
	}
	text := cmp.Or(r.before, r.after)
	head := strings.ToLower(text[:min(len(text), 500)])
	return worktree.IsArtefact(r.path) || languages.InDependencyDir(r.path) ||
		languages.IsGenerated(r.path) || strings.Contains(r.path, ".gen.") ||
		words.ContainsAny(head, "do not edit", "@generated", "<auto-generated")
}

// A bag counts texts.
type bag map[string]int

func bagOf(texts []string) bag {
	b := bag{}
	for _, text := range texts {
		b[text]++
	}
	return b
}

// take removes one text, if there is one.
func (b bag) take(text string) bool {
	if b[text] == 0 {
		return false
	}
	b[text]--
	return true
}

// without returns the items of a that have no match in b.
func without[Item any](a, b []Item, key func(Item) string) []Item {
	unmatched := bag{}
	for _, item := range b {
		unmatched[key(item)]++
	}
	return slices.DeleteFunc(slices.Clone(a), func(item Item) bool { return unmatched.take(key(item)) })
}

// similarity is Dice's coefficient, from 0 to 1.
func similarity(a, b bag) float64 {
	shared, total := 0, 0
	for text, count := range a {
		shared = shared + min(count, b[text])
		total = total + count
	}
	for _, count := range b {
		total += count
	}
	return float64(2*shared) / float64(max(total, 1))
}
