package keep

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

// An Outcome is what is known about a call that has ended.
type Outcome struct {
	// Late is set if the call's own end was not seen, so that the user may have changed files since.
	Late bool

	Command string
	Script  shell.Script

	// Rewrites is set for a script, a formatter or the like.
	Rewrites bool

	// Before and After are nil unless the call's worktree was scanned.
	Before, After *worktree.Snapshot

	// Differences are all that the scan found.
	Differences []worktree.Difference

	// Likely has the absolute paths of the changes that neither git nor another session brought,
	// and says for each whether the call is a likelier cause than the user.
	Likely map[string]bool
}

type recorder struct {
	session *session.Session
	call    *session.Call
	outcome Outcome
	log     journal.Log

	// restored holds what an undo has written during the call, which is not the call's change.
	restored map[string]worktree.Version

	steps       []journal.Step
	copiedBytes int
	err         error
}

// After writes the call's changes to the journal. For a job that goes on, the present becomes the new starting point.
// It returns the versions that an undo has written meanwhile, by absolute path.
func After(s *session.Session, call *session.Call, outcome Outcome) (restored map[string]worktree.Version, err error) {
	r := &recorder{session: s, call: call, outcome: outcome, log: journal.Of(s.Project)}
	if call.Shell {
		r.restored = r.log.RestoredSince(call.Started)
	}
	// What an overtaken call changed was recorded when the next one began.
	if call.Undo == nil || (outcome.Late && call.Overtaken) {
		return r.restored, nil
	}
	named := map[string]bool{}
	for i, step := range call.Undo.Steps {
		if step.Author == journal.Doubtful && r.scanCovers(step.Path) {
			continue
		}
		named[step.Path] = true
		if step.Before.Unread() && step.Before.Unchanged(step.Path) {
			continue
		}
		limit := int64(copies.RoutineLimit)
		if step.Loss != "" {
			limit = copies.Limit
		}
		now := r.add(step, limit)
		if !outcome.Late || call.Job != "" {
			call.Undo.Steps[i] = journal.Step{Path: step.Path, Before: now, Aside: step.Aside}
			if step.Author == journal.Doubtful {
				call.Undo.Steps[i].Author = journal.Doubtful
			}
		}
	}
	if outcome.After != nil {
		r.addScanned(named)
	}
	r.findMoves()
	return r.restored, explain(errors.Join(r.err, r.write()))
}

// Replaced corrects the content that an edit started from, because the user may save the file while the client waits for permission.
func Replaced(s *session.Session, call *session.Call, path string, content []byte) error {
	index := slices.IndexFunc(pending(call).Steps, func(step journal.Step) bool { return step.Path == path })
	if index < 0 {
		return nil
	}
	step := &call.Undo.Steps[index]
	store := copies.In(s.Project.Tree.StateDir)
	if worktree.VersionOf(content) == step.Before.Version || !step.Before.Exists() {
		return nil
	}
	kept, err := store.Read(step.Before.Version)
	if err != nil || sameText(kept, content) {
		return nil //nolint:nilerr // without a copy there is nothing to correct
	}
	if crlf := []byte("\r\n"); bytes.Contains(kept, crlf) && !bytes.Contains(content, crlf) {
		content = bytes.ReplaceAll(content, []byte("\n"), crlf)
	}
	step.Before.Version = worktree.VersionOf(content)
	return explain(store.Add(step.Before.Version, content))
}

// add completes a step from the file as it is now, and returns that state.
func (r *recorder) add(step journal.Step, limit int64) copies.File {
	if len(r.steps) >= maxFiles || r.copiedBytes > maxBytes {
		limit = -1
	}
	var content []byte
	step.After, content = copies.Look(step.Path, limit)
	if step.After == step.Before || r.restored[step.Path] == step.After.Version {
		return step.After
	}
	if content != nil {
		r.copiedBytes += len(content)
		if err := r.log.Store.Add(step.After.Version, content); err != nil {
			r.err = err
		}
	}
	step.Author = r.authorOf(step, content)
	if r.outcome.Late {
		step.Loss = "" // the call may have been declined, and the change be the user's
	}
	r.steps = append(r.steps, step)
	return step.After
}

// scanCovers reports whether the scan accounts for a file, which git then does not ignore.
func (r *recorder) scanCovers(path string) bool {
	if r.outcome.After == nil {
		return true
	}
	file, _ := project.Within(r.call.Root, path)
	_, listed := r.outcome.After.Entries()[file]
	return listed || slices.ContainsFunc(r.outcome.Differences, func(d worktree.Difference) bool { return d.Path == file })
}

func (r *recorder) addScanned(named map[string]bool) {
	tree := r.session.Project.TreeAt(r.call.Root)
	before := r.outcome.Before.Entries()
	after := r.outcome.After.Entries()
	versions := r.earlierVersions(tree, before, after)
	for _, path := range slices.Sorted(maps.Keys(versions)) {
		step := journal.Step{Path: tree.Abs(path), Before: copies.File{Version: versions[path]}}
		entry, wasListed := before[path]
		commit, inside := r.outcome.Before.CommitOf(path)
		switch {
		case named[step.Path]:
			continue
		case !step.Before.Exists():
			step.NewFolders = -1
		case wasListed:
			step.Before.Mode = copies.ModeOf(entry.Mode)
		case commit != "":
			step.Blob = commit + ":" + inside
		}
		r.add(step, copies.RoutineLimit)
	}
}

// earlierVersions returns the version before the call of each file that the call may have changed.
// That includes changes of a mode or of line ends, which are no differences for a scan.
func (r *recorder) earlierVersions(tree worktree.Tree, before, after map[string]worktree.Entry) map[string]worktree.Version {
	versions := map[string]worktree.Version{}
	for path, now := range after {
		earlier, wasListed := before[path]
		commit, _ := r.outcome.Before.CommitOf(path)
		commitNow, _ := r.outcome.After.CommitOf(path)
		switch {
		case wasListed && earlier.Mode != now.Mode && earlier.Mode != 0:
			versions[path] = earlier.Version
		case !wasListed && commit != "" && commit == commitNow && now.Touched.After(r.call.Started):
			versions[path] = worktree.Unknown
		}
	}
	for _, d := range r.outcome.Differences {
		delete(versions, d.Path)
		if _, own := r.outcome.Likely[tree.Abs(d.Path)]; own {
			versions[d.Path] = d.Before
		}
	}
	return versions
}

// findMoves notes where a file's content came from, so that the user's work stays theirs under a new name.
func (r *recorder) findMoves() {
	removed := map[worktree.Version]string{}
	for _, step := range r.steps {
		if !step.After.Exists() {
			removed[step.Before.Version] = step.Path
		}
	}
	for i, step := range r.steps {
		if step.After.Exists() {
			r.steps[i].From = removed[step.After.Version]
		}
	}
}

// write appends one record for each worktree.
func (r *recorder) write() error {
	if len(r.steps) == 0 {
		return nil
	}
	s := r.session
	byRoot := map[string][]journal.Step{}
	for _, step := range r.steps {
		root := s.Project.Tree.Root
		if tree, _, inside := s.Project.Locate(step.Path); inside && !step.Aside {
			root = tree.Root
		}
		byRoot[root] = append(byRoot[root], step)
	}
	tasks, _ := task.AllOpen(s) // without an id, the record's time tells its task
	var errs []error
	for root, steps := range byRoot {
		record := journal.Record{Kind: journal.Changed, ID: newID(), At: time.Now(), Session: s.ID, Root: root, Home: s.Project.Tree.Root,
			Steps: steps}
		if !r.outcome.Late {
			record.Call = r.call.ID
		}
		if t := task.In(tasks, root); t != nil {
			record.Task = t.ID
		}
		errs = append(errs, r.log.Append(record))
	}
	return errors.Join(errs...)
}

func (r *recorder) inNamedFolder(path string) bool {
	return slices.ContainsFunc(r.call.Undo.Folders, func(folder string) bool { return project.IsWithin(folder, path) })
}

// Unreported returns, without storing them, the records of the named files of calls that have not been seen to end.
func Unreported(s *session.Session) []journal.Record {
	var records []journal.Record
	for _, call := range s.Calls.All() {
		record := journal.Record{Kind: journal.Changed, ID: call.ID, At: call.Started, Session: call.Session}
		for _, step := range pending(call).Steps {
			tree, _, inside := s.Project.Locate(step.Path)
			if inside && !step.Aside && !call.Overtaken && !step.Before.Unchanged(step.Path) {
				step.After, _ = copies.Look(step.Path, copies.Limit)
				step.Author = journal.Doubtful
				step.Loss = ""
				record.Root = tree.Root
				record.Steps = append(record.Steps, step)
			}
		}
		if len(record.Steps) > 0 {
			records = append(records, record)
		}
	}
	return records
}
