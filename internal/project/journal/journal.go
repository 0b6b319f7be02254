// Package journal records each change to a file, with the copies before and after it, so that it can be reverted.
// It is a set of files that only grow, so that neither a locked database nor a kill can hide a record.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/copies"
	"chainguard/internal/project/worktree"
)

// A Kind says what a record is about.
type Kind string

// The kinds of record.
const (
	// Changed is what changed during a tool call.
	Changed Kind = "changed"
	// Announced is what a call is about to discard. The call may never run. Once it has, its Changed record says what it did.
	Announced Kind = "announced"
	// Undone and Redone are written before the first file is touched, and Completed, with the same ID, after the last.
	// The steps of a Completed record are those that were not carried out.
	Undone    Kind = "undone"
	Redone    Kind = "redone"
	Completed Kind = "completed"
)

// An Author says how sure it is that the agent made a change.
type Author string

// The authors. A step of an undo has none, or Doubtful if it reverts such a change.
const (
	// Made means that the call named the file.
	Made Author = "made"
	// Seen means that the file changed while a command ran that may have written it.
	Seen Author = "seen"
	// Doubtful means that it changed while nothing ran that is expected to write it, such as a test run.
	Doubtful Author = "doubtful"
)

// A Loss says whose uncommitted content a step discarded.
type Loss string

// The losses. The zero value is none.
const (
	AgentsWork Loss = "agent"
	UsersWork  Loss = "user"
)

// A Record is one call, undo or redo.
type Record struct {
	Kind    Kind      `json:"kind"`
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Call    string    `json:"call,omitempty"`
	Session string    `json:"session,omitempty"`

	// Task is empty if the call came before its task was opened.
	Task string `json:"task,omitempty"`

	// Root is the worktree that the call worked in, and Home that of its session.
	Root string `json:"root,omitempty"`
	Home string `json:"home,omitempty"`

	Steps []Step `json:"steps,omitempty"`
}

// A Step is one change to one file. Its paths are absolute.
type Step struct {
	Path   string      `json:"path"`
	Before copies.File `json:"before,omitzero"`
	After  copies.File `json:"after,omitzero"`

	// Blob, if set, is the file in git that stands in for a copy of Before, as COMMIT:PATH.
	// Before then has no mode, and its version may be that of other line ends.
	Blob string `json:"blob,omitempty"`

	// From is the path that the file was moved from.
	From string `json:"from,omitempty"`

	// NewFolders is how many folders above a new file did not exist either. It is -1 if that is unknown.
	NewFolders int `json:"new_folders,omitempty"`

	Author Author `json:"author,omitempty"`
	Loss   Loss   `json:"loss,omitempty"`

	// Aside is set for a loss that is no change to the task's worktree, such as a dropped stash. Only a redo reverts it.
	Aside bool `json:"aside,omitempty"`

	// Stash is the commit of the stash that an announced step would drop. Reverting such a step applies the stash.
	Stash string `json:"stash,omitempty"`

	// Expected is the git object that an announced step would put in the file's place.
	Expected string `json:"expected,omitempty"`

	// Reverts holds the IDs of the records whose steps for this path it reverts.
	Reverts []string `json:"reverts,omitempty"`
}

// MissingFolders returns how many of the folders above a path do not exist.
func MissingFolders(path string) (count int) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir) && !textfile.IsDir(dir); dir = filepath.Dir(dir) {
		count++
	}
	return count
}

// Pending is what the hook before a call leaves for the hook after it.
type Pending struct {
	// Steps have the state of the files that the call names or may discard. After is not known yet.
	Steps []Step `json:"steps,omitempty"`

	// Folders are those that the call names.
	Folders []string `json:"folders,omitempty"`
}

// A Log is a project's journal, with one file for each day.
type Log struct {
	Store copies.Store

	dir, project string
}

// Of returns a project's journal.
func Of(p *project.Project) Log {
	return Log{Store: copies.In(p.Tree.StateDir), dir: filepath.Join(p.Tree.StateDir, "undo", "journal"), project: p.Identity()}
}

// withPaths returns the record with each path converted.
func (r Record) withPaths(convert func(string) string) Record {
	r.Steps = slices.Clone(r.Steps)
	paths := []*string{&r.Root, &r.Home}
	for i := range r.Steps {
		paths = append(paths, &r.Steps[i].Path, &r.Steps[i].From)
	}
	for _, path := range paths {
		if *path != "" {
			*path = convert(*path)
		}
	}
	return r
}

// Paths in the project are stored relative to it, so that they survive a move of its folder.
func (l Log) stored(path string) string {
	if relative, inside := project.Within(l.project, path); inside {
		return relative
	}
	return path
}

func (l Log) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.project, filepath.FromSlash(path))
}

// Append adds a record with one write, so that parallel hooks need no lock.
func (l Log) Append(record Record) error {
	encoded, err := json.Marshal(record.withPaths(l.stored))
	if err != nil {
		return err
	}
	path := filepath.Join(l.dir, time.Now().UTC().Format(time.DateOnly))
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(l.dir, 0o700) == nil {
		file, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	// The line end comes first, to separate the record from one that a kill or a full disk has cut off.
	_, err = file.Write(append([]byte{'\n'}, encoded...))
	return errors.Join(err, file.Close())
}

// Records returns all records, oldest first.
func (l Log) Records() ([]Record, error) { return l.read("") }

// About returns the records that may have a step for path, oldest first.
func (l Log) About(path string) ([]Record, error) {
	quoted, err := json.Marshal(l.stored(path))
	if err != nil {
		return nil, err
	}
	return l.read(string(quoted))
}

func (l Log) read(containing string) ([]Record, error) {
	days, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []Record
	wanted := []byte(containing)
	for _, day := range days {
		text, err := os.ReadFile(filepath.Join(l.dir, day.Name()))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range bytes.Lines(text) {
			var record Record
			if bytes.Contains(line, wanted) && json.Unmarshal(line, &record) == nil {
				records = append(records, record.withPaths(l.absolute))
			}
		}
	}
	return records, nil
}

// LockPath is the file that an undo locks and then touches.
func (l Log) LockPath() string { return filepath.Join(filepath.Dir(l.dir), "lock") }

// RestoredSince returns the versions that an undo or a redo has written since a moment, by path.
func (l Log) RestoredSince(moment time.Time) map[string]worktree.Version {
	const coarsestClock = 2 * time.Second
	if info, err := os.Stat(l.LockPath()); err != nil || info.ModTime().Before(moment.Add(-coarsestClock)) {
		return nil
	}
	restored := map[string]worktree.Version{}
	records, _ := l.read(`"reverts"`) // without them, the changes count as the call's
	for _, record := range records {
		for _, step := range record.Steps {
			if len(step.Reverts) > 0 && record.At.After(moment) {
				restored[step.Path] = step.After.Version
			}
		}
	}
	return restored
}

// Needed returns when each version was last recorded.
func (l Log) Needed() (map[worktree.Version]time.Time, error) {
	records, err := l.Records()
	needed := map[worktree.Version]time.Time{}
	for _, record := range records {
		for _, step := range record.Steps {
			needed[step.Before.Version] = record.At
			needed[step.After.Version] = record.At
		}
	}
	return needed, err
}

// Forget deletes the records of the days before cutoff, and of the oldest days that do not fit in maxBytes.
// It returns the size that is left.
func (l Log) Forget(cutoff time.Time, maxBytes int64) (size int64) {
	days, _ := os.ReadDir(l.dir) // there may be none yet
	for _, day := range slices.Backward(days) {
		if day.Name() < cutoff.UTC().Format(time.DateOnly) || size > maxBytes {
			_ = os.Remove(filepath.Join(l.dir, day.Name())) // the next prune tries again
		} else if info, err := day.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}
