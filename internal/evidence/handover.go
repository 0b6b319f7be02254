package evidence

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"chainguard/internal/base/debuglog"
	"chainguard/internal/base/textfile"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

const (
	maxHandoverAge  = 24 * time.Hour
	maxHandoverSize = 64 << 20
)

// A handover is a verified run that waits in a private temporary folder, because `chainguard verify` could not write the state, as
// in the client's sandbox. Whoever next reads the evidence stores it. The command's output is never read, so printing it proves nothing.
type handover struct {
	Session string          `json:"session"`
	At      time.Time       `json:"at"`
	Run     json.RawMessage `json:"run"`
	Tested  []byte          `json:"tested,omitempty"`
}

// handoverFolders lists where a worktree's handovers may be. The sandbox lets a command write only the client's own
// temporary folder, which it names in TMPDIR. Hooks run outside the sandbox, so they have to work that folder out.
func handoverFolders(tree worktree.Tree) (folders []string) {
	uid := strconv.Itoa(os.Getuid())
	name := "chainguard-verified-" + string(worktree.VersionOf([]byte(uid+"\x00"+tree.StateDir+"\x00"+tree.Root)))
	for _, temp := range []string{os.TempDir(), os.Getenv("CLAUDE_CODE_TMPDIR"), "/tmp"} {
		for _, below := range []string{"", "claude-" + uid, "claude"} {
			if folder := filepath.Join(temp, below, name); filepath.IsAbs(folder) && !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// deliver stores a verified run for a session or, failing that, leaves it for the hooks.
func deliver(s *session.Session, owner string, run *Run) error {
	tree := s.Project.Tree
	if !tree.ReadOnly && run.storeFor(s, owner, tree) == nil {
		return nil
	}
	detail, err := json.Marshal(run)
	if err != nil {
		return err
	}
	h := handover{Session: owner, At: run.At, Run: []byte(s.Project.Redactor().Value(string(detail)))}
	if run.tested != nil {
		h.Tested, _ = run.tested.MarshalBinary() // it cannot fail
	}
	encoded, err := json.Marshal(h)
	if err != nil {
		return err
	}
	for _, folder := range handoverFolders(tree) {
		_ = os.Mkdir(folder, 0o700) // it may be there already
		if isPrivate(folder) && textfile.Write(filepath.Join(folder, fmt.Sprintf("%020d.json", run.At.UnixNano())), encoded, 0o600) == nil {
			return nil
		}
	}
	return errors.New("neither Chainguard's home nor a temporary folder can be written")
}

func (run *Run) storeFor(s *session.Session, owner string, tree worktree.Tree) (err error) {
	if run.tested != nil {
		if run.snapshot, err = tree.Save(run.tested); err != nil {
			return err
		}
	}
	detail, err := json.Marshal(run)
	if err != nil {
		return err
	}
	owning := *s
	owning.ID = owner
	ref := task.Ref{Session: owner, Worktree: tree.Root}
	return s.Write(ref.AddRun(task.Run{At: run.At, Snapshot: run.snapshot, Detail: detail}),
		ref.ClearMark(task.EditsMark), history.Add(&owning, history.Ran, run.Command, run.Summary()))
}

// collect stores a worktree's handovers. A process that cannot write the state gets those of one session instead, newest first.
func collect(s *session.Session, tree worktree.Tree, reader string) (waiting []*Run) {
	for _, folder := range handoverFolders(tree) {
		if !isPrivate(folder) {
			continue
		}
		files, _ := os.ReadDir(folder)
		for _, file := range files {
			path := filepath.Join(folder, file.Name())
			if filepath.Ext(path) != ".json" { // it is still being written
				continue
			}
			owner, run := readHandover(path)
			if s.Project.Tree.ReadOnly && run != nil && cmp.Or(reader, owner) == owner {
				waiting = slices.Insert(waiting, 0, run)
			}
			// Of two parallel hooks, only one can remove the file.
			if !s.Project.Tree.ReadOnly && os.Remove(path) == nil && run != nil {
				debuglog.Error("storing a verification", run.storeFor(s, owner, tree))
			}
		}
		if !s.Project.Tree.ReadOnly && len(files) > 0 {
			_ = os.Remove(folder) // only if it is empty
		}
	}
	return waiting
}

// readHandover returns a nil run for a file that is damaged or too old.
func readHandover(path string) (owner string, run *Run) {
	var h handover
	encoded, err := textfile.ReadRaw(path, maxHandoverSize)
	if err != nil || json.Unmarshal(encoded, &h) != nil || time.Since(h.At) > maxHandoverAge {
		return "", nil
	}
	run = &Run{At: h.At}
	if h.Tested != nil {
		run.tested = &worktree.Snapshot{}
		err = run.tested.UnmarshalBinary(h.Tested)
	}
	if err != nil || json.Unmarshal(h.Run, run) != nil || run.Verification == nil || run.Tests == nil {
		return "", nil
	}
	return h.Session, run
}

// VerifiedDuring returns the verified run that a command made, or nil. t is the worktree's task, or nil.
// It also stores the handovers, so that they come before the command's own run.
func VerifiedDuring(s *session.Session, t *task.Task, e Execution) *Run {
	collect(s, e.Tree, "")
	if !e.Script.Starts(verifyCommand) {
		return nil
	}
	stored, _ := task.Runs(s, t) // without them, the command counts as one whose result was not seen
	for _, row := range stored {
		run := &Run{At: row.At, snapshot: row.Snapshot}
		if !row.At.Before(e.Started.Truncate(time.Millisecond)) && json.Unmarshal(row.Detail, run) == nil && run.Verification != nil {
			return run
		}
	}
	return nil
}
