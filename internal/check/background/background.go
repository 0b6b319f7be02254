// Package background runs the checks that call an external program, such as PHPStan.
// The server runs them between tool calls, so that no edit waits. Hooks only read the stored outcomes.
package background

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/check"
	"chainguard/internal/check/driver"
	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const (
	// Interval is how often the server looks for work.
	Interval = time.Second

	maxWait      = 12 * time.Second
	pollInterval = 100 * time.Millisecond
)

func checks(s *session.Session) []*check.ChangeCheck {
	return driver.ChangeChecks(s.Project, check.InBackground)
}

// request returns the approval that a check needs, or false if its program is not installed.
func request(s *session.Session, c *check.ChangeCheck) (approval.Request, bool) {
	command, found := c.Program.Command(s.Project.Tree.Root, &s.Project.Config)
	question := fmt.Sprintf("Let Chainguard run %s on changed %s? It loads this project's code.\n  %s", c.Title, c.Program.Input, command)
	return approval.Request{Kind: approval.KindCommand, Subject: command, Lasting: true, Question: question}, found
}

// Requests returns the approvals that the enabled and installed checks need.
func Requests(s *session.Session) []approval.Request {
	var requests []approval.Request
	for _, c := range checks(s) {
		if needed, found := request(s, c); found {
			requests = append(requests, needed)
		}
	}
	return requests
}

// Offer tells the user, once per project and check, that a check for an edited file is waiting for their approval.
func Offer(s *session.Session, path string) error {
	var ops []session.Op
	for _, c := range checks(s) {
		if !c.AppliesTo(path) {
			continue
		}
		offered := note.CheckOffered(c.Name)
		if needed, found := request(s, c); found && !offered.IsSet(s) && !approval.Remembered(s, needed) {
			s.Warn(fmt.Sprintf("%s can check changed %s in the background. It loads project code, so approve it once: %s trust",
				c.Title, c.Program.Input, s.Project.Command()))
			ops = append(ops, offered.Set(s))
		}
	}
	return s.Write(ops...)
}

// Outcomes returns what the checks say about the current files of a loaded task. It runs nothing.
func Outcomes(s *session.Session, t *task.Task) []driver.Outcome {
	var outcomes []driver.Outcome
	for _, j := range jobsFor(s, t) {
		outcome, found := j.stored()
		outcome.Pending = !found
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

// NewFindings returns the findings about the session's task that it has not been shown yet.
func NewFindings(s *session.Session) []diagnostic.Finding {
	// Most sessions have no outcome, and this runs after every test run, so look for the file before reading the task.
	hasOutcome := func(c *check.ChangeCheck) bool {
		_, err := os.Stat(outcomePath(s, c, s.ID))
		return err == nil
	}
	if !slices.ContainsFunc(checks(s), hasOutcome) {
		return nil
	}
	t, _ := task.Current(s)
	if t == nil {
		return nil
	}
	var findings []diagnostic.Finding
	for _, outcome := range Outcomes(s, t) {
		findings = append(findings, outcome.Findings...)
	}
	return slices.DeleteFunc(findings, func(f diagnostic.Finding) bool { return !s.FirstTime(t.ID + f.Key()) })
}

// Await gives the server a limited time to finish checking a loaded task. It runs nothing itself.
func Await(ctx context.Context, s *session.Session, t *task.Task) {
	jobs := jobsFor(s, t)
	for started := time.Now(); ctx.Err() == nil; time.Sleep(pollInterval) {
		if jobs = slices.DeleteFunc(jobs, (*job).done); len(jobs) == 0 {
			return
		}
		waited := time.Since(started)
		noServer := waited > 2*Interval && !slices.ContainsFunc(jobs, (*job).running)
		if waited > maxWait || noServer {
			return
		}
	}
}

// Update runs the checks whose outcome for a loaded task is missing or out of date.
func Update(ctx context.Context, s *session.Session, t *task.Task) error {
	var errs []error
	for _, j := range jobsFor(s, t) {
		if err := j.run(ctx, s); err != nil {
			errs = append(errs, fmt.Errorf("%s could not run: %w", j.check.Title, err))
		}
	}
	return errors.Join(errs...)
}

// Round updates the tasks that were worked on in the last hour. The server calls it every [Interval].
func Round(ctx context.Context, s *session.Session) error {
	if len(Requests(s)) == 0 {
		return nil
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
		if err := Update(ctx, s, t); err != nil {
			return err
		}
	}
	return nil
}
