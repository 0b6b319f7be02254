package checkers

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/linters"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/session"
)

const pollInterval = 100 * time.Millisecond

// A job is one checker's work on one task's current files.
type job struct {
	*linters.Checker
	session *session.Session
	task    *task.Task
	tree    worktree.Tree

	// input identifies the files when the job was made.
	input worktree.Version
}

func jobsFor(s *session.Session, t *task.Task) (jobs []*job) {
	var files []string
	for _, change := range t.Changes {
		if change.Certain && !change.Undone() && !t.Exempts(s, change) {
			files = append(files, change.Path)
		}
	}
	tree := s.Project.TreeAt(t.Worktree)
	for _, c := range forFiles(s, tree, files) {
		j := &job{Checker: c, session: s, task: t, tree: tree}
		if len(jobs) == 0 {
			j.input = j.readInput()
		} else {
			j.input = jobs[0].input
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// readInput covers more than the checker's own files, since a change to a manifest or a config can fix a problem.
func (j *job) readInput() worktree.Version {
	input := fmt.Append(nil, j.session.Project.Config.Checks)
	for _, change := range j.task.Changes {
		if filekind.IsCode(change.Path) || len(j.session.Project.Config.Checks.Commands) > 0 {
			now, _ := j.tree.Read(change.Path)
			input = fmt.Appendln(input, change.Path, change.Base, now)
		}
	}
	return worktree.VersionOf(input)
}

// baseline leaves out a file that someone else edited last, or that may hold the other side of a merge. Its problems then count as old.
func (j *job) baseline(ctx context.Context) baseline {
	before := baseline{}
	for _, change := range j.task.Changes {
		if !slices.Contains(j.Files, change.Path) || (change.Merged && change.Base == change.Origin) {
			continue
		}
		now, _ := j.tree.Read(change.Path)
		content, known := j.tree.Copy(change.Base)
		if known && content != nil && worktree.VersionOf(content) != change.Base { // the copy is redacted
			if committed := j.tree.Committed(ctx, change.Path); worktree.VersionOf(committed) == change.Base {
				content = committed
			}
		}
		if known && now == change.Latest {
			before[change.Path] = content
		}
	}
	return before
}

func (j *job) path() string {
	return filepath.Join(folderOf(j.session, j.tree, j.Checker), "outcomes", string(worktree.VersionOf([]byte(j.task.Session))))
}

// stored returns the task's last record, and whether that is about the current files.
func (j *job) stored() (last record, current bool) {
	encoded, err := os.ReadFile(j.path())
	if err != nil || json.Unmarshal(encoded, &last) != nil || last.Task != j.task.ID {
		return record{}, false
	}
	for file, version := range last.Versions {
		if now, _ := j.tree.Read(file); now != version {
			return last, false
		}
	}
	return last, last.Input == j.input
}

// outcome returns what is known about the current files. It runs nothing.
func (j *job) outcome() Outcome {
	if last, current := j.stored(); current {
		return last.Outcome
	} else if obstacle, blocked := Obstacle(j.session, j.Checker, IfApproved); blocked {
		return obstacle
	}
	return outcomeOf(j.Checker, task.CheckerPending, "has not finished with the latest changes")
}

// update runs the checker unless its outcome is current, and stores that. With again, errors and failures are not taken from
// the store: what is installed or generated may have changed.
func (j *job) update(ctx context.Context, r *runner, again bool) Outcome {
	last, current := j.stored()
	again = again && current && (last.hasErrors() || last.Result == task.CheckerIncomplete)
	if current && !again {
		return last.Outcome
	}
	// One run of a checker at a time. Where the state cannot be written there is no lock, and nothing to protect.
	_ = os.MkdirAll(filepath.Dir(j.path()), 0o700)
	lock := flock.New(filepath.Dir(j.path()) + ".lock")
	defer lock.Close()
	_, _ = lock.TryLockContext(ctx, pollInterval)
	if last, current = j.stored(); (current && !again) || ctx.Err() != nil {
		return j.outcome()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go j.cancelWhenEdited(ctx, cancel)
	if !current {
		last.Report = ""
	}
	judged := r.judge(ctx, j.Checker, j.baseline(ctx), last)
	if ctx.Err() != nil || j.readInput() != j.input {
		return j.outcome()
	}
	j.store(judged)
	return judged.Outcome
}

func (j *job) cancelWhenEdited(ctx context.Context, cancel func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(Interval):
			if j.readInput() != j.input {
				cancel()
			}
		}
	}
}

// store keeps a failure too, so that the same files are not tried again and again.
func (j *job) store(judged record) {
	judged.Task, judged.Input, judged.Versions = j.task.ID, j.input, map[string]worktree.Version{}
	for _, finding := range judged.Findings {
		judged.Versions[finding.Path], _ = j.tree.Read(finding.Path)
	}
	encoded, _ := json.Marshal(judged)           // it holds only text and numbers
	_ = textfile.Write(j.path(), encoded, 0o600) // without it the task is named as not checked
}
