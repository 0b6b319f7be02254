package background

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/check/driver"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// A job is one approved check of one task's current files.
type job struct {
	check   *check.ChangeCheck
	command string

	// changes are the files to check. versions also has those that someone else edited last.
	changes  []task.Change
	versions map[string]worktree.Version

	// path is the file that stores the outcome.
	path string
}

// A record is the content of that file.
type record struct {
	Versions map[string]worktree.Version `json:"versions"`
	driver.Outcome
}

func outcomePath(s *session.Session, c *check.ChangeCheck, sessionID string) string {
	return filepath.Join(s.Project.CacheDir(s.Project.Tree), c.Name+"-verdicts", string(worktree.VersionOf([]byte(sessionID))))
}

// jobsFor returns a job for each approved check that applies to a file of a loaded task.
func jobsFor(s *session.Session, t *task.Task) []*job {
	if t.Worktree != s.Project.Tree.Root {
		return nil
	}
	var jobs []*job
	for _, c := range checks(s) {
		j := &job{check: c, versions: map[string]worktree.Version{}, path: outcomePath(s, c, t.Session)}
		j.selectFiles(s, t)
		if len(j.changes) == 0 {
			continue
		}
		if needed, found := request(s, c); found && approval.Remembered(s, needed) {
			j.command = needed.Subject
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func (j *job) selectFiles(s *session.Session, t *task.Task) {
	for _, change := range t.Changes {
		if !j.check.AppliesTo(change.Path) || !change.Certain || change.Undone() || driver.Ignores(s, change.Path) || t.Exempts(s, change) {
			continue
		}
		now, _ := s.Project.Tree.Read(change.Path)
		j.versions[change.Path] = now
		// The task is not responsible for a file that someone else has edited since.
		if now == change.Latest && now != worktree.Absent {
			j.changes = append(j.changes, change)
		}
	}
}

// stored returns the stored outcome, or false if there is none for the current files.
func (j *job) stored() (driver.Outcome, bool) {
	var stored record
	encoded, err := os.ReadFile(j.path)
	if err != nil || json.Unmarshal(encoded, &stored) != nil || !maps.Equal(stored.Versions, j.versions) {
		return driver.Outcome{Check: j.check}, false
	}
	stored.Check = j.check
	return stored.Outcome, true
}

func (j *job) done() bool {
	_, found := j.stored()
	return found
}

// lock allows one run of a check at a time in a worktree.
func (j *job) lock() *flock.Flock { return flock.New(filepath.Dir(j.path) + ".lock") }

func (j *job) running() bool {
	lock := j.lock()
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// run runs the check and stores its outcome, unless that is already done.
func (j *job) run(ctx context.Context, s *session.Session) error {
	if j.done() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(j.path), 0o700); err != nil {
		return err
	}
	lock := j.lock()
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil || j.done() {
		return err
	}
	input := driver.Change{Tree: s.Project.Tree, Approved: j.command}
	for _, change := range j.changes {
		file, _ := driver.ChangedFile(input.Tree, change.Path, change.Base)
		input.Files = append(input.Files, file)
	}
	outcome := driver.RunChange(ctx, s, j.check, input)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// A failure is stored too, so that the same files are not tried again and again.
	encoded, err := json.Marshal(record{Versions: j.versions, Outcome: outcome})
	if err != nil {
		return err
	}
	return textfile.Write(j.path, encoded, 0o600)
}
