package checkers

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/task"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// Interval is how often the server looks for work.
const Interval = time.Second

// Outcomes returns what is known about the current files of a loaded task. It runs nothing.
func Outcomes(s *session.Session, t *task.Task) (outcomes []Outcome) {
	for _, j := range jobsFor(s, t) {
		outcomes = append(outcomes, j.outcome())
	}
	return outcomes
}

// HaveRun reports whether any checker has run in a task's worktree. It is much cheaper than [Outcomes].
func HaveRun(s *session.Session, t *task.Task) bool {
	return textfile.Exists(filepath.Join(s.Project.CacheDir(s.Project.TreeAt(t.Worktree)), "checkers"))
}

// Settle brings the outcomes of a loaded task up to date, as far as ctx allows, and confirms stored errors before they block.
// It waits for a checker that the server is running, and runs the others itself.
func Settle(ctx context.Context, s *session.Session, t *task.Task, consent Consent) []Outcome {
	return update(ctx, s, t, consent, true)
}

func update(ctx context.Context, s *session.Session, t *task.Task, consent Consent, again bool) []Outcome {
	r := newRunner(s, s.Project.TreeAt(t.Worktree))
	defer r.close()
	jobs := jobsFor(s, t)
	outcomes := make([]Outcome, len(jobs))
	// Those with no outcome go first, in case time runs out.
	var current []int
	for i, j := range jobs {
		outcomes[i] = j.outcome()
		if _, blocked := Obstacle(s, j.Checker, consent); blocked {
			continue
		}
		if _, isCurrent := j.stored(); isCurrent {
			current = append(current, i)
		} else {
			outcomes[i] = j.update(ctx, r, false)
		}
	}
	for _, i := range current {
		outcomes[i] = jobs[i].update(ctx, r, again)
	}
	return outcomes
}

// Round updates the tasks that were worked on in the last hour. The server calls it every [Interval].
func Round(ctx context.Context, s *session.Session) error {
	if !s.Project.Config.Checks.Checkers {
		return nil
	}
	// Edits often come in quick succession.
	if changed, err := task.LastChange(s); err != nil || time.Since(changed) < Interval || time.Since(changed) > time.Hour {
		return err
	}
	recent, err := task.Recent(s, 5)
	if err != nil {
		return err
	}
	for _, t := range recent {
		if t.State != task.Open || time.Since(t.Updated) >= time.Hour {
			continue
		}
		if err := t.Load(s); err != nil {
			return err
		}
		update(ctx, s, t, IfApproved, false)
	}
	return nil
}

// Offer tells the user, once per project and checker, that it waits for their approval.
func Offer(s *session.Session, results []task.CheckerResult) error {
	var names []string
	var ops []session.Op
	for _, result := range results {
		if offered := note.CheckOffered(result.Name); result.Result == task.CheckerUnapproved && !offered.IsSet(s) {
			names = append(names, result.Name)
			ops = append(ops, offered.Set(s))
		}
	}
	if len(names) > 0 {
		s.Warn(fmt.Sprintf("%s can check each change. That runs code from this project, so approve it once: %s trust",
			words.Some(names, 5, ", "), s.Project.Command()))
	}
	return s.Write(ops...)
}
