package task

import (
	"database/sql"
	"time"

	"chainguard/internal/task/internal/statedb"
	"chainguard/internal/task/session"
)

// maxRuns is how many runs of a task are read and kept.
const maxRuns = 500

// A Run is the stored form of a run of tests, of a criterion's command, or of builds and linters.
type Run struct {
	ID int64
	At time.Time

	// Snapshot names the state of the worktree after the run.
	Snapshot string

	// Detail is the result, as JSON that package evidence defines.
	Detail []byte
}

// AddRun stores a run. If no task is open, the run belongs only to the session and the worktree.
func (r Ref) AddRun(run Run) session.Op {
	return r.do(`INSERT INTO runs(task, session, worktree, at, snapshot, detail)
		VALUES(coalesce((SELECT id`+ofOpenTask+`), ''), ?1, ?2, ?3, ?4, ?5)`, run.At.UnixMilli(), run.Snapshot, string(run.Detail))
}

// SetRunDetail replaces the result of a stored run.
func SetRunDetail(id int64, detail []byte) session.Op {
	return statedb.Do("UPDATE runs SET detail = ? WHERE id = ?", string(detail), id)
}

// Runs returns the runs of a task, newest first. If t is nil, it returns those of the session in its worktree.
func Runs(s *session.Session, t *Task) ([]Run, error) {
	if t == nil {
		return SessionRuns(s, s.Project.Tree.Root)
	}
	return queryRuns(s, "task = ?2", t.ID)
}

// SessionRuns returns the runs of the session in a worktree, newest first.
func SessionRuns(s *session.Session, root string) ([]Run, error) {
	return queryRuns(s, "session = ?2 AND worktree = ?3", s.ID, root)
}

// OtherRuns returns the latest test runs of any session in a worktree that are not a task's own, newest first. t may be nil.
func OtherRuns(s *session.Session, root string, t *Task) ([]Run, error) {
	const limit = 30
	var own any
	if t != nil {
		own = t.ID
	}
	return queryRuns(s, `id IN (SELECT id FROM runs WHERE worktree = ?2 AND task IS NOT ?3 AND instr(detail, '"tools":') = 0
		ORDER BY id DESC LIMIT ?4)`, root, own, limit)
}

func queryRuns(s *session.Session, condition string, args ...any) ([]Run, error) {
	var runs []Run
	err := statedb.Each(s.DB, func(rows *sql.Rows) error {
		var run Run
		var at int64
		if err := rows.Scan(&run.ID, &at, &run.Snapshot, &run.Detail); err != nil {
			return err
		}
		run.At = time.UnixMilli(at)
		runs = append(runs, run)
		return nil
	}, "SELECT id, at, snapshot, detail FROM runs WHERE "+condition+" ORDER BY id DESC LIMIT ?1", append([]any{maxRuns}, args...)...)
	return runs, err
}
