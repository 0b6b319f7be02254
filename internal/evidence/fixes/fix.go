package fixes

import (
	"context"
	"slices"
	"strings"

	"chainguard/internal/base/redact"
	"chainguard/internal/base/sqlite"
	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/check/weaken"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
)

const (
	maxKept     = 10 // files copied at a failure
	maxFiles    = 3
	maxLines    = 3
	maxCommands = 3
	maxCommand  = 120
	maxFix      = 600
)

// changes returns those of the session's task, the latest first.
func (rec Recorder) changes() []task.Change {
	tasks, _ := task.AllOpen(rec.Session)
	t := task.In(tasks, rec.Tree.Root)
	if t == nil || t.Load(rec.Session) != nil {
		return nil
	}
	slices.SortStableFunc(t.Changes, func(a, b task.Change) int { return b.At.Compare(a.At) })
	return t.Changes
}

// keepVersions notes the task's files at a failure, so that the fix can be separated from the work before it.
func (rec Recorder) keepVersions() map[string]worktree.Version {
	versions := map[string]worktree.Version{}
	for i, change := range rec.changes() {
		versions[change.Path] = change.Latest
		if i < maxKept {
			version, content := rec.Tree.Read(change.Path)
			rec.Tree.Keep(change.Path, version, content)
		}
	}
	return versions
}

// fix stores what has changed since an error as its fix. One that went away by
// itself has none, and neither has one that was silenced.
func (rec Recorder) fix(ctx context.Context, r Record) sqlite.Op {
	var edits []string
	var compared []weaken.File
	files := lines(r.files)
	for _, change := range rec.changes() {
		then, known := r.versions[change.Path]
		if !known {
			then = change.Origin
		}
		if then == change.Latest || !change.Certain || !filekind.IsCode(change.Path) || filekind.IsLock(change.Path) {
			continue
		}
		edit := change.Path
		if len(edits) < maxFiles {
			edit = rec.describe(change.Path, then)
		}
		edits = append(edits, edit)
		files = append(files, change.Path)
		if before, known := rec.Tree.Copy(then); known && len(compared) < maxKept {
			_, after := rec.Tree.Read(change.Path)
			compared = append(compared, weaken.File{Path: change.Path, Before: before, After: after})
		}
	}
	var parts []string
	for _, command := range lines(r.commands) {
		parts = append(parts, "ran `"+command+"`")
	}
	if len(edits) > 0 {
		parts = append([]string{words.Some(edits, maxFiles, "; ")}, parts...)
	}
	if weakened, _ := weaken.Examine(ctx, compared, nil); len(weakened) > 0 {
		parts = nil
	}
	return sqlite.Do("UPDATE errors SET awaits = '', versions = '{}', commands = '', files = ?, fix = ? WHERE id = ?",
		strings.Join(files, "\n"), tidy(rec.Session.Project.Secrets(), strings.Join(parts, "; "), maxFix), r.id)
}

// describe quotes the first lines in which a file differs from an earlier version.
func (rec Recorder) describe(path string, then worktree.Version) string {
	now, content := rec.Tree.Read(path)
	earlier, known := rec.Tree.Copy(then)
	switch {
	case now == worktree.Absent:
		return "deleted " + path
	case then == worktree.Absent:
		return "created " + path
	case !known || content == nil || redact.SecretContent(path, string(content)):
		return "changed " + path
	}
	secrets := rec.Session.Project.Secrets()
	before := secrets.Hide(string(textfile.Decode(earlier)))
	after := rec.Session.Project.Redact(string(textfile.Decode(content)))
	switch removed, added := linesOnlyIn(before, after), linesOnlyIn(after, before); {
	case removed != "" && added != "":
		return "in " + path + ", " + removed + " became " + added
	case added != "":
		return "in " + path + ", added " + added
	case removed != "":
		return "in " + path + ", removed " + removed
	}
	return "changed " + path
}

func linesOnlyIn(text, other string) string {
	counts := map[string]int{}
	for line := range strings.Lines(other) {
		counts[strings.TrimSpace(line)]++
	}
	var only []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if counts[line]--; counts[line] < 0 && line != "" {
			only = append(only, "`"+words.Line(line, 80)+"`")
		}
	}
	return words.Some(only, maxLines, " ")
}
