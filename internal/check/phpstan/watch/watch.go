// Package watch keeps PHPStan's verdict on a task up to date. The server runs
// it between tool calls, so that no edit waits; hooks only read the result.
package watch

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check/driver"
	"chainguard/internal/check/phpstan"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// Interval is how often the server looks for work.
const Interval = time.Second

const (
	longestRun  = 3 * time.Minute
	longestWait = 12 * time.Second
)

// A Verdict is the outcome of one run over a task's changed PHP files.
type Verdict struct {
	Versions map[string]worktree.Version `json:"versions"`
	Findings []diagnostic.Finding        `json:"findings"`
	Failure  string                      `json:"failure,omitempty"`
}

// Request returns the approval that PHPStan needs, since it loads the project's
// code, and its path. It is false if PHPStan is absent or switched off.
func Request(s *session.Session) (request approval.Request, program string, found bool) {
	if program, found = phpstan.Find(s.Project.Tree.Root); !found || !s.Project.Config.Checks.PHPStan {
		return request, "", false
	}
	command, err := phpstan.Command(s.Project.Tree.Root, program, s.Project.Config.Checks.PHPStanLevel)
	return approval.Request{Kind: approval.KindCommand, Subject: command, Lasting: true,
		Question: "Let Chainguard run PHPStan on changed PHP files? It loads this project's code.\n  " + command}, program, err == nil
}

// Offer tells the user, once a project, that PHPStan waits for their approval.
func Offer(s *session.Session) error {
	offered := note.CheckOffered("phpstan")
	request, _, found := Request(s)
	if !found || offered.IsSet(s) || approval.Remembered(s, request) {
		return nil
	}
	s.Warn("PHPStan can check changed PHP files in the background. It loads project code, so approve it once: " + s.Project.Command() + " trust")
	return s.Write(offered.Set(s))
}

// An analysis is PHPStan's work on one loaded task.
type analysis struct {
	job      phpstan.Job
	changes  []task.Change
	versions map[string]worktree.Version
	path     string
}

// analysisOf returns nil if PHPStan has nothing to say about the task.
func analysisOf(s *session.Session, t *task.Task) *analysis {
	a := &analysis{versions: map[string]worktree.Version{}, path: verdictPath(s, t.Session)}
	for _, change := range t.Changes {
		if t.Worktree != s.Project.Tree.Root || !strings.HasSuffix(change.Path, ".php") || !change.Certain || change.Undone() || driver.Ignores(s, change.Path) {
			continue
		}
		if t.Exempts(s, change) {
			continue
		}
		// A file that somebody else has edited since cannot be laid at the task's door.
		if a.versions[change.Path], _ = s.Project.Tree.Read(change.Path); a.versions[change.Path] == change.Latest && change.Latest != worktree.Absent {
			a.changes = append(a.changes, change)
		}
	}
	if len(a.changes) == 0 {
		return nil
	}
	request, program, found := Request(s)
	if !found || !approval.Remembered(s, request) {
		return nil
	}
	a.job = phpstan.Job{Root: s.Project.Tree.Root, Program: program, Level: s.Project.Config.Checks.PHPStanLevel, CacheDir: s.Project.CacheDir(s.Project.Tree)}
	return a
}

func verdictPath(s *session.Session, owner string) string {
	return filepath.Join(s.Project.CacheDir(s.Project.Tree), "phpstan-verdicts", string(worktree.VersionOf([]byte(owner))))
}

func (a *analysis) lock() *flock.Flock { return flock.New(filepath.Dir(a.path) + ".lock") }

func (a *analysis) stored() *Verdict {
	encoded, err := os.ReadFile(a.path)
	verdict := &Verdict{}
	if err != nil || json.Unmarshal(encoded, verdict) != nil || !maps.Equal(verdict.Versions, a.versions) {
		return nil
	}
	return verdict
}

// Of returns the verdict on a loaded task's present files. pending is set if one is still to come.
func Of(s *session.Session, t *task.Task) (verdict Verdict, pending bool) {
	a := analysisOf(s, t)
	if a == nil {
		return verdict, false
	}
	if stored := a.stored(); stored != nil {
		return *stored, false
	}
	return verdict, true
}

// News returns the findings that the session has not been told yet.
func News(s *session.Session) []diagnostic.Finding {
	if _, err := os.Stat(verdictPath(s, s.ID)); err != nil {
		return nil
	}
	t, _ := task.Current(s)
	if t == nil {
		return nil
	}
	verdict, _ := Of(s, t)
	return slices.DeleteFunc(verdict.Findings, func(f diagnostic.Finding) bool { return !s.FirstTime(t.ID + f.Key()) })
}

// Await gives the server a bounded time to finish with a loaded task. It runs nothing.
func Await(ctx context.Context, s *session.Session, t *task.Task) {
	a := analysisOf(s, t)
	for started := time.Now(); a != nil && a.stored() == nil && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if waited := time.Since(started); waited > longestWait || waited > 2*Interval && !a.running() {
			return
		}
	}
}

func (a *analysis) running() bool {
	lock := a.lock()
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Update runs PHPStan on a loaded task, unless its verdict is current. One run at a time.
func Update(ctx context.Context, s *session.Session, t *task.Task) error {
	a := analysisOf(s, t)
	if a == nil || a.stored() != nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(a.path), 0o700); err != nil {
		return err
	}
	lock := a.lock()
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil || a.stored() != nil {
		return err
	}
	for _, change := range a.changes {
		file := phpstan.File{Path: change.Path}
		file.Before, file.BeforeKnown = s.Project.Tree.Copy(change.Base)
		a.job.Files = append(a.job.Files, file)
	}
	bounded, cancel := context.WithTimeout(ctx, longestRun)
	defer cancel()
	findings, err := phpstan.NewErrors(bounded, a.job)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// A failure is stored too, so that the same files are not tried again and again.
	verdict := Verdict{Versions: a.versions, Findings: driver.Redacted(findings)}
	if err != nil {
		verdict.Failure = redact.Text(err.Error())
	}
	encoded, err := json.Marshal(verdict)
	if err != nil {
		return err
	}
	return textfile.Write(a.path, encoded, 0o600)
}

// Round updates the tasks that were worked on lately. It is the server's background work.
func Round(ctx context.Context, s *session.Session) error {
	if _, _, found := Request(s); !found {
		return nil
	}
	recent, err := task.Recent(s, 5)
	for _, t := range recent {
		if err == nil && t.State == task.Open && time.Since(t.Updated) < time.Hour {
			if err = t.Load(s); err == nil {
				err = Update(ctx, s, t)
			}
		}
	}
	return err
}
