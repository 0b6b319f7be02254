package fixes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/redact"
	"chainguard/internal/base/sqlite"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/shell"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

const (
	awaitsTests   = "tests "
	awaitsCommand = "command "

	maxAtOnce = 5
)

// A Recorder records one agent's errors in one worktree, and what fixed them.
type Recorder struct {
	Session *session.Session
	Tree    worktree.Tree
	Agent   string

	// Offers is how many earlier fixes the agent may be shown.
	Offers int
}

// An Attempt is a command that has ended.
type Attempt struct {
	Command string
	Script  shell.Script
	Output  string

	Exit      int
	ExitKnown bool

	// Tests is nil if it ran none.
	Tests *runner.Result

	// secrets may appear anywhere in it without their names.
	secrets redact.Known
}

// work identifies the steps that have an effect, so that `make | tail` is the same as `make`.
func (a Attempt) work() string {
	var steps []string
	for _, step := range a.Script.Steps {
		if step.Effect == shell.Unknown {
			steps = append(steps, strings.Join(step.Args, " "))
		}
	}
	return hashSteps(steps)
}

// hashSteps lets steps be compared without being stored. It leaves a hash as it is.
func hashSteps(steps []string) string {
	for i, step := range steps {
		if !strings.HasPrefix(step, "#") {
			steps[i] = "#" + task.ItemID(step)
		}
	}
	return strings.Join(steps, "; ")
}

func (a Attempt) passed() bool {
	if a.Tests != nil {
		return a.Tests.Outcome == runner.Passed || a.Tests.Outcome == runner.Partial
	}
	// Behind a pipe or `|| true`, success is not the command's own.
	return a.ExitKnown && a.Exit == 0 && !slices.ContainsFunc(a.Script.Steps, func(step shell.Step) bool {
		return step.Effect == shell.Unknown && !step.ProvenBySuccess
	})
}

func (a Attempt) failures() (failures []Record) {
	work := a.work()
	if a.Tests != nil && a.Tests.Outcome == runner.Failed {
		for _, failure := range a.Tests.Failures[:min(len(a.Tests.Failures), maxAtOnce)] {
			r := Record{Kind: kindTest, Subject: tidy(a.secrets, failure.Name, maxMessage), Message: tidy(a.secrets, failure.Message, maxMessage),
				files: failure.File, awaits: awaitsTests + work}
			// "expected 1, got 2" is the same error only in the same test.
			r.signature = signature(r.Message)
			if isGeneric(r.signature) {
				r.signature = signature(r.Subject + " " + r.Message)
			}
			failures = append(failures, r)
		}
		if len(failures) > 0 {
			return failures
		}
	} else if work == "" || !a.ExitKnown || a.Exit == 0 {
		return nil
	}
	r := Record{Kind: kindCommand, Subject: tidy(a.secrets, a.Command, maxMessage),
		Message: tidy(a.secrets, errorLine(a.secrets.Hide(a.Output)), maxMessage), awaits: awaitsCommand + work}
	r.signature = signature(r.Message)
	if a.Tests != nil {
		r.Kind = kindTest
		r.awaits = awaitsTests + work
	}
	return []Record{r}
}

// fixes reports whether a passing attempt shows that an error is gone.
func (a Attempt) fixes(r Record) bool {
	if awaited, isTest := strings.CutPrefix(r.awaits, awaitsTests); isTest {
		return a.Tests != nil && (a.Tests.Outcome == runner.Passed || includes(a.work(), awaited))
	}
	return includes(a.work(), strings.TrimPrefix(r.awaits, awaitsCommand))
}

func includes(work, steps string) bool { return strings.Contains("; "+work+";", "; "+steps+";") }

// Ran records a command's failure, or the fixing of earlier ones, and returns
// the earlier fixes that are worth showing.
func (rec Recorder) Ran(ctx context.Context, a Attempt) ([]string, error) {
	s := rec.Session
	if !s.Project.Config.History.Errors || (a.Script.ReadOnly() && a.Tests == nil) {
		return nil, nil
	}
	if a.passed() && !note.Failing.IsSet(s) {
		return nil, nil
	}
	a.secrets = slices.Concat(s.Project.Secrets(), redact.In(a.Command))
	outline := a.Script.Outline(a.Command)
	a.Command = outline.Text
	if a.Tests == nil { // the arguments of a test runner name tests
		a.secrets = append(a.secrets, outline.Withheld...)
	}
	failures := a.failures()
	if len(failures) == 0 && !a.passed() {
		return nil, nil
	}
	m, err := open(s)
	if err != nil {
		return nil, err
	}
	defer m.release()
	unfixed, err := m.query("session = ? AND awaits != '' AND worktree = ? AND kind IN (?, ?)", s.ID, rec.Tree.Root, kindTest, kindCommand)
	if err != nil {
		return nil, err
	}
	if len(failures) == 0 {
		return nil, rec.settle(ctx, m, a, unfixed)
	}
	ops := []session.Op{note.Failing.Set(s)}
	if a.Tests == nil {
		ops = append(ops, history.Add(s, history.Failed, a.Command, failures[0].Message))
	}
	offers, err := rec.remember(m, failures, unfixed)
	return offers, errors.Join(err, s.Write(ops...))
}

// settle closes the errors that a passing command fixes. For the others, it may be part of the fix.
func (rec Recorder) settle(ctx context.Context, m memory, a Attempt, unfixed []Record) error {
	var ops []sqlite.Op
	left := 0
	for _, r := range unfixed {
		if a.fixes(r) {
			// As in `npm install && npm test`, the fix may be in the same line.
			if _, awaited, _ := strings.Cut(r.awaits, " "); a.work() != awaited && includes(a.work(), awaited) {
				r.commands += "\n" + tidy(a.secrets, a.Command, maxCommand)
			}
			ops = append(ops, rec.fix(ctx, r))
			continue
		}
		left++
		if a.Tests == nil && len(lines(r.commands)) < maxCommands && mayFix(a.Script) {
			ops = append(ops, sqlite.Do("UPDATE errors SET commands = commands || char(10) || ? WHERE id = ?",
				tidy(a.secrets, a.Command, maxCommand), r.id))
		}
	}
	err := m.Write(ops...)
	if left == 0 {
		err = errors.Join(err, rec.Session.Write(note.Failing.Clear(rec.Session)))
	}
	return err
}

// mayFix leaves out commands that only write files, because the files show that better.
func mayFix(script shell.Script) bool {
	return slices.ContainsFunc(script.Steps, func(step shell.Step) bool {
		if len(step.Args) == 0 {
			return false
		}
		program := step.Args[0]
		return (program != "git" && step.Effect == shell.Unknown) || slices.Contains([]string{"chmod", "mkdir", "ln"}, program)
	})
}

// Checked records the findings that came and went in a file, and returns the
// earlier fixes that are worth showing.
func (rec Recorder) Checked(ctx context.Context, before, after []diagnostic.Finding) ([]string, error) {
	came := missingFrom(before, after)
	went := missingFrom(after, before)
	if !rec.Session.Project.Config.History.Errors || len(came)+len(went) == 0 {
		return nil, nil
	}
	m, err := open(rec.Session)
	if err != nil {
		return nil, err
	}
	defer m.release()
	unfixed, err := m.query("session = ? AND awaits != '' AND worktree = ?", rec.Session.ID, rec.Tree.Root)
	if err != nil {
		return nil, err
	}
	var ops []sqlite.Op
	for _, r := range unfixed {
		if slices.ContainsFunc(went, func(f diagnostic.Finding) bool { return task.ItemID(f.Key()) == r.awaits }) {
			ops = append(ops, rec.fix(ctx, r))
		}
	}
	var failures []Record
	for _, f := range came[:min(len(came), maxAtOnce)] {
		r := Record{Kind: f.Check, Subject: f.Path, Message: tidy(rec.Session.Project.Secrets(), f.Message, maxMessage),
			files: f.Path, awaits: task.ItemID(f.Key())}
		// One missing bracket says nothing about the next.
		if f.Name != "" {
			r.signature = signature(r.Message)
		}
		failures = append(failures, r)
	}
	writeErr := m.Write(ops...)
	offers, err := rec.remember(m, failures, unfixed)
	return offers, errors.Join(writeErr, err)
}

// missingFrom returns the certain findings that known lacks.
func missingFrom(known, findings []diagnostic.Finding) []diagnostic.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f diagnostic.Finding) bool {
		return !f.Certain || slices.ContainsFunc(known, func(k diagnostic.Finding) bool { return k.Certain && k.Key() == f.Key() })
	})
}

// remember stores the failures that the session is not already working on.
func (rec Recorder) remember(m memory, failures, unfixed []Record) ([]string, error) {
	var fresh []Record
	for _, r := range failures {
		same := func(other Record) bool {
			return other.Kind == r.Kind && cmp.Or(other.signature, other.awaits) == cmp.Or(r.signature, r.awaits)
		}
		if !slices.ContainsFunc(unfixed, same) && !slices.ContainsFunc(fresh, same) {
			fresh = append(fresh, r)
		}
	}
	if len(fresh) == 0 {
		return nil, nil
	}
	offers, offerErr := rec.offer(m, fresh)
	versions := rec.keepVersions()
	ops := []sqlite.Op{m.prune()}
	for _, r := range slices.Backward(fresh) {
		r.versions = versions
		ops = append(ops, m.insert(rec.Tree.Root, r))
	}
	return offers, errors.Join(offerErr, m.Write(ops...))
}
