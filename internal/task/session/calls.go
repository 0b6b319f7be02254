package session

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/journal"
	"chainguard/internal/project/worktree"
)

// A call that was refused at the client's prompt never reports back. Its record
// stops counting as running after the client's maximum command time, but is
// kept for longer, since the user may take hours to answer.
const (
	maxRunTime = 15 * time.Minute
	maxJobTime = 24 * time.Hour
)

// A Call is what the hook before a tool call leaves for the hook after it, for
// the server and for other sessions. It is a file, so it is visible even while the database is locked.
type Call struct {
	ID      string    `json:"id"`
	Session string    `json:"session"`
	Agent   string    `json:"agent,omitempty"`
	Shell   bool      `json:"shell,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`

	// Dir is the folder that it started in.
	Dir string `json:"dir,omitempty"`

	// Prompt identifies the turn. Overtaken is set once the same agent has begun another call.
	Prompt    string `json:"prompt,omitempty"`
	Overtaken bool   `json:"overtaken,omitempty"`

	Intent

	// Job names the background job that the call left running.
	Job string `json:"job,omitempty"`

	// Files holds the versions of the files that the call names, by absolute path.
	Files map[string]worktree.Version `json:"files,omitempty"`

	// Root is the worktree in which the call may write anywhere, and Snapshot its state before.
	Root     string `json:"root,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`

	// Watched holds the versions of protected files there, by their path in it.
	Watched map[string]worktree.Version `json:"watched,omitempty"`

	// Config is the project's config before the call, as project.SealConfig gives it.
	Config string `json:"config,omitempty"`

	// Undo is what the journal needs to record the call's changes.
	Undo *journal.Pending `json:"undo,omitempty"`

	// Asked holds the hashes of what the user was asked about this call.
	Asked []string `json:"asked,omitempty"`

	// Mark, if set, is in the environment of the command that they were asked about.
	Mark string `json:"mark,omitempty"`
}

// Detached is the Job of a command that left a process running by itself.
const Detached = "&"

// An Intent is what a call may do to files that it does not name. It stands in for the command, which is not stored.
type Intent struct {
	// Rewrites is set for a script, a formatter or the like, and not for a build, a test run or an install.
	Rewrites bool `json:"rewrites,omitempty"`

	// Installs is set if a package manager may add to a manifest.
	Installs bool `json:"installs,omitempty"`

	// RunsGit is set if git may change files, and Merges if it does so by merging or cherry-picking.
	RunsGit bool `json:"runs_git,omitempty"`
	Merges  bool `json:"merges,omitempty"`

	// Verifies is set if it starts `chainguard verify`.
	Verifies bool `json:"verifies,omitempty"`

	// Mentions holds the file names that a background job's command or script has in its text.
	Mentions []string `json:"mentions,omitempty"`
}

// Running reports whether the call or its job may still be running.
func (c *Call) Running() bool {
	return c.Ended.IsZero() && (c.Job != "" || time.Since(c.Started) < maxRunTime)
}

// AwaitsAnswer reports whether a command needed the user's approval and has not been seen to run.
func (c *Call) AwaitsAnswer() bool { return c.Shell && len(c.Asked) > 0 && c.Job == "" }

// A CallLog stores the calls of all of a project's sessions, one file each.
type CallLog struct{ tree *worktree.Tree }

func (l CallLog) dir() string { return filepath.Join(l.tree.StateDir, "calls") }

func (l CallLog) path(id string) string {
	return filepath.Join(l.dir(), string(worktree.VersionOf([]byte(id)))+".json")
}

// Save records a call.
func (l CallLog) Save(call *Call) error {
	encoded, err := json.Marshal(call)
	if err != nil {
		return err
	}
	return textfile.Write(l.path(call.ID), encoded, 0o600)
}

// Get returns the record of a tool_use_id, or nil.
func (l CallLog) Get(id string) *Call {
	if call := readCall(l.path(id)); call != nil && call.Ended.IsZero() {
		return call
	}
	return nil
}

func readCall(path string) *Call {
	encoded, err := os.ReadFile(path)
	call := &Call{}
	if err != nil || json.Unmarshal(encoded, call) != nil {
		return nil
	}
	return call
}

// All returns the project's recorded calls, oldest first, and drops those
// that can no longer matter.
func (l CallLog) All() []*Call {
	files, _ := os.ReadDir(l.dir())
	var calls []*Call
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".json") {
			continue
		}
		switch call := readCall(filepath.Join(l.dir(), file.Name())); {
		case call == nil:
		case time.Since(call.Started) > maxJobTime || (!call.Ended.IsZero() && time.Since(call.Ended) > maxRunTime):
			l.remove(call)
		default:
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b *Call) int { return a.Started.Compare(b.Started) })
	var needed []*Call
	for _, call := range calls {
		if call.Ended.IsZero() || call.showsOverlap(calls) {
			needed = append(needed, call)
		} else {
			l.remove(call)
		}
	}
	return needed
}

// showsOverlap reports whether an ended call overlapped one that is still
// running, and no later call of its session shows the same overlap.
func (c *Call) showsOverlap(calls []*Call) bool {
	return slices.ContainsFunc(calls, func(other *Call) bool { return other.Running() && other.Started.Before(c.Ended) }) &&
		!slices.ContainsFunc(calls, func(other *Call) bool {
			return other.Ended.After(c.Ended) && other.Session == c.Session && other.Root == c.Root && other.Job == c.Job
		})
}

// End closes a record. The record is kept only if the call could have written anywhere while
// another call was running, because that call needs to know what overlapped it.
func (l CallLog) End(call *Call) {
	overlaps := call.Root != "" && slices.ContainsFunc(l.All(), func(other *Call) bool {
		return other.ID != call.ID && other.Root == call.Root && other.Running()
	})
	if !overlaps {
		l.remove(call)
		return
	}
	l.tree.Discard(call.Snapshot)
	call.Ended = time.Now()
	call.Snapshot = ""
	call.Asked = nil
	call.Files = nil
	call.Undo = nil
	call.Config = ""
	call.Intent = Intent{}
	_ = l.Save(call)
}

func (l CallLog) remove(call *Call) {
	l.tree.Discard(call.Snapshot)
	_ = os.Remove(l.path(call.ID))
}

// Drop removes those of a session's unfinished calls that match.
func (l CallLog) Drop(sessionID string, match func(*Call) bool) {
	for _, call := range l.All() {
		if call.Session == sessionID && call.Ended.IsZero() && match(call) {
			l.remove(call)
		}
	}
}

// StopWatchingJobs stops tracking what a session's background jobs change.
// Between turns the user may edit files, and those edits cannot be distinguished from a job's.
func (l CallLog) StopWatchingJobs(sessionID string) {
	for _, call := range l.All() {
		if call.Session == sessionID && call.Job != "" && (call.Snapshot != "" || call.Files != nil) {
			l.tree.Discard(call.Snapshot)
			call.Snapshot = ""
			call.Files = nil
			call.Undo = nil
			_ = l.Save(call)
		}
	}
}
